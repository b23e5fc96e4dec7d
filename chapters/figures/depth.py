"""Explorers and figures for the chapter on the efficiency of depth."""

import math
from collections import Counter
from functools import cache

import numpy as np

import lecture_code as lc
from lecture_code.depth import tree
from lecture_code.explore import Choice, Slider, View, explorer, figure, plots, style
from lecture_code.explore.axes import Axis, LogAxis
from lecture_code.explore.diagram import draw_network

DEPTHS = range(1, 6)
GATE_LABELS = {1: "carry\n1", 2: "pair\n4", 3: "triple\n8"}
_multiply = cache(lc.multiply)


@figure(
    caption="A plan for five factors, with the cost of each gate, and the network that it "
    "becomes. The values between the two layers of gates have no neurons of their own."
)
def tournament(view: View) -> None:
    inputs = [f"x{style.subscript(i)}" for i in range(1, 6)]
    alt = "Two pairs are multiplied and one input is carried; then one gate multiplies all three."
    ax = view.panel("The plan", alt=alt, **plots.BLANK)
    xs, ys = np.linspace(0.14, 0.9, 4), np.linspace(0.92, 0.12, 5)
    box = {"boxstyle": "round,pad=0.35", "facecolor": style.PAPER, "edgecolor": style.BLUE}
    for name, y in zip(inputs, ys, strict=True):
        ax.text(xs[0] - 0.02, y, name, ha="right", va="center")
    for left, right, sizes in zip(xs, xs[1:], [(2, 2, 1), (3,)], strict=False):
        groups = np.split(ys, np.cumsum(sizes)[:-1])
        ys = np.array([group.mean() for group in groups])
        for group, y in zip(groups, ys, strict=True):
            plots.curves(ax, [left, right], [[start, y] for start in group], **style.GUIDE)
            ax.text(right, y, GATE_LABELS[len(group)], **style.CENTRED, bbox=box)
    ax.plot(xs[-2:], [ys[0], ys[0]], **style.GUIDE)
    ax.text(xs[-1] + 0.02, ys[0], "N", va="center")

    pair, triple = (lc.gate((1,) * b, lam=0.1, x0=1.0) for b in (2, 3))
    net = tree([[pair, pair, lc.gate((1,), lam=0.1, x0=1.0, kind="forward")], [triple]])
    alt = "Five inputs, hidden layers of nine and eight neurons, and one output."
    draw_network(view.panel("The network", alt=alt, **plots.BLANK), net, inputs=inputs, output="N")


@explorer(
    caption="The proof at work on a tree of pairs, with all inputs equal. Every gate is within δ "
    "on the rescaled box, and δ is chosen so that the bound is just under ε at the last layer.",
    n=Choice("factors n", [4, 8, 16], start=16),
    R=Choice("half-width R", [1, 1.5, 2]),
    eps=Slider("tolerance ε", [10.0**-k for k in range(1, 7)], start=1e-3),
)
def deep_product(view: View, n: int, R: float, eps: float) -> str:
    delta = math.expm1(math.log1p(0.9 * eps / R**n) / (n - 1))
    layers = np.arange(1, n.bit_length())
    t = values = np.linspace(0, 1, 21)
    errors, bounds = [], []
    for factors in 2**layers:
        values = _multiply(eps=delta, R=2, bits="auto")(values, values)
        errors.append(R**factors * np.abs(values - t**factors).max())
        bounds.append(R**factors * math.expm1((factors - 1) * math.log1p(delta)))
    ax = view.panel(
        "Error after each layer",
        alt="The error and its bound climb from layer to layer, and end below the tolerance.",
        x=Axis(0.7, 4.3, "layer", [1, 2, 3, 4]),
        y=LogAxis(1e-15, 1, ticks=np.logspace(-15, 0, 6)),
        size=style.WIDE,
    )
    ax.plot(layers, errors, label="measured", zorder=3, **style.MEASURED)
    ax.plot(layers, bounds, label="bound", marker="s", markersize=4, **style.BOUND)
    ax.axhline(eps, label="ε", zorder=1.9, **style.TOLERANCE)
    return (
        f"{4 * (n - 1)} neurons · δ = {style.number(delta)} · bound {style.upper(bounds[-1])}"
        f" · measured error {style.number(errors[-1])}"
    )


@figure(
    caption="Neurons in the best classic plan for each depth. No shallow network of any design "
    "can reach every tolerance from inside the shaded region."
)
def depth_counts(view: View) -> None:
    ns = range(2, 41)
    ax = view.panel(
        alt="On a logarithmic scale, the count for one layer is a steep straight line. The "
        "counts for two and three layers flatten, and lie far below the shallow lower bound.",
        x=Axis(2, 40, "factors n"),
        y=LogAxis(1, 1e6, "neurons"),
        size=style.WIDE,
    )
    ax.fill_between(ns, 1, [math.comb(n, n // 2) for n in ns], color=style.FAINT)
    ax.text(29, 2e4, "too few for\none layer", **style.CENTRED)
    # Two layers come first, and so take the colour that they have in the first chapter.
    labels = {2: (28, 650, "two layers"), 1: (4, 3e4, "one layer"), 3: (27, 30, "three layers")}
    for (k, (x, y, name)), colour in zip(labels.items(), style.SERIES, strict=False):
        ax.plot(ns, [lc.plan(n, depth=k).neurons for n in ns], color=colour)
        ax.text(x, y, name, color=colour)


@explorer(
    caption="The best plan for n factors with at most k layers of tanh neurons. The second layer "
    "saves the most, and after a few more there is nothing left to save.",
    main_panel=1,
    printed={"k": 2},
    n=Slider("factors n", [4, 6, 8, 12, 16, 20, 27, 32], start=16),
    method=Choice("gates", ["classic", "lean"]),
    k=Slider("depth at most k", DEPTHS),
)
def best_plan(view: View, n: int, method: str, k: int) -> str:
    plan = lc.plan(n, depth=k, method=method)
    alt = f"A network with {n} inputs, and hidden layers of widths {list(plan.widths)}."
    draw_network(view.panel("The network", alt=alt, **plots.BLANK), [n, *plan.widths, 1])
    alt = "The number of neurons drops steeply from one layer to two, and soon levels off."
    depths, neurons = Axis(0.7, 5.3, "depth at most k", DEPTHS), LogAxis(3, max(100, 4 * 2.0**n))
    ax = view.panel("Neurons at each depth", alt=alt, x=depths, y=neurons)
    counts = [lc.plan(n, depth=j, method=method).neurons for j in DEPTHS]
    ax.plot(DEPTHS, counts, label="best plan", **style.NETWORK)
    needed = math.comb(n, n // 2)  # by any one layer that reaches every tolerance
    ax.axhline(needed, label="one-layer bound", zorder=1.9, **style.BOUND)
    ax.plot(k, plan.neurons, **style.HERE)
    if plan.neurons < needed:
        view.success("Fewer than one layer needs.")
    groups = " → ".join(
        " + ".join(f"{count}×{size}" for size, count in Counter(layer).items())
        for layer in plan.layers
    )
    return f"{plan.neurons:,} neurons · depth {plan.depth} · groups (number × size): {groups}"


def _finest(n: int, depth: int | None) -> float:
    """The finest tolerance that the library can prove for n factors in float64."""
    out_of_reach = 1e-15
    try:
        lc.product(n, eps=out_of_reach, R=1, depth=depth)
    except lc.PrecisionError as refusal:
        return refusal.best
    return out_of_reach


@figure(caption="The finest tolerance that the library proves in float64, with tanh and R = 1.")
def depth_precision(view: View) -> None:
    wide, deep = [2, 3, 4, 6, 8, 12], [2, 4, 8, 16, 32, 64]
    ax = view.panel(
        alt="The error of one layer climbs steeply with n; that of a tree climbs slowly.",
        x=LogAxis(1.8, 72, "factors n", deep),
        y=LogAxis(1e-10, 1, "finest ε"),
    )
    ax.plot(wide, [_finest(n, 1) for n in wide], "s-", label="one layer", color=style.VERMILION)
    ax.plot(deep, [_finest(n, None) for n in deep], "o-", label="tree", color=style.BLUE)
