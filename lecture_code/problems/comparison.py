"""A network beside its target: where its error is largest, the likely cause, and its graph."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lecture_code.problems.model import Array, Sketch
from lecture_engine.formulas.sampling import grid, worst_point
from lecture_engine.layers.probes import sample_points


@dataclass(frozen=True)
class Comparison:
    """Two functions of the points X = centre + radius * T of a box, where T is in [−1, 1]ⁿ."""

    network: Callable[[Array], Array]
    target: Callable[[Array], Array]
    centre: Array
    radius: Array
    corners_only: bool

    def at(self, T: Array) -> Array:
        return self.centre + self.radius * T

    def corners(self) -> Array:
        return self.at(grid(np.array([-1.0, 1.0]), len(self.centre)))

    def values(self, X: Array) -> tuple[Array, Array]:
        """The network's and the target's, each of shape (points, outputs)."""
        return self.network(X).reshape(len(X), -1), self.target(X).reshape(len(X), -1)

    def errors(self, X: Array) -> Array:
        return np.subtract(*self.values(X))

    def worst(self, points: Array, count: int) -> tuple[float, Array]:
        """The largest error and where it is, at `points` and in a search from `count` others."""

        def size(X: Array) -> Array:
            return np.abs(self.errors(X)).max(axis=1)

        if self.corners_only:
            points = self.corners()
        else:
            cube = [(-1, 1)] * len(self.centre)
            _, found = worst_point(lambda T: size(self.at(T)), cube, points=count)
            points = np.vstack([self.at(found), points])
        sizes = size(points)
        return float(sizes.max()), points[sizes.argmax()]

    def mistake(self, tolerance: float, is_odd: bool, made_of_gates: bool) -> str:
        """Why the error is too large. `is_odd` says that the network is odd but for a constant."""
        T = sample_points(len(self.centre))
        N, f = self.values(self.at(T))
        if is_odd and _spread(f + self.values(self.at(-T))[1]) > 2 * tolerance:
            return "zero-bias"
        error = np.abs(N - f).max()
        if error < tolerance:  # These points miss the error, so they cannot explain it.
            return "inaccurate"
        if _spread(N - f) < max(tolerance, min(error, float(_spread(f))) / 10):
            return "offset"
        if not made_of_gates:
            return "inaccurate"
        # The multiple of the target that fits best, by least squares.
        N0, f0 = N - N.mean(axis=0), f - f.mean(axis=0)
        factor = (N0 * f0).sum() / (f0 * f0).sum()
        if _spread(N - factor * f) < min(_spread(N - f), _spread(N)) / 10:
            return "wrong-factor"
        # Truncation error falls faster than the target does as the box shrinks.
        boxes = (self.values(self.at(T / shrink)) for shrink in (1, 4, 64, 4096))
        whole, *smaller = (_spread(N - f) / _spread(f) for N, f in boxes)
        if min(*smaller, whole) > 1 / 2:
            return "wrong-shape"
        return "scale-too-large" if min(smaller) < whole / 3 else "inaccurate"

    def sketch(self, worst: Array, tolerance: float) -> Sketch:
        """The error along a line across the box through the worst point."""
        if self.corners_only:
            errors = self.errors(self.corners())[:, 0]
            return Sketch(np.arange(1.0, len(errors) + 1), errors, "corner", "error", tolerance)
        reach = np.abs((worst - self.centre) / self.radius).max()
        if len(worst) == 1 or reach == 0:
            line, label = self.radius, "x" if len(worst) == 1 else "position on the diagonal"
        else:
            line, label = (worst - self.centre) / reach, "position on a line through the centre"
        t = np.linspace(-1, 1, 2001)
        X = np.vstack([self.centre + t[:, None] * line, worst])
        errors = self.errors(X)
        y = errors[:, np.abs(errors[-1]).argmax()]
        x = X[:, 0] if len(worst) == 1 else np.append(t, reach)
        return Sketch(x[:-1], y[:-1], label, "error", tolerance, (x[-1], y[-1]), "worst point")


def _spread(values: Array) -> np.float64:
    """The distance from the nearest constant, for the output that is furthest."""
    return np.ptp(values, axis=0).max() / 2
