"""`lc.fewest` against `approximate`, and against training at one width after another.

The search was not tuned on any of these functions: replace them if they ever guide a change to it.
Times are processor time, on one thread.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy import cos, exp, log, sin, sqrt
from threadpoolctl import threadpool_limits

import lecture_code as lc

from .library import by_levenberg_marquardt, by_pytorch
from .ratios import Ratio

WIDTHS = (3, 4, 6, 8, 12, 16, 24, 32)  # of a sweep
SEEDS = range(2)

# Each on [−1, 1] or its square, with its tolerance.
CASES: dict[str, tuple[Callable[..., Any], float]] = {
    "cosh 2.5x": (lambda x: np.cosh(2.5 * x), 1e-5),
    "1/(1.2 − x)": (lambda x: 1 / (1.2 - x), 1e-3),
    "x⁶ − x³ + x": (lambda x: x**6 - x**3 + x, 1e-3),
    "x arctan 15x": (lambda x: x * np.arctan(15 * x), 1e-3),
    "cos(exp 2x)": (lambda x: cos(exp(2 * x)), 1e-4),
    "√abs(x − 0.3)": (lambda x: sqrt(abs(x - 0.3)), 3e-2),
    "arcsin x": (lambda x: np.arcsin(x), 1e-2),
    "abs(sin(2x + 1))": (lambda x: abs(sin(2 * x + 1)), 1e-2),
    "(1 + x)^0.7": (lambda x: (1 + x) ** 0.7, 1e-3),
    "min(exp x, 1 − x²)": (lambda x: np.minimum(exp(x), 1 - x**2), 1e-2),
    "1/cosh(30x + 6)": (lambda x: 1 / np.cosh(30 * x + 6), 1e-3),
    "x + exp(−300(x − 0.6)²)": (lambda x: x + exp(-300 * (x - 0.6) ** 2), 1e-2),
    "log(0.01 + x²)": (lambda x: log(0.01 + x**2), 1e-3),
    "exp(−x) sin 8x": (lambda x: exp(-x) * sin(8 * x), 1e-3),
    "cos 12x²": (lambda x: cos(12 * x**2), 1e-2),
    "sin 4x + sin(13x)/3": (lambda x: sin(4 * x) + sin(13 * x) / 3, 1e-2),
    "cos 2xy": (lambda x, y: cos(2 * x * y), 1e-2),
    "y exp x": (lambda x, y: y * exp(x), 1e-3),
    "1/(2 + x² + y)": (lambda x, y: 1 / (2 + x**2 + y), 1e-3),
    "sin 2x cos 3y": (lambda x, y: sin(2 * x) * cos(3 * y), 1e-2),
    "log(0.2 + x² + y²)": (lambda x, y: log(0.2 + x**2 + y**2), 1e-2),
    "abs(y − x²)": (lambda x, y: abs(y - x**2), 1e-1),
}


class Outcome(NamedTuple):
    neurons: float  # infinite if eps was never reached
    seconds: float

    def __str__(self) -> str:
        return f"{self.neurons:g} in {self.seconds:.2g} s".replace("inf in", "none in")


def timed(search: Callable[[], float]) -> Outcome:
    start = time.process_time()
    return Outcome(search(), time.process_time() - start)


def sweep(train: Callable[..., lc.Network], f: Callable, n: int, eps: float) -> float:
    """The first width at which a seed's sampled error is below eps."""
    reached = (m for m in WIDTHS for seed in SEEDS if train(n, m, f, seed).error(f) < eps)
    return next(reached, np.inf)


def compare(f: Callable, eps: float) -> list[Outcome]:
    """`fewest`, `approximate`, and the two sweeps."""
    n = f.__code__.co_argcount
    return [
        timed(lambda: lc.fewest(f, eps=eps, R=1).neurons),
        timed(lambda: lc.approximate(f, eps=eps, R=1).neurons),
        timed(partial(sweep, by_levenberg_marquardt, f, n, eps)),
        timed(partial(sweep, partial(by_pytorch, points=256 * n, steps=(500, 1000)), f, n, eps)),
    ]


def measure() -> Iterator[Ratio]:
    torch.set_num_threads(1)
    by_pytorch(1, 1, sin, 0, steps=(1, 1))  # its first call loads much
    rows = {}
    with threadpool_limits(1):
        for name, (f, eps) in CASES.items():
            rows[name] = compare(f, eps)
            print(f"| {name} | {eps:g} |", *(f"{x} |" for x in rows[name]), file=sys.stderr)
    neurons, seconds = np.transpose(list(rows.values()))
    ours, fitted, trained, pytorch = neurons
    yield Ratio("neurons, over those of `approximate`", geometric_mean(ours / fitted), at_most=0.25)
    best = np.minimum(trained, pytorch)
    detail = f"fewer on {sum(ours < best)} of {len(ours)}, as many on {sum(ours == best)}"
    yield Ratio(
        "neurons, over the better sweep's: the worst case", max(ours / best), None, 1, detail
    )
    for name, theirs, target in [
        ("both sweeps", seconds[2] + seconds[3], 10),
        ("PyTorch's sweep", seconds[3], 10),
        ("the sweep of `lc.train`", seconds[2], None),
    ]:
        detail = f"{seconds[0].sum():.0f} s against {theirs.sum():.0f} s in all"
        ratio = geometric_mean(theirs / seconds[0])
        yield Ratio(f"times quicker than {name}", ratio, target, detail=detail)
    inputs = np.array([f.__code__.co_argcount for f, _ in CASES.values()])
    for n, limit in [(1, 5), (2, 30)]:
        yield Ratio(
            f"longest search in {n} input(s), s", seconds[0][inputs == n].max(), None, limit
        )
