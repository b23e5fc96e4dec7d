"""Products and block matrices of affine maps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import arb

from ..arguments.boxes import Box
from ..numbers.balls import as_fractions, float_above, precision
from ..numbers.rounding import FLOATS
from .weights import Map, Sparse, rounded, widened


def merged(outer: Map, inner: Map, bits: int) -> Map:
    """The map x ↦ W₂(W₁x + b₁) + b₂."""
    (W2, b2), (W1, b1) = widened(outer, bits), widened(inner, bits)
    if bits in FLOATS:
        with np.errstate(over="ignore", invalid="ignore"):  # `rounded` reports these
            return rounded((W2 @ W1, W2 @ b1 + b2), bits)
    with precision(bits):
        if shifts := {k: c for k, c in enumerate(b1) if not c.is_zero()}:
            b2 = b2 + [sum(w * shifts[k] for k, w in row.items() if k in shifts) for row in W2.rows]
        return W2 @ W1, b2


def one_above_another(maps: Sequence[Map]) -> Map:
    """The map x ↦ (W₁x + b₁, W₂x + b₂, …)."""
    matrices, b = _gathered(maps)
    if b.dtype == object:
        return Sparse([row for W in matrices for row in W.rows], matrices[0].width), b
    return np.concatenate(matrices), b


def block_diagonal(maps: Sequence[Map]) -> Map:
    """The map (x₁, x₂, …) ↦ (W₁x₁ + b₁, W₂x₂ + b₂, …)."""
    matrices, b = _gathered(maps)
    i = j = 0  # the row and the column at which the next block starts
    if b.dtype == object:
        rows: list[dict] = []
        for W in matrices:
            rows += [{j + k: w for k, w in row.items()} for row in W.rows] if j else W.rows
            j += W.width
        return Sparse(rows, j), b
    whole = np.zeros((len(b), sum(W.shape[1] for W in matrices)), b.dtype)
    for W in matrices:
        whole[i : (i := i + W.shape[0]), j : (j := j + W.shape[1])] = W
    return whole, b


def _gathered(maps: Sequence[Map]) -> tuple[list[Any], np.ndarray]:
    """The matrices, all sparse if any is, and the biases end to end."""
    if any(isinstance(W, Sparse) for W, _ in maps):
        maps = [widened(pair, 64) for pair in maps]
    return [W for W, _ in maps], np.concatenate([b for _, b in maps])


@precision()
def lost_in_subtracting(a: Map, b: Map, difference: Map, box: Box) -> float:
    """A bound on how far rounding has moved the last map of a − b from its exact value.

    After a hidden layer the two matrices only stand side by side, so just the biases round.
    """
    (Wa, ba), (Wb, bb), (W, c) = (map(as_fractions, pair) for pair in (a, b, difference))
    lost = abs(ba - bb - c)
    if W.shape == Wa.shape:
        lost = lost + abs(Wa - Wb - W) @ as_fractions(np.abs(box).max(axis=1))
    return float_above(arb(max(lost))) if any(lost) else 0.0
