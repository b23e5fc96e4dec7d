"""The points on which a small network is trained, and those on which it is tested."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arguments.boxes import Box
from ..formulas.sampling import Floats, Sampled, from_box, into_box
from .layers import Layer, onto_box


@dataclass
class Table:
    """Values y = (f − offset) / scale, which fill [−1, 1], at points X of [−1, 1]ⁿ."""

    f: Sampled
    box: Box  # for which [−1, 1]ⁿ stands
    X: Floats
    random: np.random.Generator

    def __post_init__(self) -> None:
        y = self.f(into_box(self.X, self.box))
        self.offset = y.max(axis=0) / 2 + y.min(axis=0) / 2
        self.scale = float(abs(y - self.offset).max() or 1)
        self.y = (y - self.offset) / self.scale

    def values(self, X: Floats) -> Floats:
        return (self.f(into_box(X, self.box)) - self.offset) / self.scale

    def unscaled(self, layers: list[Layer]) -> list[Layer]:
        """The layers for f on its own box, from those for this table."""
        *hidden, (W, b) = onto_box(*layers[0], self.box), *layers[1:]
        return [*hidden, (self.scale * W, self.scale * b + self.offset)]


class Examples(NamedTuple):
    """Points, f's values there, and each point's share of the loss."""

    X: Floats
    y: Floats
    share: Floats

    def joined(self, *others: Floats) -> "Examples":
        X, y, share = map(np.concatenate, zip(self, others, strict=True))
        return Examples(X, y, share / share.sum())

    def reweighted(self, errors: Floats) -> "Examples":
        """Lawson's rule, damped: a point counts for more where the error is large."""
        share = self.share * errors**0.6 + 1e-300
        return self._replace(share=0.999 * share / share.sum() + 0.001 / len(share))


class Pool(Table):
    """A table of test points, in an order that makes the first k well spread for any k."""

    def with_points_near(self, X: Floats, finest: float) -> tuple[Floats, Floats]:
        """Its points and values, and a new one near each of X, at any distance down to `finest`."""
        distances = 0.3 * finest ** self.random.random((len(X), 1))
        X = (X + distances * self.random.normal(size=X.shape)).clip(-1, 1)
        return np.vstack([self.X, X]), np.vstack([self.y, self.values(X)])

    def watch(self, x: Floats) -> None:
        """From now on, test around this point of the box too, down to float64's last digit."""
        self.X, self.y = self.with_points_near(from_box(np.tile(x, (160, 1)), self.box), 1e-18)

    def examples(self, weights: int, earlier: Examples | None = None) -> Examples:
        """Points to train this many weights on: well spread ones, and the hardest of `earlier`."""
        k = min(30 * len(self.box) ** 2 + 4 * weights, len(self.X))
        spread = Examples(self.X[:k], self.y[:k], np.full(k, 1 / k))
        if earlier is None:
            return spread
        hardest = np.argsort(-earlier.share)[: k // 2 + weights]
        X, y, share = (part[hardest] for part in earlier)
        return spread.joined(X, y, 3 * share**0.5 / (share**0.5).sum())
