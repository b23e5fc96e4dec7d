"""Bound e on a cell from its values at Chebyshev points. docs/guarantees.md gives the proof."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from flint import arb, fmpq

from ..numbers.balls import precision
from ..numbers.rounding import TINY, UP, U
from .cells import Cells
from .difference import NETWORK, TARGET, Difference
from .forms import Disc
from .intervals import FLOAT_TYPES, Interval, exactly

DEGREES = (1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 24, 28, 32, 40, 48, 64, 80, 96, 128, 192, 256)
MAX_DEGREE = {1: 48, 2: 40, 3: 16}  # for each number of inputs
MAX_DEGREE_MANY_BITS = {1: 256, 2: 96, 3: 32}  # halving a cell does little for such a network
FINENESS = {1: 16, 2: 10, 3: 5}  # the fine grid has this many points to each of the coarse one
MATRIX_ERROR = 1e-9  # far more than `refine`, and products with it, lose against the largest value
ELLIPSES = (3.0, 5.5, 24.0, 1024.0)  # the values of ρ that are tried


class Grid:
    """The points cos(jπ/d), j = 0, …, d, in each of n variables."""

    @precision()
    def __init__(self, d: int, n: int) -> None:
        self.d, self.n, self.size = d, n, (d + 1) ** n
        self._indices = np.indices([d + 1] * n).reshape(n, -1)
        self._two_floats = np.array([(float(t), float(t - float(t))) for t in self._in_arb()]).T
        self.t = self._two_floats[0][self._indices]  # the grid on [−1, 1]ⁿ, rounded to float64

        N = FINENESS[n] * d
        self.fine = np.cos(np.pi * np.arange(N + 1) / N)
        # Ehlich and Zeller: the sup of a polynomial of degree d, over its maximum on the fine grid.
        self.overshoot = (1 + MATRIX_ERROR) / math.cos(math.pi * d / (2 * N))

        # Values to Chebyshev coefficients, and those to values on the fine grid.
        ends = np.r_[0.5, np.ones(d - 1), 0.5]
        self.refine = _cosines(N, d) @ (2 / d * ends[:, None] * _cosines(d, d) * ends)
        # Λ: no interpolant is larger than this many times the largest of its values.
        self.lebesgue = self.overshoot * (abs(self.refine).sum(axis=1).max() + MATRIX_ERROR)

    def on(self, cells: Cells, bits: int) -> Any:
        """The points centre + half·t of each cell in turn, as numbers with this many bits."""
        if bits in FLOAT_TYPES:
            t: Any = Interval.around(self._two_floats.sum(axis=0, dtype=FLOAT_TYPES[bits]), 0)
        else:
            t = self._in_arb()
        centre, half = (exactly(part.reshape(-1, 1), bits) for part in cells.ball())
        sides = np.arange(cells.low.size).reshape(self.n, -1).repeat(self.size, axis=1)
        return (centre + half * t)[sides, np.tile(self._indices, len(cells))]

    def sup(self, values: np.ndarray, radius: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A bound on the interpolants on each cell, and the t at which they seem largest.

        The arguments have a row for each output, with the points of each cell in turn.
        """
        fine = values.reshape(len(values), -1, *[self.d + 1] * self.n).swapaxes(0, 1)
        for _ in range(self.n):
            fine = np.tensordot(fine, self.refine, axes=(2, 1))
        sizes = abs(fine).reshape(len(fine), -1)
        best = sizes.argmax(axis=1)
        top = self.overshoot**self.n * sizes[np.arange(len(best)), best]
        by_cell = np.reshape([radius, abs(values)], (2, len(values), -1, self.size))
        radius, height = by_cell.max(axis=(1, 3))
        bound = (top + self.lebesgue**self.n * (radius + MATRIX_ERROR * height + TINY)) * UP
        return bound, self.fine[np.array(np.unravel_index(best, fine.shape[1:])[1:])]

    def _in_arb(self) -> np.ndarray:
        return np.array([arb.cos_pi_fmpq(fmpq(j, self.d)) for j in range(self.d + 1)])


grid = cache(Grid)


def _cosines(N: int, d: int) -> np.ndarray:
    """cos(jkπ/N) for j ≤ N and k ≤ d, each to within 32u."""
    table = np.cos(np.pi * np.arange(2 * N) / N)
    return table[np.outer(np.arange(N + 1), np.arange(d + 1)) % (2 * N)]


def analytic_tails(log_M: np.ndarray, rho: np.ndarray, n: int, most: int) -> np.ndarray:
    """How far v may be from its interpolant: a row for each degree, a column for each cell.

    In each variable, with the others real, v is analytic and within M of a linear function on the
    ellipse ρ. Then it is within 2Mρ⁻ᵈ/(ρ − 1) of some polynomial of degree d in that variable.
    Both arguments have a row for each ρ that was tried.
    """
    d, lebesgue = np.array([(d, grid(d, n).lebesgue) for d in DEGREES if d <= most]).T[:, :, None]
    logs = (log_M + np.log(2 / (rho - 1)))[:, None] - d * np.log(rho)[:, None]
    nearest = np.exp(np.fmin.reduce(logs, axis=0, initial=np.inf)) * 1.001 + TINY
    return (1 + lebesgue) * sum(lebesgue**i for i in range(n)) * nearest * UP


def tails(e: Difference, side: int, cells: Cells, wanted: np.ndarray) -> np.ndarray:
    """`analytic_tails` for one side: infinite if it may not be analytic, or is not `wanted`."""
    most = (MAX_DEGREE_MANY_BITS if e.net.bits > 53 else MAX_DEGREE)[e.net.n]
    result = np.full((DEGREES.index(most) + 1, len(cells)), np.inf)
    if wanted.any():
        result[:, wanted] = analytic_tails(*_ellipses(e, side, cells[wanted]), e.net.n, most)
    return result


def _ellipses(e: Difference, side: int, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """log M and ρ, with a row for each trial. One input at a time runs over the ellipse."""
    n, (centre, half) = e.net.n, cells.ball()
    if side == NETWORK and e.net.polydisc:  # the largest ellipses that lie inside it
        (A, log_M), (middle, reach) = e.net.polydisc, cells.box.ball()
        a = ((A * reach - abs(centre - middle)) / half).min(axis=0).clip(None, 1e150) / UP
        return np.array(log_M), (a + np.sqrt(a * a - 1))[None] / UP
    rho = np.repeat(np.array(ELLIPSES)[:, None], len(cells), axis=1)
    if side == NETWORK:  # about the largest that the first layer allows, which suits a gate
        rho[-1] = np.clip(1 / (e.net.steepness @ half).max(axis=0), 10, 1e300)
    disc = (rho + 1 / rho) / 2 * UP  # the radius of one that holds the Bernstein ellipse ρ
    stretch = np.where(np.eye(n, dtype=bool)[:, :, None, None], disc, 1)
    centre, half = np.tile(centre, n * len(rho)), (half[:, None, None] * stretch).reshape(n, -1)
    M = e.remainder(side, Disc.on_cells(centre, half)).reshape(n, *rho.shape).max(axis=0)
    return np.log(M + TINY) + (e.net.shift * np.log(2) if side == NETWORK else 0), rho


def can_be_sampled(e: Difference, whole: Cells, size: float) -> bool:
    """Whether N is seen to be analytic on any of a few cells of this relative size."""
    cells = whole.split(np.ones((e.net.n, 1), bool), 3)
    cells = replace(cells, high=cells.low + (whole.high - whole.low) * size)
    return bool(np.isfinite(tails(e, NETWORK, cells, cells.upright)).any())


class Sampling:
    """For each cell, the first k for which `DEGREES[k]` has an `allowed` tail; −1 if none has.

    f is within r of a linear function. Where f is not smooth enough and r is at most `slack`,
    that function stands in for it, and r is added to the tail.
    """

    def __init__(
        self, e: Difference, cells: Cells, r: np.ndarray, allowed: Any, slack: np.ndarray
    ) -> None:
        self.e, self.cells = e, cells
        possible = cells.upright & e.net.curved
        of_f = tails(e, TARGET, cells, possible)
        self.with_f = of_f[-1] <= allowed / 2
        wanted = possible & (self.with_f | (r <= slack))
        of_N = tails(e, NETWORK, cells, wanted)
        self.blames_network = (of_N[-1] > allowed / 2) & (wanted | ~possible)

        both = of_N + np.where(self.with_f, of_f, 0)
        good = both <= allowed
        self.k = np.where(good.any(axis=0), good.argmax(axis=0), -1)
        if len(cells) * (DEGREES[self.k.max()] + 1) ** e.net.n * e.cost(53) < 2e6:
            self.k[good[self.k.max()]] = self.k.max()  # one call is quicker than several
        tail = both[self.k, np.arange(len(cells))] + np.where(self.with_f, 0, r)
        self.tail = np.where(self.k >= 0, tail, np.inf)
        self.points = ((np.array(DEGREES, float)[self.k[self.k >= 0]] + 1) ** e.net.n).sum()

    def bounds(self, line: np.ndarray, bits: int) -> Iterator[tuple[np.ndarray, ...]]:
        """A few cells at a time: their numbers, bounds on |e|, and the t where it seems largest."""
        e, n = self.e, self.e.net.n
        for k, with_f in sorted(set(zip(self.k.tolist(), self.with_f.tolist(), strict=True))):
            if k < 0:
                continue
            points = grid(DEGREES[k], n)
            group = np.flatnonzero((self.k == k) & (self.with_f == with_f))
            step = max(1, int(min(2e8 / e.cost(bits), 2e6 / 8**n / e.net.outputs) / points.size))
            for which in np.split(group, range(step, len(group), step)):
                with precision(bits):
                    x = points.on(self.cells[which], bits)
                    y, radius = e.f_at(x) if with_f else _on_line(line[..., which], points.t)
                    values, radii = e.network_minus(y, radius, x, bits)
                sups, t = points.sup(values, radii.sum(axis=0))
                e.work += 3 * len(y) * len(which) * len(points.fine) ** n
                yield which, (sups + self.tail[which]) * UP, t


def _on_line(line: np.ndarray, t: np.ndarray) -> list[np.ndarray]:
    """c + g·t as balls, at these points of each cell in turn."""
    c, g = line[:, 0, :, None], line[:, 1:].swapaxes(1, 2)
    radius = 4 * U * abs(c) + 8 * U * abs(g) @ abs(t) + TINY
    return [part.reshape(len(line), -1) for part in (c + g @ t, radius)]
