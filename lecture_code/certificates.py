"""Proving the error of any network, however it was made: by hand, by a fit or by training."""

import math
from typing import Any

from lecture_engine.arguments.values import positive
from lecture_engine.certify.bracket import Singularity
from lecture_engine.certify.certificate import Certificate, bracket_error
from lecture_engine.formulas.recording import NotAFormula
from lecture_engine.layers.blocks import lost_in_subtracting
from lecture_engine.layers.weights import as_arrays

from .network import Network

__all__ = ["Certificate", "NotAFormula", "Singularity", "certified", "certify"]


def certify(
    net: Network, f: Any, *, R: float | None = None, box: Any = None, eps: float | None = None
) -> Certificate:
    """Prove a lower and an upper bound on sup |N − f| over a box: by default, the network's own.

    f is a formula: NumPy's elementary functions, in pieces if you like, or a SymPy expression.
    With `eps`, stop as soon as `upper < eps` or `lower >= eps`, which is quicker.
    Raises `NotAFormula` for any other f, and `Singularity` at a pole or where f is NaN.

    >>> ramp = Network([([[1]], [0]), ([[1]], [0])], "relu")
    >>> proof = certify(ramp, lambda x: x**2, box=(0, 1))
    >>> proof.lower <= 1 / 4 <= proof.upper < 0.27, proof.where
    (True, (0.5,))
    """
    if not isinstance(net, Network):
        raise ValueError(
            f"certify takes an lc.Network first and then f, not {net!r:.60}; "
            "lc.from_torch makes one from a PyTorch model"
        )
    sides, eps = net._chosen_box(R, box), None if eps is None else positive("eps", eps)
    if isinstance(f, Network):
        raise NotAFormula("f is a network: for the distance between two, use certify(a - b, 0)")
    proof = bracket_error(net._weights, f, sides, eps)
    if not net._subtracted:
        return proof
    # Forming a − b has rounded a weight, so widen the bracket to hold the true distance too.
    a, b = (as_arrays(pair, net.bits) for pair in net._subtracted)
    return proof.widened(lost_in_subtracting(a, b, net._weights.layers[-1], sides))


def certified(net: Network, f: Any, *, R: float | None = None, box: Any = None) -> Network:
    """The same network with a proved `bound` on its distance from f, rounding included.

    The arguments are as for `certify`.

    >>> ramp = Network([([[1]], [0]), ([[1]], [0])], "relu")
    >>> 1 / 4 < certified(ramp, lambda x: x**2, box=(0, 1)).bound < 0.27
    True
    """
    proof = certify(net, f, R=R, box=box)
    if not (bound := math.nextafter(proof.upper + proof.rounding, math.inf)) < math.inf:
        raise ValueError(
            f"no bound can be proved for this network's floating-point values: {proof!r} is for "
            "exact arithmetic. It may overflow, or have an activation of your own with a corner"
        )
    return net.rounded(net.bits, box=net._chosen_box(R, box), bound=bound)
