"""Explorers for the chapter *Escaping the curse*: a fixed layer, a second layer, and a tree."""

from functools import cache

import numpy as np

from lecture_code import bumps, dimension
from lecture_code.explore import Choice, Function, Slider, View, explorer, figure, plots, style
from lecture_code.explore.axes import HALVES, Axis, LogAxis
from lecture_code.explore.plots import BLANK, Floats, Target

CUBE = dimension.corners(8)
PARITIES = dimension.hadamard(8)[:, np.argsort(CUBE.sum(axis=1), kind="stable")]
WIDTHS = [8, 36, 92, 162, 218]  # as many as there are parities of up to 1, 2, 3, 4 and 5 inputs
GRIDS = [2, 3, 4, 6, 8, 12]


@cache
def _least_errors(layer: str) -> Floats:
    """Row m holds each parity's least mean squared error, with the layer's first m neurons."""
    random = np.random.default_rng(0)
    neurons = np.tanh((2 * CUBE - 1) @ random.normal(size=(8, 255)) + random.normal(size=255))
    columns = PARITIES if layer == "simplest parities" else np.c_[np.ones(256), neurons]
    basis = np.linalg.qr(columns)[0]
    return 1 - np.cumsum((basis.T @ PARITIES) ** 2, axis=0) / 256


@explorer(
    caption="Each bar is the least error that one fixed layer can leave on one of the 256 "
    "parities of eight inputs. Another layer shares the error out differently, but the average "
    "is the same.",
    layer=Choice("layer", ["random tanh", "simplest parities"]),
    m=Slider("width m", WIDTHS, start=92),
)
def parity_errors(view: View, layer: str, m: int) -> str:
    errors = _least_errors(layer)
    height = Axis(-0.04, 1.04, ticks=HALVES)
    middles = {5: "1", 23: "2", 65: "3", 128: "4", 191: "5", 233: "6", 251: "7"}
    alt = "256 bars, which are lower for parities of few inputs than for the rest."
    parities = Axis(0, 256, "inputs in the parity", middles)
    ax = view.panel("Mean squared errors", alt=alt, x=parities, y=height)
    ax.stairs(errors[m], label="each parity", fill=True, color=style.ORANGE)
    ax.axhline(errors[m].mean(), label="average", **style.ERROR)
    alt = "The average error falls from 1 to 0 along the theorem's straight line."
    widths = Axis(-8, 264, "width m", [0, 128, 255])
    ax = view.panel("Their average", alt=alt, x=widths, y=height, grid=True)
    ax.plot(WIDTHS, errors[WIDTHS].mean(axis=1), "o", label="measured", color=style.VERMILION)
    ax.plot([0, 255], [255 / 256, 0], label="theorem", zorder=1.9, **style.BOUND)
    ax.plot(m, errors[m].mean(), **style.HERE)
    return f"average {abs(errors[m].mean()):.2f} · worst {abs(errors[m].max()):.2f}"


@figure(
    caption="Tables with a row for each x and a column for each y, for n = 5. Any two rows of H "
    "agree in exactly half of their places. The neuron, with u·x rounded to one of four values, "
    "has only four different rows."
)
def two_tables(view: View) -> None:
    x = dimension.corners(5)
    columns, rows = Axis(0, 1, "y", []), Axis(0, 1, "x", [])
    ax = view.panel("The target H", alt="An intricate pattern in two colours.", x=columns, y=rows)
    plots.heatmap(ax, dimension.hadamard(5)[::-1], -1.4, 1.4)
    rounded = np.floor(x @ [1.9, 0.9, 0.6, 0.3, 0.2]) + 0.5
    neuron = np.tanh(rounded[:, None] + x @ [-1.6, -1, 0.6, -0.5, -0.3] - 0.6)
    ax = view.panel("One rounded neuron", alt="Four kinds of stripe.", x=columns, y=rows)
    plots.heatmap(ax, neuron[::-1], -1.4, 1.4)


@explorer(
    caption="Neurons for H. Two layers compute it exactly. One layer, with weights up to B, needs "
    "at least the number shown for an RMS error of ½. Larger weights only put off the crossing.",
    B=Slider("largest weight B", [4, 100, 10_000, 500_000], start=4),
)
def one_layer_or_two(view: View, B: float) -> str:
    n = np.arange(1, 81)
    square = 2.0 * n * B**2  # solve 2nB²m² + m = 7·2ⁿ/16
    least = np.ceil((np.sqrt(1 + 7 / 4 * square * 2.0**n) - 1) / (2 * square)).clip(1)
    ax = view.panel(
        "Neurons for H",
        alt="The count for two layers grows slowly. The bound for one layer starts below it, "
        "crosses it, and grows exponentially.",
        x=Axis(0, 80, "n"),
        y=LogAxis(0.6, 1e11),
        size=style.WIDE,
    )
    ax.plot(n, 2 * n, label="two layers", **style.NETWORK)
    ax.plot(n, least, label="one, at least", **style.BOUND)
    crossing = n[least <= 2 * n].max() + 1
    ax.plot(crossing, least[crossing - 1], **style.HERE)
    return (
        f"one layer must be the larger from n = {crossing} on: "
        f"at least {least[crossing - 1]:.0f} against {2 * crossing}"
    )


def _climb(part: Target, values: Floats) -> Floats:
    while values.shape[1] > 1:
        values = part(values[:, ::2], values[:, 1::2])
    return values


@cache
def _scaled(f: Target) -> Target:
    size = max(1, abs(f(*plots.square(1, 97))).max())
    return lambda u, v: np.clip(f(u, v) / size, -1, 1)


@cache
def _tree_error(h: Target, n: int, q: int) -> tuple[int, float]:
    """The neurons and the sampled error of a tree of hats, run one level at a time."""
    net = bumps.interpolant(lambda u, v: h(2 * u - 1, 2 * v - 1), q, n=2)
    X = np.random.default_rng(0).uniform(-1, 1, (300, n))
    values = _climb(lambda u, v: net(*np.clip([(u + 1) / 2, (v + 1) / 2], 0, 1)), X)
    return (n - 1) * net.neurons, max(abs(values - _climb(h, X)).max(), 1e-12)


@explorer(
    caption="Every part of the tree is the function in the first panel, scaled down if it leaves "
    "[−1, 1], and is built from hats. The error is the largest at 300 random points. The lines "
    "have the slopes that are promised for the tree, −½, and for one grid in n dimensions, −1/n.",
    main_panel=1,
    f=Function(
        "part",
        {
            "creased": lambda u, v: abs(u + v) / 2,
            "smooth": lambda u, v: np.sin(u + np.sin(v)),
        },
        n=2,
    ),
    n=Slider("inputs n", [4, 8, 16], start=16),
)
def tree_of_parts(view: View, f: Target, n: int) -> str:
    h = _scaled(f)
    ax = view.panel("One part", alt="A surface over the square of two inputs.", **BLANK)
    plots.surface(ax, h(*plots.square()), 1)
    neurons, errors = np.array([_tree_error(h, n, q) for q in GRIDS]).T
    ax = view.panel(
        f"The error with {n} inputs",
        alt="On logarithmic axes the error falls at least as steeply as the tree's line, and far "
        "more steeply than the grid's.",
        x=LogAxis(150, 40_000, "neurons"),
        y=LogAxis(errors.min() / 3, errors.max() * 3),
    )
    ax.plot(neurons, errors, label="measured", **style.MEASURED)
    for name, slope, line in [("tree", -1 / 2, style.BOUND), ("grid", -1 / n, style.GUIDE)]:
        ax.plot(neurons, errors[0] * (neurons / neurons[0]) ** slope, label=name, **line)
    size = style.number(errors[-1]) if errors[-1] > 1e-12 else "at the level of rounding"
    return f"{n - 1} parts · with {style.number(neurons[-1])} neurons, measured error {size}"
