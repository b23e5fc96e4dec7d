"""Explorers for the chapter *Training*."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import combinations, islice

import numpy as np

from lecture_code import activation, dimension, fewest, stone_weierstrass
from lecture_code.explore import Choice, Function, Slider, View, explorer, figure, plots, style
from lecture_code.explore.axes import BOX, Axis, LogAxis, around, in_full
from lecture_code.explore.plots import Floats, Target
from lecture_code.multiplication import four_neurons
from lecture_code.training import Fit, gradient_descent, levenberg_marquardt, random_start
from lecture_engine.fitting.optimiser import training_set

TANH = activation("tanh")
BASE_POINT, INFLECTION = np.arctanh(np.sqrt([2 / 3, 1 / 3]))  # where σ₄ = 0, and where σ₃ = 0
SEEDS = range(6)
STEPS = [1, 10, 30, 100, 300, 1000, 3000]
KEPT = np.union1d(np.geomspace(1, STEPS[-1], 70).astype(int), STEPS)  # the steps that are drawn
GRID = np.reshape(plots.square(1, 41), (2, -1)).T


def _at_steps(path: Iterator[Floats], steps: np.ndarray) -> Floats:
    """θ after each of these numbers of steps. An optimiser that has stopped stays where it is."""
    thetas = np.array(list(islice(path, steps[-1])))
    return thetas[np.minimum(steps, len(thetas)) - 1]


@cache
def _run(seed: int) -> tuple[Floats, Floats, Floats]:
    """The run of `lc.train` on uv: the hidden neurons, the largest output weight and the error."""
    data = training_set(np.multiply, [4], R=1, box=None, n=2, seed=seed, points=None)
    fit = Fit(data.sizes, TANH, data.X, data.y)
    thetas = _at_steps(levenberg_marquardt(fit, random_start(fit.sizes, data.random)), KEPT)
    test = Fit(fit.sizes, TANH, GRID, (GRID.prod(axis=1) - data.offset) / data.scale)
    errors = np.array([abs(test.residuals(theta)).max() for theta in thetas])
    neurons = thetas[:, :12].reshape(-1, 4, 3)
    neurons = neurons * np.sign(neurons[..., 2:])  # tanh is odd, so every bias can be positive
    return neurons, data.scale * abs(thetas[:, 12:16]).max(axis=1), data.scale * errors


def _is_gate(neurons: Floats) -> bool:
    """Whether there is a neuron on each half of each diagonal, at the base point."""
    angles = np.sort(np.degrees(np.arctan2(neurons[:, 1], neurons[:, 0])))
    on_diagonals = np.allclose(angles, [-135, -45, 45, 135], atol=5)
    return on_diagonals and np.allclose(neurons[:, 2], BASE_POINT, atol=0.03)


@explorer(
    caption="Four tanh neurons learn uv from a random start. Each has a colour, and is written "
    "with a positive bias. Some starts end as the gate: one neuron along each half of each "
    "diagonal, and every bias near 1.146.",
    seed=Choice("seed", SEEDS, start=1),
    steps=Slider("steps", STEPS, start=3000),
)
def training_run(view: View, seed: int, steps: int) -> str:
    (neurons, largest, errors), now = _run(seed), np.searchsorted(KEPT, steps)
    alt = "Four spokes from the origin, against the two diagonals of the plane."
    u, v = (Axis(-1.1, 1.1, f"weight of {name}", []) for name in "uv")
    ax = view.panel("The hidden weights, rescaled", alt=alt, x=u, y=v, aspect="equal")
    ax.plot([-1, 1, np.nan, -1, 1], [-1, 1, np.nan, 1, -1], **style.GUIDE)
    weights = neurons[now, :, :2]
    for (a, b), colour in zip(weights / np.hypot(*weights.T).max(), style.SERIES, strict=False):
        ax.plot([0, a], [0, b], color=colour, linewidth=2.4, marker="o", markevery=[1])

    ax = view.panel(
        "The four biases",
        alt="Four curves wander as the steps go by. At least two then settle at a marked level.",
        x=LogAxis(1, 4000, "steps", [1, 10, 1e2, 1e3]),
        y=Axis(0, 3.1, ticks={0: "0", INFLECTION: "0.658", BASE_POINT: "1.146", 2: "2", 3: "3"}),
        grid=True,
    )
    for biases, colour in zip(neurons[: now + 1, :, 2].T, style.SERIES, strict=False):
        ax.plot(KEPT[: now + 1], biases, color=colour, marker="o", markevery=[now], markersize=5)
    if _is_gate(neurons[now]):
        view.success("This is the gate.")
    return (
        f"measured error {style.number(errors[now], 1)} · "
        f"largest output weight {style.number(largest[now])}"
    )


@figure(
    caption="Six runs of training, beside the gate at two base points. To be more accurate, "
    "every run needs larger weights. Those that found the gate fall with slope −2, and the "
    "others only with a slope near −1."
)
def error_against_weight(view: View) -> None:
    ax = view.panel(
        alt="On logarithmic axes, the error of each run falls along a line as its largest output "
        "weight grows. The lines are parallel to that of one gate or of the other.",
        x=LogAxis(2, 4000, "largest output weight", [10, 1e2, 1e3]),
        y=LogAxis(1e-7, 1, "measured error", [1e-6, 1e-4, 1e-2, 1]),
    )
    neurons, largest, errors = map(np.array, zip(*map(_run, SEEDS), strict=True))
    found = np.array([_is_gate(run[-1]) for run in neurons])
    for name, i, colour in [("found gate", found, style.BLUE), ("did not", ~found, style.ORANGE)]:
        plots.curves(ax, largest[i], errors[i], label=name, color=colour, linewidth=1.6)
    sizes = np.geomspace(2, 4000, 20)
    for name, x0, line in [("gate at 1", 1.0, style.TARGET), ("at 1.146", BASE_POINT, style.BOUND)]:
        lams = (4 * abs(TANH.derivative(2, x0)) * sizes) ** -0.5
        gaps = [four_neurons(lam, x0, TANH)(*GRID.T) - GRID.prod(axis=1) for lam in lams]
        ax.plot(sizes, np.abs(gaps).max(axis=1), label=name, **line)


LINE = np.linspace(-1, 1, 101)
OPTIMISERS = {"descent": style.ORANGE, "Levenberg–M.": style.BLUE}


@cache
def _optimised(f: Target) -> tuple[Floats, list[Floats]]:
    """f, scaled to size 1, and the residuals along the path of each optimiser."""
    fit = Fit([1, 4, 1], TANH, LINE[:, None], f(LINE) / (abs(f(LINE)).max() or 1))
    start = random_start(fit.sizes, np.random.default_rng(0))
    paths = gradient_descent(fit, start, eta=0.1), levenberg_marquardt(fit, start)
    return fit.y, [np.array([fit.residuals(t) for t in _at_steps(path, KEPT)]) for path in paths]


@explorer(
    caption="Two optimisers fit four tanh neurons to the same 101 points, from the same start. "
    "Gradient descent, with η = 0.1, finds the rough shape and then crawls.",
    f=Function("target", {"x²": np.square, "sin 4x": lambda x: np.sin(4 * x), "|x|": np.abs}),
    steps=Slider("steps", [1, 10, 100, 1000, 3000], start=1000),
)
def two_optimisers(view: View, f: Target, steps: int) -> str:
    (target, residuals), now = _optimised(f), np.searchsorted(KEPT, steps)
    errors = np.sqrt(np.mean(np.square(residuals), axis=2))
    alt = "A dashed target, scaled to size 1, and the two networks that are chasing it."
    height = around([target, *(target + r[now] for r in residuals)])
    graphs = view.panel("The two networks", alt=alt, x=BOX, y=height)
    rates = view.panel(
        "Their RMS errors",
        alt="On logarithmic axes, the error of Levenberg–Marquardt falls far below the other.",
        x=LogAxis(0.8, 4000, "steps", [1, 10, 1e2, 1e3]),
        y=LogAxis(3e-9, 3, ticks=[1e-8, 1e-6, 1e-4, 1e-2, 1]),
    )
    for (name, colour), r, error in zip(OPTIMISERS.items(), residuals, errors, strict=True):
        graphs.plot(LINE, target + r[now], label=name, **style.tinted(style.NETWORK, colour))
        rates.plot(KEPT, error, label=name, **style.tinted(style.NETWORK, colour))
    graphs.plot(LINE, target, **style.TARGET)
    rates.plot([steps, steps], errors[:, now], **style.HERE)
    slow, fast = (style.number(error, 1) for error in errors[:, now])
    return f"RMS error: gradient descent {slow} · Levenberg–Marquardt {fast}"


TOLERANCES = {"10⁻¹": 1e-1, "10⁻²": 1e-2, "10⁻³": 1e-3, "10⁻⁴": 1e-4}
GOALS: dict[str, Target] = {"uv": np.multiply, "sin 3x": lambda x: np.sin(3 * x), "|x|": np.abs}
COUNT_LINES: dict[str, style.Line] = {
    "promised": style.BOUND | {"marker": "s", "markersize": 13, "fillstyle": "none"},
    "depth 1": style.POLYNOMIAL | {"marker": "o", "markersize": 9},
    "depth 2": style.NETWORK | {"marker": "o", "markersize": 4, "linewidth": 1.2},
    "needed": dict(style.TOLERANCE, marker="_", markersize=24, markeredgewidth=2, zorder=1.9),
}


@cache
def _counts(f: Target, eps: float) -> list[int]:
    """The neurons that a theorem promises, that the search finds, and that a theorem requires."""
    found = [fewest(f, eps=eps, R=1, depth=k).neurons for k in (1, 2)]
    if f is np.multiply:
        return [3, *found, 3]
    if f is np.abs:  # Jackson's degree q, with π/(q + 2) < ε, takes q neurons
        return [math.floor(math.pi / eps) - 1, *found]
    return [stone_weierstrass(f, eps=eps, R=1).neurons, *found]


@explorer(
    caption="The tanh neurons that a theorem promises within ε, and those that the search finds "
    "with one hidden layer and with up to two. For uv a theorem also says how many are needed.",
    printed={"f": "|x|", "eps": "10⁻⁴"},
    f=Choice("target", GOALS),
    eps=Slider("tolerance ε", TOLERANCES, start=1e-3),
)
def fewest_neurons(view: View, f: Target, eps: float) -> str:
    x = LogAxis(0.2, 5e-5, "ε", list(TOLERANCES.values()))
    alt = "The counts are level for uv. For |x| they climb, more slowly with two layers."
    close = view.panel("Neurons found", alt=alt, x=x, y=Axis(0, 18), grid=True)
    alt = "On a logarithmic scale, the promise for |x| is far above what is found."
    y = LogAxis(1, 1e5, ticks=in_full(1, 10, 100, 1000, 10_000))
    far = view.panel("Beside the theorems", alt=alt, x=x, y=y)
    so_far = [stop for stop in TOLERANCES.values() if stop >= eps]
    rows = dict(zip(COUNT_LINES, np.transpose([_counts(f, stop) for stop in so_far]), strict=False))
    for name, row in rows.items():
        found = name.startswith("depth")
        if found:
            close.plot(so_far, row, label=name, **COUNT_LINES[name])
        far.plot(so_far, row, label=None if found else name, **COUNT_LINES[name])
    return " · ".join(f"{name}: {row[-1]:,}" for name, row in rows.items())


# Each network's name and widths, and the colour and size of its dots.
SHAPES = [("shallow", (24,), style.ORANGE, 4.5), ("deep", (12, 12), style.BLUE, 2.5)]
RACE_STEPS = np.array([1, 2, 3, 5, 7, *range(10, 101, 5)])


@cache
def _trained(low: int, n: int, widths: tuple[int, ...], seed: int) -> tuple[Floats, Floats]:
    """The product at fresh points of [low, low + 2]ⁿ, and the network's values as it is trained."""
    X = np.random.default_rng(0).uniform(-1, 1, (4000, n))
    y = (X + low + 1).prod(axis=1)
    scale, sizes = 3 * y.std(), [n, *widths, 1]
    start = random_start(sizes, np.random.default_rng(seed))
    path = levenberg_marquardt(Fit(sizes, TANH, X[:2000], y[:2000] / scale), start)
    fresh = Fit(sizes, TANH, X[2000:], np.zeros(1))  # its residuals are the values
    return y[2000:], scale * np.array([fresh.residuals(t) for t in _at_steps(path, RACE_STEPS)])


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
        y=LogAxis(5e-4, 12, ticks=[1e-3, 1e-2, 1e-1, 1, 10]),
    )
    target = _trained(low, n, SHAPES[0][1], 0)[0]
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
        values = np.array([_trained(low, n, widths, seed)[1] for seed in range(2)])
        scores = np.sqrt(np.mean((values - target) ** 2, axis=2)) / target.std()
        plots.curves(learning, RACE_STEPS, scores, label=name, color=colour, linewidth=1.6)
        best = values[scores[:, -1].argmin(), -1]
        outcome.plot(target[:400], best[:400], "o", color=colour, markersize=size, mew=0)
        readout += f" · {name} {style.number(scores[:, -1].min())}"
    learning.plot([0, 100], [1, 1], label="constant", **style.TARGET)
    outcome.plot(span, span, **style.GUIDE)
    return readout


COUNTS = np.array([math.comb(2 * d, d) for d in range(1, 7)])


@cache
def _products(d: int) -> tuple[Floats, Floats]:
    """The corners of the box with 2d inputs, and a row of values for each product of d of them."""
    X = 2.0 * dimension.corners(2 * d) - 1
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
    shares = {K: _share(d, widths, scale, chance) for d, K in enumerate(COUNTS, start=1)}
    alt = (
        "On logarithmic axes the signal falls as the number of targets grows. It is below a "
        "line of slope −1 for fair signs, and ends above it for biased ones."
    )
    title, y = "Mean of |g|², over G²", LogAxis(1e-6, 1)
    ax = plots.rate_panel(view, title, alt, "targets K", shares, y=y, size=style.WIDE)
    ax.plot(COUNTS, 1 / COUNTS, label="1/K", **style.BOUND)
    K = COUNTS[-1]
    return f"for d = 6: measured {style.number(shares[K])} · 1/K = {style.number(1 / K)}"
