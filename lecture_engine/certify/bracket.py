"""The proved lower and upper bounds on the error, and the only methods that change them."""

from typing import Any

import numpy as np

from ..arguments.boxes import Box
from ..formulas.recording import NotAFormula
from ..formulas.sampling import describe
from ..numbers.rounding import UP
from .cells import Cells
from .difference import NETWORK, TARGET, Difference

EASY_WORK = 2e8  # until this much is spent we aim for a bracket of 5%, and after that of 45%


class Singularity(ValueError):
    """f or the network has no finite value at, or next to, the point `where`."""

    def __init__(self, message: str, where: tuple[float, ...] = ()) -> None:
        super().__init__(message)
        self.where = where


class MaybeSingular(Singularity, NotAFormula):
    """No bound on f was found near `where`, but f has values there and can still be sampled."""


def singularity(side: int, near: str, point: np.ndarray) -> Singularity:
    name = "f" if side == TARGET else "the network"
    return Singularity(
        f"{name} has a pole, overflows or is undefined {near} {describe(point)}, so the error "
        "has no bound there. Choose a box without that point",
        tuple(point.tolist()),
    )


class Bracket:
    """lower ≤ |e(where)|. Every point of the box is in an `open` cell, or has |e| ≤ `closed`."""

    slack = 0.03  # an error within this share of eps may be left undecided

    def __init__(self, e: Difference, box: Box, eps: float | None) -> None:
        self.e, self.eps = e, eps
        self.whole = self.open = Cells.whole(box)
        self.closed = 0.0
        self.lower, self.where = 0.0, self.whole.low[:, 0]

    @property
    def upper(self) -> float:
        return float(self.open.bound.max(initial=self.closed))

    @property
    def refuted(self) -> bool:
        return self.eps is not None and self.lower >= self.eps

    @property
    def goal(self) -> float:
        """The bound at or below which a cell is closed."""
        if self.eps is not None:
            return max(self.closed, self.eps * (1 - 2.0**-30), (1 + self.slack) * self.lower)
        return max(self.closed, self.lower * (1.05 if self.e.work < EASY_WORK else 1.45))

    def tolerances(self) -> tuple[float, float]:
        """Two overestimates that a cell's bound may have: a negligible one, and a passable one."""
        negligible = self.slack / 2 * (self.eps or self.lower)
        return negligible, max(negligible, (self.goal - self.lower) / 4)

    def look(self, X: np.ndarray, bits: int) -> np.ndarray:
        """Raise the lower bound, if e is larger at a column of X. Returns each side's rounding."""
        centre, radii = self.e.at(X, bits)
        if not (finite := np.isfinite(radii[TARGET]).all(axis=0)).all():
            raise singularity(TARGET, "at", X[:, finite.argmin()])
        if self.e.net.bits <= 53 and not (finite := np.isfinite(centre).all(axis=0)).all():
            raise singularity(NETWORK, "at", X[:, finite.argmin()])
        least = np.fmax(abs(centre) - radii.sum(axis=0), 0).max(axis=0) / UP  # |e| reaches this
        if least.max() > self.lower:
            self.lower, self.where = float(least.max()), X[:, least.argmax()]
        return radii.max(axis=1)

    def unfinished(self, cells: Cells, final: Any = False) -> np.ndarray:
        """Close the cells that meet the goal or are `final`, and mark the others."""
        done = (cells.bound <= self.goal) | final
        self.closed = float(cells.bound.max(initial=self.closed, where=done))
        return ~done

    def reopen(self) -> None:
        """Start again with the whole box as one cell, keeping both bounds."""
        self.open, self.closed = self.whole.improved(np.array([self.upper])), 0.0
