"""Explorers for the chapter *Escaping the curse*."""

from functools import cache

import numpy as np

from lecture_code import Network, bumps, dimension
from lecture_code.explore import Choice, Function, Slider, View, explorer, figure, plots, style
from lecture_code.explore.axes import HALVES, Axis, LogAxis, around
from lecture_code.explore.plots import BLANK, Floats, Target

RHO, STEEPNESS = 3, 1000  # the defaults of `bell_steps`
DRAWS = {1: 12, 30: 4, 1000: 1}  # with few inputs, one draw's error is mostly luck
WIDTHS = [16, 64, 256, 1024, 4096]
SAMPLES = [4, 16, 64, 256]
LINE = np.linspace(0, 1, 481)


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))


@cache
def _bell(n: int, neurons: str) -> tuple[Floats, dict[int, Floats]]:
    """The lengths of the test points, and for each width a row of values for each draw."""
    X = dimension.scatter(n, 400, RHO)
    build = dimension.bell_waves if neurons == "sine" else dimension.bell_steps
    return np.linalg.norm(X, axis=1), {
        m: np.array([build(n, m, seed=seed).forward(X) for seed in range(DRAWS[n])]) for m in WIDTHS
    }


@explorer(
    caption="Each dot is a test point in n dimensions, placed by its length and by the network's "
    "value there. With sine neurons the error hardly depends on n, and with tanh neurons it does. "
    "For the smaller n, the error is taken over several draws of the network.",
    neurons=Choice("neurons", ["sine", "tanh"]),
    n=Slider("inputs n", list(DRAWS), start=1000),
    m=Slider("width m", WIDTHS, start=256),
)
def random_bell(view: View, neurons: str, n: int, m: int) -> str:
    lengths, values = _bell(n, neurons)
    target, radii = np.exp(-(lengths**2) / 2), RHO * LINE
    shown = values[m][0]
    title, bell = f"The bell with {style.count(n, 'input')}", np.exp(-(radii**2) / 2)
    alt = "Dots scatter about a curve that falls from 1 to 0, closer as the width grows."
    height = Axis(min(-0.25, shown.min() - 0.1), max(1.25, shown.max() + 0.1))
    ax = plots.target_panel(view, title, alt, radii, bell, x=Axis(0, RHO, "length |x|"), y=height)
    ax.plot(lengths, shown, ".", label="network", color=style.BLUE, markersize=4)

    errors = {width: _rms(values[width] - target) for width in WIDTHS}
    roots, C = np.sqrt(WIDTHS), np.sqrt(n)
    bounds = 1 / roots if neurons == "sine" else 2 * RHO * C / roots + 2 * C / STEEPNESS
    alt = "On logarithmic axes the error falls with the width, below a line of slope −½."
    sizes = LogAxis(0.003, 1 if neurons == "sine" else 80)
    ax = plots.rate_panel(view, "The RMS error", alt, "width m", errors, m, y=sizes)
    ax.plot(WIDTHS, bounds, label="theorem", **style.BOUND)
    ax.axhline(target.std(), label="best constant", zorder=1.9, **style.GUIDE)
    return (
        f"RMS error {style.number(errors[m])} · theorem {style.upper(bounds[WIDTHS.index(m)])} · "
        f"best constant {style.number(target.std())}"
    )


@cache
def _staircase(f: Target) -> tuple[Network, dict[int, float]]:
    """A wide network for f, and for each m the RMS distance from it of 30 random narrow ones."""
    wide = bumps.staircase(f, 128, s=4)
    target = wide(LINE)
    draws = {m: [dimension.maurey(wide, m, seed)(LINE) for seed in range(30)] for m in SAMPLES}
    return wide, {m: _rms(np.array(values) - target) for m, values in draws.items()}


@explorer(
    caption="A staircase of 127 sigmoids follows f. We draw m of them, the larger steps more "
    "often, and give them all the same size. The second panel takes the RMS distance from the "
    "staircase over 30 such draws.",
    f=Function(
        "target",
        {
            "hill": lambda x: np.exp(-(((x - 0.5) / 0.2) ** 2)),
            "ripples": lambda x: 0.5 + 0.5 * np.sin(25 * x),
        },
    ),
    m=Slider("draws m", SAMPLES, start=64),
)
def drawn_steps(view: View, f: Target, m: int) -> str:
    wide, errors = _staircase(f)
    V, target = abs(wide.layers[1][0]).sum(), f(LINE)
    values = dimension.maurey(wide, m)(LINE)
    alt = "A staircase with equal steps at random places roughly follows the target."
    height = around([target, values], room=0.06) if V else around([0, 2 * target[0]])
    plots.target_panel(view, f"{m} steps of equal size", alt, LINE, target, values, y=height)
    alt = "On logarithmic axes the distance falls along a line of slope −½, below the bound."
    distances = LogAxis((V or 1) / 150, V or 1)
    ax = plots.rate_panel(view, "The RMS distance", alt, "draws m", errors, m, y=distances)
    if not V:
        plots.message(ax, "A constant needs no steps.")
    ax.plot(SAMPLES, V / np.sqrt(SAMPLES), label="V/√m", **style.BOUND)
    return f"V = {style.number(V)} · RMS distance {style.number(errors[m] if V else 0)}"


CUBE = dimension.corners(8)
PARITIES = dimension.hadamard(8)[:, np.argsort(CUBE.sum(axis=1), kind="stable")]
LAYER_WIDTHS = [8, 36, 92, 162, 218]  # the numbers of parities of up to 1, 2, 3, 4 and 5 inputs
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
    m=Slider("width m", LAYER_WIDTHS, start=92),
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
    averages = errors[LAYER_WIDTHS].mean(axis=1)
    ax.plot(LAYER_WIDTHS, averages, "o", label="measured", color=style.VERMILION)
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
    "at least the number shown for an RMS error of ½. A larger B moves the crossing right.",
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


def _run_tree(part: Target, values: Floats) -> Floats:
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
    values = _run_tree(lambda u, v: net(*np.clip([(u + 1) / 2, (v + 1) / 2], 0, 1)), X)
    return (n - 1) * net.neurons, max(abs(values - _run_tree(h, X)).max(), 1e-12)


@explorer(
    caption="Every part of the tree is the function drawn as a surface, scaled down if it leaves "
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
    plots.surface(ax, h(*plots.square()), 1, labels=("x₁", "x₂"))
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
