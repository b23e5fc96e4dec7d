"""What a `Network` holds, and how it is run."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from .arguments import checked_bits, float_array
from .balls import exact, rounded_up
from .boxes import Box, check_inside, describe_box, read_box
from .evaluation import Pass, forward_pass
from .origins import Makers, current_maker, record_makers
from .sampling import on_points, worst_point
from .weights import FLOATS, Layers, Map, as_arrays, checked_maps, format_name, rounded


class Layered:
    """Read-only layers with their activation and box. `Network` adds the mathematics."""

    bits: int
    bound: float | None = None
    measured: float | None = None
    lam: float | None = None  # the scale λ and
    x0: float | None = None  # the base point x₀, when the network is a single gate
    _maps: list[Map]
    _activation: Any
    _box: Box | None
    _makers: Makers = frozenset()
    _repr_mimebundle_: ClassVar[Any]  # the picture in a notebook, which the package supplies
    __array_ufunc__ = None  # so that NumPy's numbers leave `c * net` to the network

    @classmethod
    def _made_from(cls, parts: Sequence["Layered"], maps: Iterable[Map], box: Box | None) -> Self:
        """A network of these layers, with its parts' activation and their widest format."""
        sigma, *others = {net._activation for net in parts if net.depth} or {parts[0]._activation}
        for other in others:  # which may be a copy
            if (other.name, other.recorded) != (sigma.name, sigma.recorded):
                raise ValueError(f"a network has one activation, not {sigma.name} and {other.name}")
        net = cls.__new__(cls)
        net._maps, net._activation, net._box = list(maps), sigma, box
        net.bits = max(part.bits for part in parts)
        net._makers = current_maker().union(*(part._makers for part in parts))
        return net

    @property
    def layers(self) -> Layers:
        """The pairs (W, b). They are read-only, because the bound belongs to these weights."""
        return self._layers

    @property
    def activation(self) -> Any:
        return self._activation

    @property
    def box(self) -> Box | None:
        return self._box

    @property
    def R(self) -> float | None:
        R = self._box[0][1] if self._box else 0.0
        return R if set(self._box or ()) == {(-R, R)} else None

    @cached_property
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
        values, shape = self._pass(X), stacked.shape[1:]
        return values.reshape(shape if values.ndim == 1 else (*shape, self.outputs))[()]

    def forward(self, X: Any) -> np.ndarray:
        """The values at the rows of `X`, of shape (points, n), inside the box or not.

        The result has shape (points,), or (points, outputs) if there are several.
        """
        X = float_array(X, "X")
        if X.ndim != 2 or X.shape[1] != self.n:
            raise ValueError(f"X must have shape (points, {self.n}), not {X.shape}")
        return self._pass(X.T)

    def error(self, f: Any, R: float | None = None, *, box: Any = None) -> float:
        """The largest |N − f| that a search of the box finds. The true error may be larger."""
        sides = self._box if R is None and box is None else read_box(R, box, self.n)
        if sides is None:
            raise ValueError("this network has no box: say which with net.error(f, R=...) or box=")
        target = on_points(f, self.n, self.outputs)

        def gap(X: np.ndarray) -> np.ndarray:
            return abs(self.forward(X) - target(X)).reshape(len(X), -1).max(axis=1)

        if self.bits not in FLOATS:
            points = max(128, min(4000, 200_000 // (self.neurons + 1)))
        else:
            points = max(2000, min(40_000, 10**9 // sum(W.size for W, _ in self._maps)))
        return worst_point(gap, sides, points=points)[0]

    def rounded(self, bits: int, *, box: Any = None, bound: float | None = None) -> Self:
        """The network with each weight rounded once to `bits`, and the box and bound given."""
        bits = checked_bits(bits, math.inf)
        box = self._box if box is None else read_box(None, box, self.n)
        maps = [m if m[1].dtype.type is FLOATS.get(bits) else rounded(m, bits) for m in self._maps]
        net = self._made_from([self], maps, box)
        net.bits, net.bound = bits, bound
        return net

    @cached_property
    def _layers(self) -> Layers:
        layers = tuple(as_arrays(pair, self.bits) for pair in self._maps)
        for W, _ in layers:
            record_makers(W, self._makers)
        return layers

    @cached_property
    def _pass(self) -> Pass:
        return forward_pass(self._maps, self.activation, self.bits)

    @cached_property
    def _on_every_side(self) -> tuple[float, float]:
        """The interval that all sides of the box share: a quick test that points are inside."""
        lows, highs = zip(*self._box or (), strict=True)
        return max(lows), min(highs)

    @np.errstate(invalid="ignore")  # a flag that exact conversion sometimes leaves set
    def __getstate__(self) -> dict[str, Any]:
        """For pickle and copy, which can take fractions but not Arb's balls."""
        plain = np.frompyfunc(exact, 1, 1) if self.bits not in FLOATS else np.asarray
        layers = [(plain(W), plain(b)) for W, b in self.layers]
        kept = {name: value for name, value in vars(self).items() if name not in ("_pass", "_maps")}
        return kept | {"_layers": layers}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _maps=checked_maps(state["_layers"], None)[0])
        del self._layers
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
        return f"<Network {', '.join(facts)}>"


def check_alike(nets: Sequence[Layered], *attributes: str) -> None:
    """Refuse what are not networks, or are networks that differ in one of these attributes."""
    if not nets or not all(isinstance(net, Layered) for net in nets):
        raise ValueError(f"expected one or more networks, each as an argument, not {nets!r:.80}")
    for name in attributes:
        if len(values := {getattr(net, name) for net in nets}) > 1:
            raise ValueError(f"these networks must have the same {name}, not {sorted(values)}")
