"""What training needs beside the chain rule: its data, σ′, and when to stop."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count, islice, pairwise
from typing import Any

import numpy as np

from ..arguments.boxes import Box
from ..arguments.values import generator, whole
from ..formulas.formulas import box_of
from ..formulas.sampling import Floats, Sampled, into_box, on_points
from ..progress import progress
from .layers import Layer, onto_box

MAX_WEIGHTS = 100_000
MAX_VALUES = 20_000_000  # points times neurons and inputs
MAX_WEIGHTS_FOR_JACOBIAN = 300  # a step of Levenberg–Marquardt costs points × weights²


@dataclass
class TrainingSet:
    """Values y = (f − offset) / scale, which fill [−1, 1], at points X of [−1, 1]ⁿ."""

    f: Sampled
    box: Box  # for which [−1, 1]ⁿ stands
    X: Floats
    random: np.random.Generator
    sizes: Sequence[int] = ()  # of the network, if they are fixed

    def __post_init__(self) -> None:
        y = self.f(into_box(self.X, self.box))
        self.offset = y.max(axis=0) / 2 + y.min(axis=0) / 2
        self.scale = float(abs(y - self.offset).max() or 1)
        self.y = (y - self.offset) / self.scale

    def values(self, X: Floats) -> Floats:
        return (self.f(into_box(X, self.box)) - self.offset) / self.scale

    def unscaled(self, layers: list[Layer]) -> list[Layer]:
        """The layers for f on its own box, from those for these values."""
        *hidden, (W, b) = onto_box(*layers[0], self.box), *layers[1:]
        return [*hidden, (self.scale * W, self.scale * b + self.offset)]


def training_set(
    f: Any, widths: Any, R: float | None, box: Any, n: int | None, seed: int, points: int | None
) -> TrainingSet:
    """The data that `train`'s arguments describe."""
    box = box_of(f, R, box, n)
    if not isinstance(widths, Iterable):
        raise ValueError(f"widths must be a list, such as [4] or [8, 8], not {widths!r}")
    sizes = [len(box), *(whole("each of widths", m) for m in widths), 1]
    weights = sum(m * (n + 1) for n, m in pairwise(sizes))
    if weights > MAX_WEIGHTS:
        raise ValueError(f"these widths take {weights:,} weights, and the limit is {MAX_WEIGHTS:,}")
    usual, most = max(200, 50 * len(box) ** 2, 4 * weights), MAX_VALUES // sum(sizes)
    points = min(usual, 10_000, most) if points is None else whole("points", points, 1, most)

    random = generator(seed)
    # Each input takes the Chebyshev points in an order of its own: errors gather at the edges.
    X = np.column_stack([random.permutation(np.cos(np.linspace(0, np.pi, points))) for _ in box])
    return TrainingSet(on_points(f, len(box), finite=True), box, X, random, sizes)


def optimised(optimiser: Callable, fit: Any, theta: Floats, steps: int | None) -> Floats:
    """The θ at which `optimiser` ends; or SciPy's L-BFGS, if there are too many weights for it."""
    small = len(theta) <= MAX_WEIGHTS_FOR_JACOBIAN
    steps = whole("steps", steps) if steps is not None else 160_000 // len(theta) if small else 3000
    # A trial step may overflow, and is then not taken.
    with np.errstate(all="ignore"), progress("train") as show:
        if small:
            for step, reached in enumerate(islice(optimiser(fit, theta), steps), 1):
                theta = reached
                show(f"step {step:,} of {steps:,}")
            return theta
        from scipy.optimize import minimize

        trials = count(1)
        return minimize(
            fit.loss,
            theta,
            jac=fit.gradient,
            method="L-BFGS-B",
            callback=lambda _: show(f"step {next(trials):,} of {steps:,}"),
            options={"maxiter": steps, "maxfun": steps, "maxcor": 30, "ftol": 0, "gtol": 0},
        ).x


def slope(sigma: Any, z: Floats) -> Floats:
    """σ′(z): exactly for tanh and ReLU, and by a difference quotient for any other σ."""
    if sigma.built_in and sigma.name in ("tanh", "relu"):
        return np.heaviside(z, 0) if sigma.is_relu else 1 - np.tanh(z) ** 2
    return (sigma(z + 1e-5) - sigma(z - 1e-5)) / 2e-5
