"""Explorers for the chapter *Networks with corners*."""

from functools import cache

import numpy as np

from lecture_code import Network, relu
from lecture_code.explore import Slider, View, explorer, figure, plots, style
from lecture_code.explore.axes import HALVES, Axis, LogAxis, around

UNIT, HEIGHT = Axis(-0.02, 1.02, "x", HALVES), Axis(-0.05, 1.05, ticks=HALVES)
BEFORE: style.Line = {"color": style.MUTED, "linewidth": 1.2}
GRID = np.linspace(0, 1, 129)


@explorer(
    caption="Each layer folds whatever lies above ½ downwards, and stretches the result. "
    "Two more neurons double the number of pieces.",
    printed={"k": 3},
    k=Slider("layers k", [1, 2, 3, 4, 5, 6], start=2),
)
def sawtooth_folding(view: View, k: int) -> str:
    net, x = relu.sawtooth(k), np.linspace(0, 1, 2**k + 1)
    before = relu.sawtooth(k - 1)(x) if k > 1 else x
    old, new = "g" + style.subscript(k - 1) if k > 1 else "x", "g" + style.subscript(k)
    line: style.Line = {"linewidth": min(2.4, 8 / k)}
    alt = "The previous sawtooth, with its upper half folded down along the line at one half."
    legend = {"before": BEFORE, "folded": style.POLYNOMIAL}
    ax = view.panel(f"Fold {old} at ½ …", alt=alt, x=UNIT, y=HEIGHT, legend=legend)
    ax.plot([0, 1], [0.5, 0.5], linestyle=":", **style.GUIDE)
    ax.plot(x, before, **BEFORE)
    ax.plot(x, np.minimum(before, 1 - before), **(style.POLYNOMIAL | line))
    alt, legend = "The new sawtooth, with twice as many pieces.", {"network": style.NETWORK}
    ax = view.panel(f"… and stretch: {new}", alt=alt, x=UNIT, y=HEIGHT, legend=legend)
    ax.plot(x, net(x), **(style.NETWORK | line))
    return f"{style.count(k, 'layer')} · {net.neurons} neurons · {relu.pieces(net)} pieces"


@explorer(
    caption="Yarotsky's square joins points of the parabola with chords. Its error is a row of "
    "equal arches, and each new layer makes them four times lower.",
    main_panel=1,
    R=Slider("half-width R", [0.5, 1, 2], start=1),
    eps=Slider("tolerance ε", [0.3, 0.1, 0.03, 0.01, 0.003, 0.001], start=0.1),
)
def yarotsky_square(view: View, R: float, eps: float) -> str:
    net = relu.square(eps=eps, R=R)
    x, knots = np.linspace(-R, R, 1025), np.linspace(-R, R, 2 ** (net.depth + 1) + 1)
    box, height = Axis(-1.03 * R, 1.03 * R, "x", [-R, 0, R]), around([0, R**2], room=0.05)
    alt = "A broken line whose corners lie on the dashed parabola."
    legend = {"x²": style.TARGET, "S": style.NETWORK}
    ax = view.panel(f"{len(knots) - 1} chords", alt=alt, x=box, y=height, legend=legend)
    ax.plot(knots, net(knots), marker="o", markersize=max(0, 8 - 1.3 * net.depth), **style.NETWORK)
    ax.plot(x, x**2, **style.TARGET)
    alt = "A row of equal arches between zero and the tolerance."
    height = Axis(-0.05, 1.1, ticks={0: "0", 1: "ε"})
    legend = {"S − x²": style.ERROR, "tolerance": style.TOLERANCE}
    ax = view.panel("The error", alt=alt, x=box, y=height, legend=legend)
    error = net(x) - x**2
    ax.plot(x, error / eps, color=style.VERMILION, linewidth=min(2, 5 / net.depth))
    ax.plot([-R, R], [1, 1], **style.TOLERANCE)
    return (
        f"{style.count(net.depth, 'layer')} · {net.neurons} neurons · "
        f"error R²/4{style.superscript(net.depth + 1)} = {style.number(error.max())}"
    )


@figure(
    caption="Neurons for x² on [−1, 1]: the least that one layer of ReLUs could use, what "
    "Yarotsky's deep network uses, and the two of a smooth gate."
)
def cost_of_a_square(view: View) -> None:
    eps = np.logspace(-1, -12, 111)
    ax = view.panel(
        "Neurons for a square",
        alt="As the tolerance shrinks, the count for one ReLU layer climbs towards a million, the "
        "deep count creeps up to about sixty, and the smooth count stays at two.",
        x=LogAxis(1e-1, 1e-12, "tolerance ε", [1e-3, 1e-6, 1e-9, 1e-12]),
        y=LogAxis(1, 1e6, "neurons", [1, 1e2, 1e4, 1e6]),
    )
    ax.plot(eps, np.floor(1 / np.sqrt(2 * eps)), label="ReLU, one layer", **style.BOUND)
    ax.plot(eps, [relu.square(eps=e).neurons for e in eps], label="ReLU, deep", **style.NETWORK)
    ax.plot(eps, np.full(len(eps), 2), label="smooth", color=style.GREEN, linestyle=(0, (2, 1)))


@cache
def _chaser(k: int, m: int) -> np.ndarray:
    """On the GRID, a layer of at most m neurons that copies the sawtooth, then levels off at ½."""
    teeth = 2**k
    knots = np.arange(min(m, teeth)) / teeth
    slopes = teeth * (-1.0) ** np.arange(len(knots))
    if m < teeth:
        knots[-1], slopes[-1] = max(0, knots[-1] - 0.5 / teeth), 0
    layers = [(np.ones((len(knots), 1)), -knots), ([np.diff(slopes, prepend=0)], [0.0])]
    return Network(layers, "relu")(GRID)


@explorer(
    caption="A shallow network gains one corner with each neuron. The sawtooth doubles its pieces "
    "with each layer.",
    k=Slider("folds k", [2, 3, 4, 5], start=4),
    m=Slider("shallow neurons m", [2, 3, 4, 6, 8, 12, 16, 24, 31, 32], start=8),
)
def sawtooth_chase(view: View, k: int, m: int) -> str:
    target, values = relu.sawtooth(k)(GRID), _chaser(k, m)
    title = f"{m} shallow neurons, {2 * k} deep"
    alt = (
        "The shallow network follows the first teeth of the sawtooth, and then runs level. "
        "The area between the two is shaded."
    )
    legend = {"sawtooth": style.TARGET, "shallow": style.NETWORK}
    ax = plots.target_panel(view, title, alt, GRID, target, values, x=UNIT, y=HEIGHT, legend=legend)
    ax.fill_between(GRID, target, values, color=style.GAP, linewidth=0)
    ax = view.panel(
        "The error",
        alt=f"The average error falls steadily, but the largest stays at one half until there are "
        f"{2**k} neurons. Then both are zero.",
        x=Axis(0, 34, "shallow neurons m", [0, 8, 16, 24, 32]),
        y=Axis(-0.03, 0.55, ticks={0: "0", 0.25: "¼", 0.5: "½"}),
    )
    widths = range(2, 33)
    gaps = abs(np.array([_chaser(k, width) for width in widths]) - target)
    # The largest and average errors are exact, since every corner lies on the grid.
    errors = np.c_[gaps.max(axis=1), (gaps[:, 1:] + gaps[:, :-1]).mean(axis=1) / 2]
    ax.plot(widths, errors[:, 0], label="largest", **style.ERROR)
    ax.plot(widths, errors[:, 1], label="average", color=style.ORANGE, linestyle=(0, (3, 1)))
    largest, average = errors[widths.index(m)]
    ax.plot([m, m], [largest, average], **style.HERE)
    if largest == 0:
        view.success(f"An exact copy, with {m - 2**k or 'none'} to spare.")
    return f"largest error {style.number(largest)} · average error {style.number(average)}"
