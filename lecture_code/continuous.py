"""Two ways to one hidden layer for a continuous f (the chapter *Continuous functions*).

`stone_weierstrass` follows the proof: ‖N − f‖ ≤ ‖N − p‖ + ‖p − f‖ < ε/2 + ε/2.
`approximate` is the way to compute: fix the hidden layer, and solve for the output weights.
"""

from functools import partial
from typing import Any

import numpy as np

from lecture_engine.arguments.boxes import Box
from lecture_engine.fitting import Target, Widening, lowest_degree
from lecture_engine.fitting.interpolant import Interpolant, along_each_axis
from lecture_engine.formulas.sampling import Floats, Sampled, grid, into_box

from . import activations
from .activations import Activation
from .network import Network
from .polynomials import polynomial
from .weierstrass import WeierstrassNetwork


def interpolate(f: Sampled, box: Box, d: int) -> Interpolant:
    """The polynomial of degree d in each variable that equals f at the Chebyshev points."""
    t = np.cos(np.linspace(-np.pi, 0, d + 1)) if d else np.zeros(1)  # cos(jπ/d) for j = 0, …, d
    values = f(into_box(grid(t, len(box)), box))
    T = np.polynomial.chebyshev.chebvander(t, d)  # T[j, k] = T_k(t_j), so T c = values
    c = along_each_axis(np.linalg.inv(T), values, len(box))
    c[abs(c) < 1e-15 * abs(values).max(axis=0)] = 0  # rounding noise, which would cost neurons
    return Interpolant(c, box)


def stone_weierstrass(
    f: Any,
    *,
    eps: float,
    R: float | None = None,
    box: Any = None,
    activation: str | Activation = "tanh",
    n: int | None = None,
) -> WeierstrassNetwork:
    """A shallow network within `eps` of f, by the ε/2 argument, with as many bits as it takes.

    f and its box are as for `approximate`. The network keeps p as `polynomial`, and both halves
    of its error. If f is a formula in up to three inputs, both are proved, and it has a `bound`.

    >>> net = stone_weierstrass(np.cos, eps=1e-3, R=1)
    >>> net.polynomial.degree, net.polynomial_bound < 5e-4, net.network_error < 5e-4
    (4, True, True)
    """
    target = Target(f, R, box, n)
    first_half = lowest_degree(partial(interpolate, target.values, target.box), target, eps)
    p = first_half.fit
    N = [  # one for each output of f
        polynomial(terms, eps=eps / 2, box=p.box, activation=activation, method="lean", bits="auto")
        for terms in p.terms
    ]
    target.warn_if_sampled()
    return WeierstrassNetwork.joining(p, first_half.error, first_half.bound, N)


def row(m: int, steepness: float = 1) -> tuple[Floats, Floats]:
    """W and b for the neurons σ(s(x − c_j)), spread along [−1, 1]."""
    c = np.linspace(-1, 1, m) * (1 + min(0.5, 16 / m))  # and a little beyond
    spacing = c[1] - c[0] if m > 1 else 2
    s = 0.21 * steepness / spacing
    return np.full((m, 1), s), -s * c


def least_squares(
    W: Floats, b: Floats, sigma: Activation, X: Floats, y: Floats, penalty: float = 1e-14
) -> Network:
    """The network with this hidden layer that is nearest to y at X."""
    H = np.column_stack([sigma(X @ W.T + b), np.ones(len(X))])
    w = small_solution(H, y, penalty)  # Hw ≈ y, and the last w is the bias
    return Network([(W, b), (w[:-1].T, w[-1])], sigma)


def small_solution(H: Floats, y: Floats, penalty: float) -> Floats:
    """The columns of H are nearly dependent, so many w give Hw ≈ y. This finds a small one.

    It adds the equations penalty · w ≈ 0. A QR factorisation then leaves a triangular system.
    """
    (points, m), height = H.shape, abs(H).max(axis=0)
    height[height < 1e-100] = np.inf  # a neuron that never fires gets the weight 0
    A = np.column_stack([H / height, y])
    A = np.vstack([A, penalty * np.sqrt(points) * np.eye(m, A.shape[1])])
    T: Any = np.linalg.qr(A, mode="r")
    return np.linalg.solve(T[:m, :m], T[:m, m:]) / height[:, None]


def approximate(
    f: Any,
    *,
    eps: float | None = None,
    neurons: int | None = None,
    R: float | None = None,
    box: Any = None,
    activation: str | Activation = "tanh",
    n: int | None = None,
    bits: int = 53,
) -> Network:
    """A shallow network within `eps` of f, or else the best that we find with this many `neurons`.

    f is a function of n numbers or arrays, or a SymPy expression, and may have several outputs.
    The box is [−R, R]ⁿ, or `box`: a pair (low, high), or a list of one for each input.
    `bits` is 53 for float64, or 24 for float32.

    If f is a formula in up to three inputs, the network is proved to be within `eps`, and it has a
    `bound` unless its own rounding cannot be proved small enough. Any other f is only sampled,
    which gives `measured`. If 1,024 neurons fall short, a `PrecisionError` says what they reach.

    >>> net = approximate(np.log, eps=1e-9, box=(1, 10))
    >>> net.neurons, net.measured <= net.bound < 1e-9
    (48, True)
    """
    if (eps is None) == (neurons is None):
        raise ValueError("either eps must be given, or neurons, but not both")
    target, sigma = Target(f, R, box, n), activations.activation(activation)
    search = Widening(row, least_squares, target, sigma, bits)
    best = search.best_of_width(neurons) if eps is None else search.narrowest_within(eps)
    target.warn_if_sampled()
    return Network(best.fit.layers, sigma, box=target.box, bound=best.bound, measured=best.error)
