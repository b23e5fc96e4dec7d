"""The error e = N − f: at points, on cells, and on complex discs about them.

Points and cells are columns, with a row for each input.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..formulas.formulas import Formula
from ..numbers.balls import precision
from ..numbers.rounding import TINY, UP, U
from .branches import at_points, enclose
from .candidates import Candidate
from .cells import Cells
from .forms import Enclosure, Form
from .intervals import FLOAT_TYPES, exactly

BLOCK = 2**14  # numbers in one array, so that the arrays stay in the cache
NETWORK, TARGET = 0, 1  # the two sides of the difference


class FirstOrder(NamedTuple):
    """The result of bounding N and f by linear functions on each cell."""

    bound: np.ndarray  # on |e|
    remainders: np.ndarray  # how far N and f are from linear functions: two rows
    line: np.ndarray  # f's: its value at the centre, then its slope in each t_i, for each output
    corner: np.ndarray  # the t at which |e| seems largest


class Difference:
    """N − f. `work` counts roughly the nanoseconds spent, in the same way on every machine."""

    def __init__(self, net: Candidate, f: Formula) -> None:
        self.net, self.f, self.work = net, f, 0.0
        self._point_width, self._cell_width = (net.width * (1 + k // 8) for k in net.named)
        runs = 4 if "compare" in f.names else 1  # of f, on a cell where branches meet
        self.cell_costs = net.cost * (5 + net.named[1] / 4), 100.0 * runs * len(f.steps)

    def cost(self, bits: int) -> float:
        """The work of evaluating e at one point."""
        plain = self.net.cost + 20 * len(self.f.steps)
        if bits in FLOAT_TYPES:
            return plain * (1 if bits == 53 else 5) + self.net.cost * self.net.named[0] / 4
        return plain * (70 + (bits / 25) ** 1.6)

    def at(self, X: np.ndarray, bits: int) -> tuple[np.ndarray, ...]:
        """e at the columns of X, as `network_minus` gives it."""
        with precision(bits):
            y, radius = self.f_at(x := exactly(X, bits))
            if bits not in FLOAT_TYPES:  # at the tip of a cusp Arb cannot tell that f exists
                y, radius = np.where(np.isfinite(radius), [y, radius], self.f_at(exactly(X, 53)))
            return self.network_minus(y, radius.astype(float), x, bits)

    def f_at(self, x: Any) -> list[np.ndarray]:
        return self._in_blocks(partial(at_points, self.f), x, 1, 0)

    def network_minus(self, y: Any, radius: Any, x: Any, bits: int) -> tuple[np.ndarray, ...]:
        """N(x) − (y ± radius) in float64: its centre, and the radius that each side gives it."""
        N, N_radius = self._in_blocks(self.net.at_points, x, self._point_width, self.cost(bits))
        centre = (N - y).astype(float)
        return centre, np.array([N_radius + 2 * U * abs(centre) + TINY, radius]) * UP

    def on_cells(self, cells: Cells, bits: int) -> FirstOrder:
        def first_order(x: Enclosure) -> FirstOrder:
            N, f = self.net.run(x), enclose(self.f, x)
            e = [N[[k]] + -f_k for k, f_k in enumerate(f)]
            sizes = np.concatenate([e_k.interval.size() for e_k in e])
            uphill = np.concatenate([e_k.g * e_k.form.rough for e_k in e], axis=1)
            corner = np.where(uphill[:, sizes.argmax(axis=0), np.arange(sizes.shape[1])] < 0, -1, 1)
            line = np.array([[y.form.rough[0], *(y.g[:, 0] + np.zeros(x.shape))] for y in f])
            remainders = np.array([_largest([N.r + lost]), _largest([y.r for y in f])])
            return FirstOrder(_largest([sizes + lost]), remainders, line, corner)

        lost = np.inf if self.net.shift else 0  # floats cannot hold such a network
        cost = sum(self.cell_costs) + self.cost(bits) * (1 if bits == 53 else 3)
        return FirstOrder(*self._in_blocks(first_order, cells.inputs(bits), self._cell_width, cost))

    def remainder(self, side: int, x: Form | Enclosure) -> np.ndarray:
        """How far one side is from a linear function, on each cell or disc. N is `shift`ed."""

        def remainder(x: Form | Enclosure) -> list[np.ndarray]:
            values = [self.net.run(x)] if side == NETWORK else enclose(self.f, x)
            return [_largest([y.r for y in values])]

        width = self._cell_width if side == NETWORK else 1
        return self._in_blocks(remainder, x, width, self.cell_costs[side])[0]

    def _in_blocks(self, function: Callable, x: Any, width: int, cost: float) -> list:
        """Run `function` on a few columns of x at a time, since each needs `width` numbers."""
        self.work += x.shape[1] * cost
        step = max(8, BLOCK // max(width, len(self.f.steps) // 16))
        blocks = [function(x[:, start : start + step]) for start in range(0, x.shape[1], step)]
        return [np.concatenate(parts, axis=-1) for parts in zip(*blocks, strict=True)]


def _largest(rows: list[np.ndarray]) -> np.ndarray:
    """The largest number in each column, with NaN as infinity."""
    return np.fmin(np.concatenate(rows).max(axis=0), np.inf)
