"""Weights as people give them, checked and put into a number format.

A format is named by its bits: 24 is float32, 53 is float64, and more are Arb numbers.
Those are multiplied one at a time, so a matrix of them keeps only its non-zero entries.
A layer may stay in a narrower format than its network's, until it meets a wider one.
"""

from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from ..arguments.values import real_array
from ..formulas.sigma import Sigma
from ..numbers.balls import as_fractions, exact, precision, working_precision
from ..numbers.rounding import FLOATS

Layers = tuple[tuple[np.ndarray, np.ndarray], ...]
Map = tuple[Any, np.ndarray]  # a layer as it is kept: W is an array of floats, or is `Sparse`


class Weights:
    """All that the engine is told of a network: its arrays (W, b), its σ and its number format."""

    def __init__(self, layers: Layers, activation: Sigma, bits: int) -> None:
        self.layers, self.activation, self.bits = layers, activation, bits
        *widths, self.outputs = (len(b) for _, b in layers)
        self.n, self.neurons, self.depth = layers[0][0].shape[1], sum(widths), len(widths)


class Sparse(NamedTuple):
    """Each row maps a column's number to its entry. Matrices share rows, so none is changed."""

    rows: list[dict[int, arb]]
    width: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), self.width

    def astype(self, dtype: Any) -> np.ndarray:
        """An array of floats, or of objects: balls of radius zero, and plain zeros."""
        convert = arb.mid if dtype is object else float
        array = np.zeros(self.shape, dtype)
        places = [i * self.width + j for i, row in enumerate(self.rows) for j in row]
        entries = (convert(w) for row in self.rows for w in row.values())
        array.put(places, np.fromiter(entries, dtype, len(places)))
        return array

    def __matmul__(self, other: "Sparse") -> "Sparse":
        rows = []
        for row in self.rows:
            total: dict[int, arb] = {}
            for k, c in row.items():
                for j, w in other.rows[k].items():
                    total[j] = total[j] + c * w if j in total else c * w
            rows.append(total)
        return Sparse(rows, other.width)


def format_name(bits: int) -> str:
    return FLOATS[bits].__name__ if bits in FLOATS else f"{bits:,} bits"


def checked_maps(layers: Iterable[tuple[Any, Any]], bits: int | None) -> tuple[list[Map], int]:
    """Copies of the layers, and their bits: by default, all that they have."""
    maps = _checked_shapes(layers)
    floats = [
        (W, b) for W, b in maps if not isinstance(W, Sparse) and object not in (W.dtype, b.dtype)
    ]
    if not all(np.isfinite(W).all() and np.isfinite(b).all() for W, b in floats):
        raise ValueError("the weights must be finite, and these hold NaN or infinity")
    if len(floats) == len(maps):
        bits = bits or (24 if all(W.dtype == b.dtype == np.float32 for W, b in maps) else 53)
        return [rounded(pair, bits) for pair in maps], bits
    least = max(64, bits or 0, working_precision())
    for k, (W, b) in enumerate(maps):
        in_float64 = not isinstance(W, Sparse) and W.dtype == b.dtype == float
        maps[k] = (W.copy(), b.copy()) if in_float64 else _exactly_in_arb((W, b), least)
    if bits:
        return [rounded(pair, bits) for pair in maps], bits
    in_arb = (chain(b, *map(dict.values, W.rows)) for W, b in maps if b.dtype == object)
    return maps, max(least, *map(arb.bits, chain(*in_arb)))


def _checked_shapes(layers: Iterable[tuple[Any, Any]]) -> list[Map]:
    maps: list[Map] = []
    try:
        for W, b in layers:
            matrix = W if isinstance(W, Sparse) else np.atleast_2d(real_array(W, "W"))
            maps.append((matrix, np.atleast_1d(real_array(b, "b"))))
    except (TypeError, ValueError) as error:
        raise ValueError(f"layers must be a list of pairs (W, b) of arrays: {error}") from None
    if not maps:
        raise ValueError("a network needs at least one pair (W, b)")
    width = maps[0][0].shape[-1]
    for number, (W, b) in enumerate(maps, start=1):
        out = W.shape[0]
        if W.shape != (out, width) or b.shape != (out,) or not out * width:
            raise ValueError(
                f"layer {number} has W of shape {W.shape} and b of shape {b.shape}, "
                f"where ({out or 'm'}, {width or 'n'}) and ({out or 'm'},) are needed"
            )
        width = out
    return maps


def widened(pair: Map, bits: int) -> Map:
    """The same weights, kept as this format keeps them."""
    W, b = pair
    if bits in FLOATS:
        return W.astype(FLOATS[bits], copy=False), b.astype(FLOATS[bits], copy=False)
    return pair if isinstance(W, Sparse) else _exactly_in_arb(pair, bits)


def rounded(pair: Map, bits: int) -> Map:
    """A copy, with each weight rounded once to this format."""
    if bits not in FLOATS:
        W, b = widened(pair, bits)
        with precision(bits):
            rows = [{j: (+w).mid() for j, w in row.items()} for row in W.rows]
            return Sparse(rows, W.width), np.fromiter(((+c).mid() for c in b), object)
    with np.errstate(over="ignore"):
        W, b = (array.astype(FLOATS[bits]) for array in pair)
    if not (np.isfinite(W).all() and np.isfinite(b).all()):
        raise ValueError(f"the weights overflow {format_name(bits)}; take more bits")
    return W, b


def as_arrays(pair: Map, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """The map as two arrays in this format."""
    W, b = widened(pair, bits)
    if bits not in FLOATS:
        W, b = W.astype(object), np.fromiter(map(arb.mid, b), object)
    return W, b


def read_only_copy(array: np.ndarray) -> np.ndarray:
    """A copy as well, because PyTorch writes to an array that it wraps, read-only or not."""
    array = array.copy()
    array.flags.writeable = False
    return array


@np.errstate(invalid="ignore")  # a flag that exact conversion sometimes leaves set
def picklable(array: np.ndarray) -> np.ndarray:
    """Floats as they are, and Arb's balls as fractions."""
    return as_fractions(array) if array.dtype == object else array


def _exactly_in_arb(pair: Map, bits: int) -> Map:
    """The same weights as Arb numbers, with all their bits. A fraction gets at least `bits`."""

    def ball(w: Any) -> arb:
        x = arb(w) if isinstance(w, int | float) else w
        if isinstance(x, arb) and x.is_finite():
            return x
        with precision(max(bits, exact(w).p.bit_length())):
            return arb(exact(w))

    W, b = pair
    if not isinstance(W, Sparse):
        rows = [
            {j: ball(w) for j, w in enumerate(row) if isinstance(w, arb) or w != 0}
            for row in W.tolist()
        ]
        W = Sparse(rows, W.shape[1])
    return W, np.fromiter(map(ball, b.tolist()), object)
