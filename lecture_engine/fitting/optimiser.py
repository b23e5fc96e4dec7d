"""What `train` needs beside the chain rule: its data, σ′, and when to stop."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count, islice, pairwise
from typing import Any

import numpy as np

from ..arguments.values import whole
from ..formulas.functions import box_of
from ..formulas.sampling import Floats, on_points
from ..progress import progress
from .examples import Table

MAX_WEIGHTS = 100_000
MAX_VALUES = 20_000_000  # points times neurons and inputs
MAX_WEIGHTS_FOR_JACOBIAN = 300  # a step of Levenberg–Marquardt costs points × weights²


@dataclass
class TrainingSet(Table):
    sizes: list[int]  # of the network: its inputs, each hidden layer, and its output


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
    if points is None:
        points = min(max(200, 50 * len(box) ** 2, 4 * weights), 10_000, MAX_VALUES // sum(sizes))
    if whole("points", points) > MAX_VALUES // sum(sizes):
        raise ValueError(f"at these widths the limit is {MAX_VALUES // sum(sizes):,} points")

    random = np.random.default_rng(whole("seed", seed, 0))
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
            path = optimiser(fit, theta)
            for step, reached in enumerate(islice(path, steps), 1):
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
