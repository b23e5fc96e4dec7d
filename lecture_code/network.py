"""Feed-forward networks, and how to make larger ones from them (the chapter *Networks*)."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from importlib import import_module
from typing import Any, Self

import numpy as np

from lecture_engine.arguments.boxes import Box, check_inside, common_box, describe_box, read_box
from lecture_engine.arguments.values import checked_bits, float_array
from lecture_engine.formulas.sampling import on_points, worst_point
from lecture_engine.layers import weights
from lecture_engine.layers.blocks import block_diagonal, merged, one_above_another
from lecture_engine.layers.evaluation import Run, affordable_points, in_blocks
from lecture_engine.layers.weights import Layers, Map, Weights, format_name, read_only_copy
from lecture_engine.numbers.balls import rounded_up

from . import activations
from .activations import Activation

Number = Any  # a float; or an Arb number, with which the same lines compute exact weights


def forward_pass(layers: Layers, sigma: Callable, x: np.ndarray) -> np.ndarray:
    """What net(x) computes. Each point is a column of x."""
    for W, b in layers[:-1]:
        x = sigma(W.dot(x) + b)
    W, b = layers[-1]
    return W.dot(x) + b


class Network:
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

    lam: float | None = None  # the scale λ and
    x0: float | None = None  # the base point x₀, when the network is a single gate
    at_least: int | None = None  # neurons, that `fewest` has proved any rival to need
    _subtracted: tuple[Map, ...] = ()  # for a − b, their last maps: `certify` counts the rounding
    __array_ufunc__ = None  # so that NumPy's numbers leave `c * net` to the network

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
        self._maps, self._bits = weights.checked_maps(layers, bits)
        self._activation = activations.activation(activation)
        self._box = None if R is None and box is None else read_box(R, box, self.n)
        self.bound, self.measured = bound, measured

    # Its size, and what it is made of. None of this can change, since a bound belongs to it.

    @property
    def n(self) -> int:
        return self._maps[0][0].shape[1]

    @property
    def outputs(self) -> int:
        return len(self._maps[-1][1])

    @property
    def widths(self) -> tuple[int, ...]:
        return tuple(len(b) for _, b in self._maps[:-1])

    @property
    def neurons(self) -> int:
        return sum(self.widths)

    @property
    def depth(self) -> int:
        return len(self._maps) - 1

    @property
    def layers(self) -> Layers:
        """Read-only copies of the pairs (W, b)."""
        return tuple((read_only_copy(W), read_only_copy(b)) for W, b in self._weights.layers)

    @property
    def activation(self) -> Activation:
        return self._activation

    @property
    def bits(self) -> int:
        return self._bits

    @property
    def box(self) -> Box | None:
        return self._box

    @property
    def R(self) -> float | None:
        R = self._box[0][1] if self._box else 0.0
        return R if set(self._box or ()) == {(-R, R)} else None

    # Its values.

    def __call__(self, *inputs: Any) -> Any:
        """The value at points of the box: one number or array for each input, broadcast.

        Several outputs lie along a last axis.
        """
        if len(inputs) != self.n:
            raise ValueError(
                f"this network takes {self.n} input{'s' * (self.n > 1)}, not {len(inputs)}; "
                "for an array of shape (points, n), use net.forward"
            )
        try:
            stacked = np.array(inputs)
        except ValueError:  # their shapes differ
            stacked = np.array(np.broadcast_arrays(*inputs))
        X = float_array(stacked, "inputs").astype(float, copy=False).reshape(len(inputs), -1)
        if self._box and X.size:
            low, high = self._on_every_side
            if not (X.min() >= low and X.max() <= high):
                check_inside(X, self._box)
        values, shape = self._run(X), stacked.shape[1:]
        return values.reshape(shape if values.ndim == 1 else (*shape, self.outputs))[()]

    def forward(self, X: Any) -> np.ndarray:
        """The values at the rows of `X`, of shape (points, n), inside the box or not.

        The result has shape (points,), or (points, outputs) if there are several.
        """
        X = float_array(X, "X")
        if X.ndim != 2 or X.shape[1] != self.n:
            raise ValueError(f"X must have shape (points, {self.n}), not {X.shape}")
        return self._run(X.T)

    def error(self, f: Any, R: float | None = None, *, box: Any = None) -> float:
        """The largest |N − f| that a search of the box finds. The true error may be larger."""
        sides = self._chosen_box(R, box)
        target = on_points(f, self.n, self.outputs)

        def gap(X: np.ndarray) -> np.ndarray:
            return abs(self.forward(X) - target(X)).reshape(len(X), -1).max(axis=1)

        return worst_point(gap, sides, points=affordable_points(self._maps, self.bits))[0]

    def _chosen_box(self, R: float | None, box: Any) -> Box:
        """The box that `R` or `box` gives, or else the network's own."""
        if R is None and box is None and self._box is None:
            raise ValueError("this network has no box, so either R must be given, or box")
        return read_box(R, self._box if R is None and box is None else box, self.n)

    @cached_property
    def _run(self) -> Run:
        """`forward_pass`, which the engine feeds a block of points at a time."""
        return in_blocks(forward_pass, self._maps, self._activation, self._bits)

    @cached_property
    def _on_every_side(self) -> tuple[float, float]:
        """The interval that all sides of the box share: a quick test that points are inside."""
        lows, highs = zip(*self._box or (), strict=True)
        return max(lows), min(highs)

    # Its arithmetic.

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
        difference = compose(_adder(self, other, -1), parallel(self, other))
        difference._subtracted = self._maps[-1], other._maps[-1]
        return difference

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

    # Keeping it, and showing it.

    def rounded(self, bits: int, *, box: Any = None, bound: float | None = None) -> "Network":
        """The network with each weight rounded once to `bits`, and the box and bound given."""
        bits = checked_bits(bits, math.inf)
        box = self._box if box is None else read_box(None, box, self.n)
        net = _joined([self], (weights.rounded(pair, bits) for pair in self._maps), box)
        net._bits, net.bound = bits, bound
        return net

    def save(self, path: Any) -> None:
        """Write every bit of the weights, the box and the activation to an .npz file."""
        from lecture_engine.files.storage import write_network

        facts = {"bits": self.bits, "box": self.box, "lam": self.lam, "x0": self.x0}
        write_network(path, self.layers, self.activation, facts)

    @classmethod
    def load(cls, path: Any) -> Self:
        """The network that `save` wrote. It has no bound: `certify` proves one afresh."""
        from lecture_engine.files.storage import read_network

        return read_network(path, cls, Activation)

    def to_torch(self) -> Any:
        """The same network as a `torch.nn.Sequential`, in its own precision. Needs PyTorch."""
        from lecture_engine.files.pytorch import sequential

        return sequential(self.layers, self.activation, self.bits)

    @classmethod
    def from_torch(cls, module: Any, *, R: float | None = None, box: Any = None) -> Self:
        """A copy of a `torch.nn.Sequential` of linear layers with one activation between them."""
        from lecture_engine.files.pytorch import read_sequential

        return cls(*read_sequential(module), R=R, box=box)

    @cached_property
    def _weights(self) -> Weights:
        """The network as the engine reads it."""
        layers = tuple(weights.as_arrays(pair, self._bits) for pair in self._maps)
        return Weights(layers, self._activation, self._bits)

    def __getstate__(self) -> dict[str, Any]:
        derived = ("_maps", "_bits", "_weights", "_run", "_subtracted")
        state = {name: value for name, value in vars(self).items() if name not in derived}
        layers = [tuple(map(weights.picklable, pair)) for pair in self._weights.layers]
        return state | {"_layers": layers, "bits": self._bits}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._maps, self._bits = weights.checked_maps(state.pop("_layers"), None)[0], state["bits"]
        vars(self).update(state)
        if "R" in state:  # pickled by version 0.1
            self._activation = state["activation"]
            self._box = state["R"] and ((-state["R"], state["R"]),) * self.n

    def __repr__(self) -> str:
        facts = [" → ".join(map(str, (self.n, *self.widths, self.outputs)))]
        facts += [self.activation.name, format_name(self.bits)]
        if self._box:
            facts.append(f"R = {self.R:g}" if self.R else f"on {describe_box(self._box)}")
        if self.bound is not None:
            facts.append(f"proved error ≤ {rounded_up(self.bound):.1e}")
        elif self.measured is not None:
            facts.append(f"measured error {self.measured:.1e}")
        if self.at_least is not None:
            facts.append(
                f"proved to need {self.at_least}{' or more' * (self.neurons > self.at_least)}"
            )
        return f"<Network {', '.join(facts)}>"

    def _repr_mimebundle_(self, **_: Any) -> Any:
        """A notebook shows a network as a picture. Only then is matplotlib loaded."""
        return import_module("lecture_code.explore.diagram").mime_bundle(self)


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
    _check_alike([outer, inner])
    if outer.n != inner.outputs:
        raise ValueError(f"outer takes {outer.n} input(s), but inner has {inner.outputs} output(s)")
    (*before, last), (first, *after) = inner._maps, outer._maps
    joint = merged(first, last, max(outer.bits, inner.bits))  # W₂W₁ and W₂b₁ + b₂
    return _joined([outer, inner], [*before, joint, *after], inner.box)


def parallel(*nets: Network) -> Network:
    """x ↦ (a(x), b(x), …), for networks of equal depth that read the same inputs."""
    _check_alike(nets, "depth", "n")
    first, *later = zip(*(net._maps for net in nets), strict=True)
    layers = [one_above_another(first), *map(block_diagonal, later)]
    return _joined(nets, layers, common_box(net.box for net in nets))


def side_by_side(*nets: Network) -> Network:
    """(x, y, …) ↦ (a(x), b(y), …), for networks of equal depth, each with inputs of its own."""
    _check_alike(nets, "depth")
    layers = map(block_diagonal, zip(*(net._maps for net in nets), strict=True))
    box = tuple(side for net in nets for side in net.box or ())
    return _joined(nets, layers, box if all(net.box for net in nets) else None)


def _joined(parts: Sequence[Network], maps: Iterable[Map], box: Box | None) -> Network:
    """A network of these layers, with its parts' activation and their widest number format."""
    sigma, *others = {net.activation for net in parts if net.depth} or {parts[0].activation}
    for other in others:  # which may be a copy
        if (other.name, other.recorded) != (sigma.name, sigma.recorded):
            raise ValueError(f"a network has one activation, not {sigma.name} and {other.name}")
    net = Network.__new__(Network)  # the parts' weights have been checked already
    net._maps, net._activation, net._box = list(maps), sigma, box
    net._bits, net.bound, net.measured = max(part.bits for part in parts), None, None
    return net


def _check_alike(nets: Sequence[Network], *attributes: str) -> None:
    """Refuse what are not networks, or are networks that differ in one of these attributes."""
    if not nets or not all(isinstance(net, Network) for net in nets):
        raise ValueError(f"expected one or more networks, each as an argument, not {nets!r:.80}")
    for name in attributes:
        if len(values := {getattr(net, name) for net in nets}) > 1:
            raise ValueError(f"these networks must have the same {name}, not {sorted(values)}")
