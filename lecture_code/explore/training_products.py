"""Explorers for the chapter *Training*: long products."""

import math
from functools import cache
from itertools import combinations, product

import numpy as np

from lecture_code.explore import Choice, Slider, View, explorer, plots, style
from lecture_code.explore.axes import Axis, LogAxis
from lecture_code.explore.plots import Floats
from lecture_code.explore.training import TANH, at_steps
from lecture_code.support.optimiser import training_set
from lecture_code.training import Fit, levenberg_marquardt, random_start

# Each network's name and widths, and the colour and size of its dots.
SHAPES = [("shallow", (24,), style.ORANGE, 4.5), ("deep", (12, 12), style.BLUE, 2.5)]
STEPS = np.array([1, 2, 3, 5, 7, *range(10, 101, 5)])


def _product(*x: Floats) -> Floats:
    return np.prod(x, axis=0)


def _fresh_points(n: int) -> Floats:
    return np.random.default_rng(99).uniform(-1, 1, (2000, n))


@cache
def _trained(low: int, n: int, widths: tuple[int, ...], seed: int) -> Floats:
    """The network's values as it is trained, at the fresh points moved to [low, low + 2]ⁿ."""
    data = training_set(_product, widths, None, (low, low + 2), n, seed, points=2000)
    fit = Fit(data.sizes, TANH, data.X, data.y)
    path = levenberg_marquardt(fit, random_start(fit.sizes, data.random))
    fresh = Fit(data.sizes, TANH, _fresh_points(n), np.zeros(1))  # its residuals are the values
    values = np.array([fresh.residuals(theta) for theta in at_steps(path, STEPS)])
    return data.scale * values + data.offset


@explorer(
    caption="One layer of 24 neurons and two layers of 12 learn a product, from two starts each. "
    "They are tested on fresh points, and their RMS errors are divided by that of the best "
    "constant. The second panel shows the better start of each.",
    low=Choice("inputs in", {"[−1, 1]": -1, "[0, 2]": 0}, start=0),
    n=Slider("factors n", [4, 6, 8], start=6),
)
def shallow_or_deep(view: View, low: int, n: int) -> str:
    learning = view.panel(
        "Error, beside a constant's",
        alt="Four curves of error against steps, and a level line at 1 for the constant.",
        x=Axis(0, 104, "steps", [0, 50, 100]),
        y=LogAxis(4e-3, 12, ticks=[1e-2, 1e-1, 1, 10]),
    )
    target = _product(*(_fresh_points(n).T + low + 1))
    reach = float(f"{np.quantile(abs(target), 0.99):.0e}")
    span = (1.2 * low - 0.15) * reach, 1.35 * reach
    ticks = {t * reach: style.number(t * reach) for t in (low, 0, 1)}
    outcome = view.panel(
        "After 100 steps",
        alt="Each network's values against the true product. A good one keeps to the diagonal, "
        "and a failed one makes a cloud.",
        x=Axis(*span, "product", ticks),
        y=Axis(*span, "network", ticks),
        legend={name: colour for name, _, colour, _ in SHAPES},
    )
    readout = "constant 1"
    for name, widths, colour, size in SHAPES:
        values = np.array([_trained(low, n, widths, seed) for seed in range(2)])
        scores = np.sqrt(np.mean((values - target) ** 2, axis=2)) / target.std()
        plots.curves(learning, STEPS, scores, label=name, color=colour, linewidth=1.6)
        best = values[scores[:, -1].argmin(), -1]
        outcome.plot(target[:400], best[:400], "o", color=colour, markersize=size, mew=0)
        readout += f" · {name} {style.number(scores[:, -1].min())}"
    learning.plot([0, 100], [1, 1], label="constant", **style.TARGET)
    outcome.plot(span, span, **style.GUIDE)
    return readout


FACTORS = range(1, 7)
COUNTS = np.array([math.comb(2 * d, d) for d in FACTORS])


@cache
def _products(d: int) -> tuple[Floats, Floats]:
    """The corners of the box with 2d inputs, and a row of values for each product of d of them."""
    X = np.array(list(product([-1.0, 1.0], repeat=2 * d)))
    return X, np.array([X[:, S].prod(axis=1) for S in combinations(range(2 * d), d)])


@cache
def _share(d: int, widths: tuple[int, ...], scale: int, chance: float) -> float:
    """The mean of |g|² over the products of d out of 2d inputs, divided by G²."""
    (X, targets), sizes = _products(d), [2 * d, *widths, 1]
    theta = scale * random_start(sizes, np.random.default_rng(0))
    J = Fit(sizes, TANH, X, targets[0]).jacobian(theta)
    odds = np.where(X > 0, chance, 1 - chance).prod(axis=1)
    signals = targets @ (odds[:, None] * J)
    return (signals**2).sum(axis=1).mean() / (odds @ J**2).sum()


@explorer(
    caption="A random network meets the K products of d out of 2d inputs, for d from 1 to 6. "
    "With fair signs for inputs, the signal's share of the gradient is at most 1/K, a line of "
    "slope −1. With biased signs the products are not orthogonal, and the bound fails.",
    chance=Choice("chance of +1", {"½": 0.5, "0.9": 0.9}),
    widths=Choice("layers", {"one": (8,), "two": (8, 8)}),
    scale=Slider("weights times", [1, 3, 10]),
)
def faint_signal(view: View, chance: float, widths: tuple[int, ...], scale: int) -> str:
    shares = [_share(d, widths, scale, chance) for d in FACTORS]
    ax = view.panel(
        "Mean of |g|², over G²",
        alt="On logarithmic axes the signal falls as the number of targets grows. It is below a "
        "line of slope −1 for fair signs, and ends above it for biased ones.",
        x=LogAxis(1.5, 1300, "targets K", COUNTS),
        y=LogAxis(1e-6, 1, ticks=[1e-6, 1e-4, 1e-2, 1]),
        size=style.WIDE,
    )
    ax.plot(COUNTS, shares, label="measured", zorder=3, **style.MEASURED)
    ax.plot(COUNTS, 1 / COUNTS, label="1/K", **style.BOUND)
    return f"for d = 6: measured {style.number(shares[-1])} · 1/K = {style.number(1 / COUNTS[-1])}"
