"""Pieces of the box, each with the best bound on |e| that is known there."""

import itertools
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..arguments.boxes import Box
from .forms import Enclosure, Form
from .intervals import FLOAT_TYPES, Interval


def scattered(box: Box) -> np.ndarray:
    """Columns: the corners, the point nearest to 0, and others spread by irrational steps."""
    (low, high), n = np.transpose(box), len(box)
    inside = low + (high - low) * (np.sqrt([2, 3, 5][:n]) * np.arange(1, 40 * n)[:, None] % 1)
    return np.vstack([*itertools.product(*box), [0] * n, inside]).clip(low, high).T.copy()


@dataclass(frozen=True)
class Cells:
    """The points x = y + shear·y of the box, for low ≤ y ≤ high. The last axis counts the cells.

    Most cells have no shear. Those that do are parallelograms, which can be thin along a ridge.
    """

    box: Interval
    low: np.ndarray
    high: np.ndarray
    shear: np.ndarray
    bound: np.ndarray

    @classmethod
    def whole(cls, box: Box) -> Self:
        low, high = np.transpose(box)[:, :, None]
        shear = np.zeros((len(box), len(box), 1))
        return cls(Interval(low, high), low, high, shear, np.array([np.inf]))

    def _arrays(self) -> tuple[np.ndarray, ...]:
        return self.low, self.high, self.shear, self.bound

    def __len__(self) -> int:
        return len(self.bound)

    def __getitem__(self, which: Any) -> "Cells":
        which = np.arange(len(self))[which]
        return Cells(self.box, *(array.take(which, axis=-1) for array in self._arrays()))

    def __add__(self, other: "Cells") -> "Cells":
        pairs = zip(self._arrays(), other._arrays(), strict=True)
        return Cells(self.box, *(np.concatenate(pair, axis=-1) for pair in pairs))

    def improved(self, bound: np.ndarray) -> Self:
        return replace(self, bound=np.fmin(self.bound, bound))

    @property
    def upright(self) -> Any:
        return ~self.shear.any(axis=(0, 1))

    def ball(self) -> tuple[np.ndarray, np.ndarray]:
        """Floats for which y = centre + half·t covers each cell, as t runs over [−1, 1]ⁿ."""
        return Interval(self.low, self.high).ball()

    def points(self, t: Any = 0) -> np.ndarray:
        """A point of the box for each cell: its centre for t = 0, and a corner for t_i = ±1."""
        y = (self.low * (1 - t) + self.high * (1 + t)) / 2
        return (y + (self.shear * y).sum(axis=1)).clip(self.box.low, self.box.high)

    def inputs(self, bits: int = 53) -> Enclosure:
        """x on each cell."""
        (centre, half), dtype = self.ball(), FLOAT_TYPES[bits]
        ends = Interval(self.low.astype(dtype), self.high.astype(dtype))
        x = y = Enclosure(Form.on_cells(centre.astype(dtype), half), ends)
        if self.upright.all():
            return x
        for j in range(len(self.low)):
            x = x + y.constant(self.shear[:, j]) * y[[j]]
        return Enclosure(x.form, x.interval.within(self.box))

    def held(self, i: int) -> Self:
        """The slices through the centres on which y_i is fixed."""
        fixed, centre = np.arange(len(self.low))[:, None] == i, (self.low + self.high) / 2
        low, high = np.where(fixed, centre, self.low), np.where(fixed, centre, self.high)
        return replace(self, low=low, high=high)

    def along(self, normal: np.ndarray) -> Self:
        """Parallelograms that cover these upright cells, with one y_i in proportion to normal·x."""
        pivot = np.arange(len(normal))[:, None] == abs(normal * (self.high - self.low)).argmax(0)
        shear = pivot[:, None] * np.where(pivot, 0, -normal / (normal * pivot).sum(axis=0))
        y = x = Interval(self.low, self.high)
        for j in range(len(normal)):
            y = y + x.constant(-shear[:, j]) * x[[j]]
        low, high = np.where(pivot, y.low, x.low), np.where(pivot, y.high, x.high)
        return replace(self, low=low, high=high, shear=shear)

    def divisible(self) -> np.ndarray:
        """For each input and cell, whether the side has a float inside it and is not minute."""
        centre, least = (self.low + self.high) / 2, (self.box.high - self.box.low) * 2.0**-200
        return (self.low < centre) & (centre < self.high) & (self.high - self.low > least)

    def split(self, axes: np.ndarray, pieces: int = 2) -> "Cells":
        """Each cell cut into equal pieces along the inputs that its column of `axes` marks."""
        cells = self
        for i in range(len(axes)):
            counts = np.where(axes[i], pieces, 1)
            parent = np.repeat(np.arange(len(counts)), counts)
            k = np.arange(len(parent)) - (np.cumsum(counts) - counts)[parent]
            cells, axes, inner = cells[parent], axes[:, parent], np.flatnonzero(k)
            low, high = cells.low[i], cells.high[i]
            cuts = np.minimum(low + (high - low) * (k / pieces), high)
            low[inner] = high[inner - 1] = cuts[inner]  # neighbours share the very same float
        keep = cells.upright
        x = cells[~keep].inputs()
        keep[~keep] = (x.low <= x.high).all(axis=0)  # the others lie outside the box
        return cells[keep]

    def worst(self, count: int) -> tuple["Cells", "Cells"]:
        """The cells with the largest bounds, and the rest.

        Among bounds of about one size the smallest cells go first. That reaches the top of a thin
        ridge without walking its whole length, and then one value closes all of it.
        """
        if len(self) <= count:
            return self, self[:0]
        height = np.floor(np.log2(self.bound)).clip(-2000, 2000)
        volume = np.log2(self.high - self.low).clip(-1000).sum(axis=0)
        order = np.argpartition(volume - 10_000 * height, count)
        return self[order[:count]], self[order[count:]]
