"""Explorers for the chapter *Training*: four neurons, and where an optimiser takes them."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np

from lecture_code import training
from lecture_code.activations import activation
from lecture_code.explore import Choice, Function, Slider, View, explorer, figure, plots, style
from lecture_code.explore.axes import BOX, Axis, LogAxis
from lecture_code.explore.plots import Floats, Target
from lecture_code.multiplication import four_neurons
from lecture_code.support.optimiser import training_set

TANH = activation("tanh")
BASE_POINT, INFLECTION = np.arctanh(np.sqrt([2 / 3, 1 / 3]))  # where σ₄ = 0, and where σ₃ = 0
SEEDS = range(6)
STEPS = [1, 10, 30, 100, 300, 1000, 3000, 10_000]
KEPT = np.union1d(np.geomspace(1, STEPS[-1], 70).astype(int), STEPS)  # the steps that are drawn
GRID = np.reshape(plots.square(1, 41), (2, -1)).T
ON_GRID = training.Fit([2, 4, 1], TANH, GRID, GRID.prod(axis=1))


def at_steps(path: Iterator[Floats], steps: np.ndarray) -> Floats:
    """θ after each of these numbers of steps. An optimiser that has stopped stays where it is."""
    thetas = np.array(list(islice(path, steps[-1])))
    return thetas[np.minimum(steps, len(thetas)) - 1]


@cache
def _run(seed: int) -> tuple[Floats, Floats, Floats]:
    """One run on uv: the hidden neurons, the largest output weight and the error."""
    data = training_set(np.multiply, [4], R=1, box=None, n=2, seed=seed, points=None)
    fit = training.Fit(data.sizes, TANH, data.X, data.X.prod(axis=1))
    start = training.random_start(fit.sizes, data.random)
    thetas = at_steps(training.levenberg_marquardt(fit, start), KEPT)
    neurons = thetas[:, :12].reshape(-1, 4, 3)
    neurons = neurons * np.sign(neurons[..., 2:])  # tanh is odd, so every bias can be positive
    largest = np.array([abs(training.layers_of(theta, fit.sizes)[1][0]).max() for theta in thetas])
    return neurons, largest, np.array([abs(ON_GRID.residuals(theta)).max() for theta in thetas])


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
    steps=Slider("steps", STEPS, start=10_000),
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
        alt="Four curves wander as the steps go by, and then settle at or near marked levels.",
        x=LogAxis(1, 14_000, "steps", [1, 1e2, 1e4]),
        y=Axis(0, 2.2, ticks={0: "0", INFLECTION: "0.658", BASE_POINT: "1.146", 2: "2"}),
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
        x=LogAxis(2, 3000, "largest output weight", [10, 1e2, 1e3]),
        y=LogAxis(1e-7, 1, "measured error", [1e-6, 1e-4, 1e-2, 1]),
    )
    neurons, largest, errors = map(np.array, zip(*map(_run, SEEDS), strict=True))
    found = np.array([_is_gate(run[-1]) for run in neurons])
    for name, i, colour in [("found gate", found, style.BLUE), ("did not", ~found, style.ORANGE)]:
        plots.curves(ax, largest[i], errors[i], label=name, color=colour, linewidth=1.6)
    sizes = np.geomspace(2, 3000, 20)
    for name, x0, line in [("gate at 1", 1.0, style.TARGET), ("at 1.146", BASE_POINT, style.BOUND)]:
        lams = (4 * abs(TANH.derivative(2, x0)) * sizes) ** -0.5
        gaps = [four_neurons(lam, x0, TANH)(*GRID.T) - ON_GRID.y for lam in lams]
        ax.plot(sizes, np.abs(gaps).max(axis=1), label=name, **line)


LINE = np.linspace(-1, 1, 101)
SHORT = KEPT[KEPT <= 3000]
OPTIMISERS = {"descent": style.ORANGE, "Levenberg–M.": style.BLUE}


@cache
def _both(f: Target) -> tuple[Floats, list[Floats]]:
    """f, scaled to size 1, and the residuals along the path of each optimiser."""
    fit = training.Fit([1, 4, 1], TANH, LINE[:, None], f(LINE) / (abs(f(LINE)).max() or 1))
    start = training.random_start(fit.sizes, np.random.default_rng(0))
    paths = training.gradient_descent(fit, start, eta=0.1), training.levenberg_marquardt(fit, start)
    return fit.y, [np.array([fit.residuals(t) for t in at_steps(path, SHORT)]) for path in paths]


@explorer(
    caption="Two optimisers fit four tanh neurons to the same 101 points, from the same start. "
    "Gradient descent, with η = 0.1, finds the rough shape and then crawls.",
    f=Function("target", {"x²": np.square, "sin 4x": lambda x: np.sin(4 * x), "|x|": np.abs}),
    steps=Slider("steps", [1, 10, 100, 1000, 3000], start=1000),
)
def two_optimisers(view: View, f: Target, steps: int) -> str:
    (target, residuals), now = _both(f), np.searchsorted(SHORT, steps)
    errors = np.sqrt(np.mean(np.square(residuals), axis=2))
    alt = "A dashed target, scaled to size 1, and the two networks that are chasing it."
    height = Axis(target.min() - 0.3, target.max() + 0.3)
    graphs = view.panel("The two networks", alt=alt, x=BOX, y=height)
    rates = view.panel(
        "Their RMS errors",
        alt="On logarithmic axes, the error of Levenberg–Marquardt falls far below the other.",
        x=LogAxis(0.8, 4000, "steps", [1, 10, 1e2, 1e3]),
        y=LogAxis(3e-9, 3, ticks=[1e-8, 1e-6, 1e-4, 1e-2, 1]),
    )
    for (name, colour), r, error in zip(OPTIMISERS.items(), residuals, errors, strict=True):
        graphs.plot(LINE, target + r[now], label=name, **style.tinted(style.NETWORK, colour))
        rates.plot(SHORT, error, label=name, **style.tinted(style.NETWORK, colour))
    graphs.plot(LINE, target, **style.TARGET)
    rates.plot([steps, steps], errors[:, now], **style.HERE)
    slow, fast = (style.number(error, 1) for error in errors[:, now])
    return f"RMS error: gradient descent {slow} · Levenberg–Marquardt {fast}"
