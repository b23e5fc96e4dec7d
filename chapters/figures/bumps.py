"""Explorers for the chapter *Steps, bumps and hats*."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection

from lecture_code import Network, activation, bumps, compose, relu, side_by_side
from lecture_code.explore import Choice, Function, Slider, View, explorer, figure, plots, style
from lecture_code.explore.axes import HALVES, Axis, LogAxis, around
from lecture_code.explore.diagram import draw_network
from lecture_code.explore.plots import BLANK, Floats, Target
from lecture_engine.layers.regions import Cell

X = np.linspace(0, 1, 961)
UNIT = Axis(0, 1, "x", HALVES)
HEIGHTS = {"−1": -1.0, "−½": -0.5, "0": 0.0, "½": 0.5, "1": 1.0}
PARTS = [4, 8, 16, 32, 64]
BUILDERS: dict[str, Any] = {"bumps": bumps.staircase, "hats": bumps.broken_line}
sigmoid = activation("sigmoid")


def _bumps(q: int, s: float) -> Floats:
    """The q bumps on X, one to a row."""
    steps = sigmoid(s * (q * X - np.arange(1, q)[:, None]))
    return -np.diff(steps, axis=0, prepend=1, append=0)


@cache
def _puzzle(f: Target) -> tuple[Floats, float]:
    """f, scaled to the sliders' range, and the least error that any setting of them leaves."""
    target = f(X) / (abs(f(X)).max() or 1)
    settings = np.array(list(HEIGHTS.values()))[bumps.grid(len(HEIGHTS) - 1, 3)]
    return target, abs(settings @ _bumps(3, s=10) - target).max(axis=1).min()


@explorer(
    caption="Each slider sets the height of one bump, and the network is their sum. Bring it as "
    "close as you can to the dashed target, which is scaled to a largest size of 1.",
    printed={"left": 0.5, "middle": -1, "right": 1},
    f=Function(
        "target",
        {
            "valley": lambda x: 0.4 + 0.6 * x - 1.7 * np.exp(-(((x - 0.5) / 0.19) ** 2)),
            "hill": lambda x: np.tanh(12 * x - 3.8) - 0.3 * np.tanh(9 * x - 6) - 0.3,
        },
    ),
    left=Slider("left", HEIGHTS, start=0.5),
    middle=Slider("middle", HEIGHTS, start=-0.5),
    right=Slider("right", HEIGHTS, start=0.0),
)
def bumps_by_hand(view: View, f: Target, left: float, middle: float, right: float) -> str:
    (target, least), heights = _puzzle(f), [left, middle, right]
    values = heights @ _bumps(3, s=10)
    error = abs(values - target)
    ax = view.panel(
        "Three bumps, set by hand",
        alt="A curve with three level stretches, at the chosen heights, and a dashed target. "
        "The gap between them is shaded, and a bar marks where it is widest.",
        x=Axis(-0.01, 1.01, ticks={0: "0", 1 / 3: "⅓", 2 / 3: "⅔", 1: "1"}),
        y=Axis(-1.12, 1.12, ticks={height: text for text, height in HEIGHTS.items()}),
        size=style.WIDE,
        grid=True,
    )
    ax.fill_between(X[::4], target[::4], values[::4], color=style.GAP, linewidth=0)
    ax.plot(X, target, label="f", **style.TARGET)
    ax.plot(X, values, label="network", **style.NETWORK)
    worst = error.argmax()
    ax.plot(X[[worst, worst]], [target[worst], values[worst]], label="error", **style.ERROR)
    ax.plot([1 / 6, 1 / 2, 5 / 6], heights, **style.HERE)
    if f"{error.max():.2f}" == f"{least:.2f}":
        view.success("The largest error can go no lower.")
    return f"largest error {error.max():.2f} · average error {error.mean():.2f}"


@explorer(
    caption="A steep sigmoid is nearly a step. One step minus a later one is a bump: nearly 1 "
    "between them, and nearly 0 elsewhere.",
    s=Slider("steepness s", [8, 20, 50, 200], start=50),
    b=Slider("second step τ", [0.4, 0.6, 0.8], start=0.6),
)
def two_steps(view: View, s: float, b: float) -> str:
    first, second = sigmoid(s * (X - 0.3)), sigmoid(s * (X - b))
    height = Axis(-0.05, 1.05, ticks=HALVES)
    ax = view.panel("Two steps …", alt="Two S-shaped curves from 0 to 1.", x=UNIT, y=height)
    ax.plot(X, first, label="at 0.3", color=style.GREEN)
    ax.plot(X, second, label="at τ", color=style.PURPLE, linestyle=(0, (3, 1)))
    alt = "A bump that rises at the first step and falls at the second."
    ax = view.panel("… and their difference", alt=alt, x=UNIT, y=height)
    ax.plot(X, first - second, label="bump", **style.NETWORK)
    return f"2 neurons · height {(first - second).max():.2f}"


@cache
def _errors(f: Target, kind: str, floor: float) -> dict[int, float]:
    return {q: max(abs(BUILDERS[kind](f, q)(X) - f(X)).max(), floor) for q in PARTS}


@explorer(
    caption="Each bump or hat is scaled to the height of f, and the network is their sum. The "
    "second panel compares its error with a line of slope −1 through the first point.",
    f=Function(
        "target",
        {
            "wave": lambda x: np.sin(7 * x) * (1 - x / 2) + 0.4,
            "corner": lambda x: 2 * abs(x - 1 / 3),
        },
    ),
    kind=Choice("made of", list(BUILDERS)),
    q=Slider("parts q", PARTS, start=8),
)
def sum_of_bumps(view: View, f: Target, kind: str, q: int) -> str:
    if kind == "bumps":
        terms = f((np.arange(q) + 0.5) / q) * _bumps(q, s=20).T
    else:
        terms = f(np.arange(q + 1) / q) * bumps.hats(q)(X)
    net, height = BUILDERS[kind](f, q), around(np.append(f(X), 0), room=0.06)
    alt = "Narrow bumps or hats stand side by side under the target, and their sum follows it."
    title = f"{terms.shape[1]} {kind}"
    legend = {"f": style.TARGET, "terms": {"color": style.ORANGE}, "sum": style.NETWORK}
    ax = plots.target_panel(view, title, alt, X, f(X), net(X), x=UNIT, y=height, legend=legend)
    plots.curves(ax, X, terms.T, color=style.ORANGE, linewidth=2 / q**0.3, zorder=1.9)

    floor = 5e-14 * (height.end - height.start)  # an error below this is rounding
    errors = _errors(f, kind, floor)
    alt = "On logarithmic axes the error falls along a line, as the number of parts grows."
    ax = plots.rate_panel(view, "The error", alt, "parts q", errors, q)
    ax.plot(PARTS, errors[PARTS[0]] * PARTS[0] / np.array(PARTS), label="slope −1", **style.BOUND)
    size = style.number(errors[q]) if errors[q] > floor else "at the level of rounding"
    return f"{net.neurons} neurons · measured error {size}"


@figure(
    caption="A bump in x₁ plus a bump in x₂ is a cross, of height 2 where its arms meet. "
    "A step at 3/2, in a second layer, keeps only the middle."
)
def cross_and_tower(view: View) -> None:
    cross = sum(sigmoid(30 * (x + 0.36)) - sigmoid(30 * (x - 0.36)) for x in plots.square(1, 37))
    alt = "Two ridges that cross, and are highest where they meet."
    _landscape(view, "One layer: a cross", alt, cross, top=2)
    alt = "A square tower on a flat floor."
    _landscape(view, "Two layers: a tower", alt, sigmoid(20 * (cross - 1.5)))


def _landscape(view: View, title: str, alt: str, heights: Any, top: int = 1) -> None:
    ax = view.panel(title, alt=alt, **BLANK)
    plots.surface(ax, 2 * heights - top, top, labels=("x₁", "x₂"), scale=("0", str(top)))


@figure(
    caption="The hat in two inputs is a pyramid on a hexagon. Its neighbours stand on the "
    "other points of the grid, and only three of them reach the dot."
)
def hat_in_the_plane(view: View) -> None:
    hat, alt = bumps.hat(2), "A pyramid with six faces on a flat floor."
    _landscape(view, "The hat φ", alt, hat(*plots.square(1.25, 41)))
    side = Axis(-1.4, 1.6, ticks=[-1, 0, 1])
    ax = view.panel(
        "From above",
        alt="A square grid cut into triangles by diagonals, with the six round the origin shaded. "
        "The corners of the triangle that holds a marked point have weights 0.3, 0.4 and 0.3.",
        x=side,
        y=side,
        aspect="equal",
    )
    ax.fill([1, 1, 0, -1, -1, 0], [0, 1, 1, 0, -1, -1], color=style.GAP, linewidth=0)
    for c in range(-2, 3):
        ax.plot([-2, 2], [c, c], [c, c], [-2, 2], [-2, 2], [c - 2, c + 2], **style.GUIDE)
    ax.plot(0.7, 0.3, **style.HERE)
    card = {"facecolor": style.PAPER, "edgecolor": style.BLUE, "boxstyle": "round,pad=0.15"}
    for u, v in [(0, 0), (1, 0), (1, 1)]:
        ax.text(u, v, f"{hat(0.7 - u, 0.3 - v):.1f}", **style.CENTRED, bbox=card)


@explorer(
    caption="One hat stands on each point of the grid, scaled to the height of f. Their sum is a "
    "roof of flat triangles. Halving the spacing takes about four times as many hats.",
    main_panel=1,
    f=Function(
        "target",
        {
            "hill": lambda x, y: np.exp(-9 * ((x - 0.45) ** 2 + (y - 0.55) ** 2)),
            "waves": lambda x, y: np.sin(5 * x) * np.cos(4 * y),
        },
        n=2,
    ),
    q=Slider("parts q", [1, 2, 4, 8], start=4),
)
def roof_of_hats(view: View, f: Target, q: int) -> str:
    net, fine = bumps.interpolant(f, q, n=2), [0.5 + side for side in plots.square(0.5, 49)]
    roof, target = net(*fine), f(*fine)
    middle, half = (target.max() + target.min()) / 2, np.ptp(target) / 2 or 1
    for title, heights, alt in [
        ("The target", target, "A surface over the unit square."),
        (f"{(q + 1) ** 2} hats", roof, "A surface of flat triangles that follows the target."),
    ]:
        ax = view.panel(title, alt=alt, **BLANK)
        plots.surface(ax, heights[::2, ::2] - middle, half, labels=("x₁", "x₂"))
    return f"{net.neurons} neurons · measured error {style.number(abs(roof - target).max())}"


@figure(
    caption="The error of the hats on an upturned pyramid with L = 1, against the number qⁿ "
    "of little cubes. The lines are the theorem's bound L/q, of slope −1/n: each new input "
    "makes it flatter."
)
def curse_of_hats(view: View) -> None:
    parts = {1: [1, 3, 9, 27, 125], 2: [1, 3, 5, 7, 11], 3: [1, 3, 5]}
    ax = view.panel(
        "Measured, and proved",
        alt="On logarithmic axes, errors for one, two and three inputs fall along lines of slope "
        "minus one, minus a half and minus a third, each just under its bound.",
        x=LogAxis(0.8, 160, "little cubes"),
        y=LogAxis(2e-3, 1.4, "error"),
    )
    for (n, qs), marker, colour in zip(parts.items(), "os^", style.SERIES, strict=False):
        errors = [bumps.interpolant(_pyramid, q, n).error(_pyramid, box=(0, 1)) for q in qs]
        ax.plot(np.power(qs, n), errors, marker, label=f"n = {n}", color=colour)
        ax.plot([1, 125], [1, 125 ** (-1 / n)], **style.tinted(style.BOUND, colour))


def _pyramid(*x: Floats) -> Floats:
    return abs(np.array(x) - 0.5).max(axis=0)


@cache
def _folded(m: int, k: int) -> tuple[Network, list[Cell]]:
    """m lines that all cross inside the square, and a tilt, behind k folds of each input."""
    angles = np.pi * (np.arange(m) + 0.35) / m + np.pi * np.arange(m)
    normals = np.column_stack([np.cos(angles), np.sin(angles)])
    offsets = -normals.sum(axis=1) / 2 - 0.42 * np.sin(np.pi / (2 * m + 1))
    layers = [([*normals, [1, 2**0.5]], [*offsets, 0]), ([[1] * m + [m + 1]], [0])]
    net = Network(layers, "relu")
    if k:
        net = compose(net, side_by_side(relu.sawtooth(k), relu.sawtooth(k)))
    return net, bumps.cells(net)


@explorer(
    caption="One layer cuts the square along m straight lines, and one more neuron tilts it. Each "
    "fold, placed before that layer, makes four mirrored copies of the whole pattern.",
    main_panel=1,
    k=Slider("folds k", [1, 2, 3], start=1),
    m=Slider("lines m", [1, 2, 3, 5], start=3),
)
def folded_regions(view: View, k: int, m: int) -> str:
    (W, b), side = _folded(m, 0)[0].layers[0], Axis(0, 1, ticks=[0, 1])
    for folds in (0, k):
        net, cells = _folded(m, folds)
        title = f"{net.neurons} neurons, {len(cells):,} regions"
        alt = "The square, cut into coloured polygons" + ", in mirrored tiles" * bool(folds)
        ax = view.panel(title, alt=alt, x=side, y=side, aspect="equal")
        centres = np.array([cell.corners.mean(axis=0) for cell in cells])
        centres = relu.sawtooth(folds)(centres) if folds else centres
        _, copy_of = np.unique(centres @ W.T + b > 0, axis=0, return_inverse=True)
        colours = style.SIGNED(0.12 + 0.76 * (0.618 * copy_of.ravel() % 1))
        polygons = [cell.corners for cell in cells]
        ax.add_collection(PolyCollection(polygons, fc=colours, ec=style.INK, lw=1 / 1.6**folds))
    shallow = int(np.ceil((np.sqrt(8 * len(cells) - 7) - 1) / 2))
    return f"depth {net.depth} · one layer needs at least {shallow} neurons for as many regions"


@figure(
    caption="The same function on the box, twice. In the narrow network the top two rows carry "
    "the inputs, the third computes one neuron at a time, and the last keeps the total."
)
def wide_and_narrow(view: View) -> None:
    hidden = ([[1, 1], [1, -1], [-1, 2], [2, 1], [-1, 1]], [0, 0, 0, -1, 0])
    wide = Network([hidden, ([[1, -1, 1, -1, 1]], [0])], "relu", box=(0, 1))
    for title, net, alt in [
        ("Wide", wide, "Two inputs, one layer of five neurons, and an output."),
        ("Narrow", bumps.narrow(wide), "Two inputs, five layers of four neurons, and an output."),
    ]:
        draw_network(view.panel(title, alt=alt, **BLANK), net, inputs=["x₁", "x₂"], output="N")
