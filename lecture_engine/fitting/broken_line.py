"""The broken line of fewest pieces within ε of f, and a proof that it needs its corners.

The line must stay in the tube between f − ε and f + ε. Each piece reaches as far as any can.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..arguments.boxes import Box
from ..certify.reading import Reading
from ..formulas.sampling import Floats, into_box
from .levelling import Pool

MAX_POINTS = 150_000  # enough for over 1,000 pieces


class Piece(NamedTuple):
    """A line, and what stopped it: it touches the tube's edges in turn at three points."""

    slope: float
    intercept: float
    touches: tuple[float, ...] = ()
    turn: int = 0  # +1 if the middle one is on the upper edge, so that the path must turn upwards


def table(pool: Pool, error: float) -> tuple[Floats, Floats]:
    """Points and values, so close that chords seem to follow f within `error`; or too many."""
    (y,) = pool.values((x := np.unique(pool.X))[:, None]).T
    while len(x) < MAX_POINTS:
        (values,) = pool.values((middles := (x[:-1] + x[1:]) / 2)[:, None]).T
        i = np.flatnonzero((abs(values - (y[:-1] + y[1:]) / 2) > error) & (np.diff(x) > 1e-15))
        if not len(i):
            break
        x, y = np.insert(x, i + 1, middles[i]), np.insert(y, i + 1, values[i])
    return x, y


def pieces(x: Floats, y: Floats, eps: float) -> Iterator[Piece]:
    """The fewest pieces that stay within `eps` of the chords through this table."""
    edge = {s: np.array([x, y + s * eps]) for s in (1, -1)}  # the upper one, and the lower
    first = {1: 0, -1: 0}  # the point from which each edge binds the present piece
    # Its greatest slope (s = 1) or its least: from edge −s, at x = a, to point b of edge s.
    limit: dict[int, tuple[float, float, int]] = {}

    def line(s: int) -> Piece:
        slope, _, b = limit[s]
        return Piece(slope, edge[s][1, b] - slope * edge[s][0, b])

    for i in range(1, len(x)):
        for s, (slope, a, b) in limit.items():
            (x0, x1), (y0, y1) = ends = edge[-s][:, i - 1 : i + 1]
            xb, yb = edge[s][:, b]
            if (after := s * (yb + slope * (x1 - xb) - y1)) < 0:  # even this line leaves the tube
                before = max(0, s * (yb + slope * (x0 - xb) - y0))
                ends[:, 0] += (ends[:, 1] - ends[:, 0]) * before / (before - after)
                yield line(s)._replace(touches=(a, xb, ends[0, 0]), turn=s)
                # The next piece must cross this one between b and the place where it left.
                first, limit = {s: b, -s: i - 1}, {-s: (slope, xb, i - 1)}
                break
        for s in (1, -1):
            xs, ys = edge[-s][:, first[-s] : i]
            slopes = s * (edge[s][1, i] - ys) / (x[i] - xs)
            j = slopes.argmin()
            if s not in limit or slopes[j] < s * limit[s][0]:
                limit[s] = s * slopes[j], xs[j], i
    yield Piece(*np.mean([line(1)[:2], line(-1)[:2]], axis=0))


def corners_needed(line: list[Piece], f: Reading, box: Box, eps: float) -> int:
    """A proved lower bound on the corners of every broken line within `eps` of the formula f.

    If f(b) is 2ε or more below the chord from a to c, a line within ε has an upward corner strictly
    between a and c; and likewise downward. Stretches of one kind that do not overlap need one each.
    """
    count, end = 0, dict.fromkeys([1, -1], Fraction(box[0][0]))
    for piece in line[:-1]:
        X = into_box(np.array(piece.touches)[:, None], box).T
        (centres,), (radii,) = f.at(X)
        a, b, c = map(Fraction, X[0])
        if end[piece.turn] <= a < b < c and np.isfinite([centres, radii]).all():
            terms = zip([c - b, a - c, b - a], centres, radii, strict=True)
            dip = sum(piece.turn * k * Fraction(v) - abs(k) * Fraction(r) for k, v, r in terms)
            if dip >= 2 * Fraction(eps) * (c - a):
                count, end[piece.turn] = count + 1, c
    return count


def as_layers(line: list[Piece]) -> Iterator[tuple[Floats, Floats, float]]:
    """[W b], the output layer, and their gap from the line: without a straight ReLU, then with.

    Each corner takes a ReLU, which may face either way. We try to leave no slope for the extra one.
    """
    slopes, intercepts = np.transpose([piece[:2] for piece in line])
    jumps, corners = np.diff(slopes), -np.diff(intercepts) / np.diff(slopes)
    facing = np.where(np.arange(len(jumps)) < abs(slopes).argmin(), -1.0, 1.0)
    while True:  # turn round the one or two that help most
        left = slopes[0] + jumps[facing < 0].sum()
        changes = np.append(facing * jumps, 0)
        after = abs(left + np.triu(changes[:, None] + changes, 1))
        if not after.min() < 0.99 * abs(left) - 1e-14 * abs(slopes).max():
            break
        facing[[j for j in divmod(after.argmin(), len(changes)) if j < len(jumps)]] *= -1
    A = np.column_stack([facing, -facing * corners])
    bias = intercepts[0] - (jumps * corners)[facing < 0].sum()
    if len(A):
        yield A, np.array([[*jumps, bias]]), abs(left)
    yield np.vstack([A, [1, 1]]), np.array([[*jumps, left, bias - left]]), 0
