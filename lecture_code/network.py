"""Feed-forward networks, and how to make larger ones from them (the chapter *Networks*)."""

import math
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from . import activations
from .activations import Activation
from .support.arguments import checked_bits
from .support.blocks import block_diagonal, merged, one_above_another
from .support.boxes import common_box, read_box
from .support.layered import Layered, check_alike
from .support.origins import current_maker
from .support.weights import checked_maps

Number = Any  # a float; or an Arb number, with which the same lines compute exact weights


class Network(Layered):
    """Affine maps x ↦ Wx + b, with σ after each of them but the last.

    `layers` lists the pairs (W, b), with W of shape (out, in). Weights that are all float32 stay
    so; arrays of Arb or mpmath numbers keep all their bits; anything else becomes float64.
    With `bits`, each weight is rounded once, to that precision.

    A network may belong to a `box` of pairs (low, high), or with `R` to [−R, R]ⁿ. There, `bound`
    is a proved bound on its error, and `measured` an error found by sampling.

    Networks of equal depth add and subtract, and a number scales or shifts one; so does an array
    of a number for each output. The result has new weights, and so no bound.

    >>> ramp = Network([([[1]], [0]), ([[1]], [0])], "relu")
    >>> absolute = ramp + compose(ramp, affine([[-1]]))
    >>> (2 * absolute - 1)([-2, 3])
    array([3., 5.])
    """

    def __init__(
        self,
        layers: Iterable[tuple[Any, Any]],
        activation: str | Activation,
        *,
        R: float | None = None,
        box: Any = None,
        bits: int | None = None,
        bound: float | None = None,
        measured: float | None = None,
    ) -> None:
        bits = None if bits is None else checked_bits(bits, math.inf)
        self._maps, self.bits = checked_maps(layers, bits)
        self._activation = activations.activation(activation)
        self._box = None if R is None and box is None else read_box(R, box, self.n)
        self.bound, self.measured, self._makers = bound, measured, current_maker()

    def __add__(self, other: "Network | float") -> "Network":
        if not isinstance(other, Network):
            return compose(self._diagonal(1, other), self)
        return compose(_adder(self, other, +1), parallel(self, other))

    def __mul__(self, c: float) -> "Network":
        if isinstance(c, Network):
            raise TypeError("to multiply networks, use lc.compose(gate, lc.parallel(a, b))")
        return compose(self._diagonal(c, 0), self)

    def __truediv__(self, c: float) -> "Network":
        return self * (1 / c)

    def __neg__(self) -> "Network":
        return -1 * self

    def __sub__(self, other: "Network | float") -> "Network":
        if not isinstance(other, Network):
            return self + -other
        return compose(_adder(self, other, -1), parallel(self, other))

    def __rsub__(self, other: float) -> "Network":
        return -self + other

    __radd__, __rmul__ = __add__, __mul__

    def _diagonal(self, c: Number, b: Number) -> "Network":
        """y ↦ cy + b for each output, in this network's precision."""
        m = self.outputs
        if not {np.shape(c), np.shape(b)} <= {(), (m,)}:
            raise ValueError(f"give one number, or one for each of the network's {m} output(s)")
        layer = np.diag(np.full(m, c)), np.full(m, b)
        return Network([layer], self.activation, bits=self.bits)

    def save(self, path: Any) -> None:
        """Write every bit of the weights, the box and the activation to an .npz file."""
        from .support.storage import write_network

        facts = {"bits": self.bits, "box": self.box, "lam": self.lam, "x0": self.x0}
        write_network(path, self.layers, self.activation, facts)

    @classmethod
    def load(cls, path: Any) -> Self:
        """The network that `save` wrote. It has no bound: `certify` proves one afresh."""
        from .support.storage import read_network

        return read_network(path, cls, Activation)

    def to_torch(self) -> Any:
        """The same network as a `torch.nn.Sequential`, in its own precision. Needs PyTorch."""
        from .support.pytorch import sequential

        return sequential(self.layers, self.activation, self.bits)

    @classmethod
    def from_torch(cls, module: Any, *, R: float | None = None, box: Any = None) -> Self:
        """A copy of a `torch.nn.Sequential` of linear layers with one activation between them."""
        from .support.pytorch import read_sequential

        return cls(*read_sequential(module), R=R, box=box)


def _adder(a: Network, b: Network, sign: int) -> Network:
    """(y, z) ↦ y ± z, for the outputs of a and b. It is in float32, so that it widens neither."""
    if (m := a.outputs) != b.outputs:
        raise ValueError(f"cannot add networks of {m} and {b.outputs} outputs")
    return Network([(np.hstack([np.eye(m), sign * np.eye(m)]), [0] * m)], a.activation, bits=24)


def affine(W: Any, b: Any = None) -> Network:
    """x ↦ Wx + b: a network with no hidden layer, which suits any activation."""
    return Network([(W, [0] * len(np.atleast_2d(W)) if b is None else b)], "relu")


def compose(outer: Network, inner: Network) -> Network:
    """x ↦ outer(inner(x)). The two affine maps that meet merge into one."""
    check_alike([outer, inner])
    if outer.n != inner.outputs:
        raise ValueError(f"outer takes {outer.n} input(s), but inner has {inner.outputs} output(s)")
    (*before, last), (first, *after) = inner._maps, outer._maps
    joint = merged(first, last, max(outer.bits, inner.bits))  # W₂W₁ and W₂b₁ + b₂
    return Network._made_from([outer, inner], [*before, joint, *after], inner.box)


def parallel(*nets: Network) -> Network:
    """x ↦ (a(x), b(x), …), for networks of equal depth that read the same inputs."""
    check_alike(nets, "depth", "n")
    first, *later = zip(*(net._maps for net in nets), strict=True)
    layers = [one_above_another(first), *map(block_diagonal, later)]
    return Network._made_from(nets, layers, common_box(net.box for net in nets))


def side_by_side(*nets: Network) -> Network:
    """(x, y, …) ↦ (a(x), b(y), …), for networks of equal depth, each with inputs of its own."""
    check_alike(nets, "depth")
    layers = map(block_diagonal, zip(*(net._maps for net in nets), strict=True))
    box = tuple(side for net in nets for side in net.box or ())
    return Network._made_from(nets, layers, box if all(net.box for net in nets) else None)
