"""Explorers for the chapter *Steps, bumps and hats*: one input."""

from functools import cache
from typing import Any

import numpy as np

from lecture_code import bumps
from lecture_code.activations import activation
from lecture_code.explore import Choice, Function, Slider, View, explorer, plots, style
from lecture_code.explore.axes import HALVES, Axis, LogAxis, around
from lecture_code.explore.plots import Floats, Target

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
    b=Slider("second step b", [0.4, 0.6, 0.8], start=0.6),
)
def two_steps(view: View, s: float, b: float) -> str:
    first, second = sigmoid(s * (X - 0.3)), sigmoid(s * (X - b))
    height = Axis(-0.05, 1.05, ticks=HALVES)
    ax = view.panel("Two steps …", alt="Two S-shaped curves from 0 to 1.", x=UNIT, y=height)
    ax.plot(X, first, label="at 0.3", color=style.GREEN)
    ax.plot(X, second, label="at b", color=style.PURPLE, linestyle=(0, (3, 1)))
    alt = "A bump that rises at the first step and falls at the second."
    ax = view.panel("… and their difference", alt=alt, x=UNIT, y=height)
    ax.plot(X, first - second, label="bump", **style.NETWORK)
    return f"2 neurons · height {(first - second).max():.2f}"


@cache
def _errors(f: Target, kind: str) -> list[float]:
    return [abs(BUILDERS[kind](f, q)(X) - f(X)).max() for q in PARTS]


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
    legend = {"f": style.TARGET, "terms": {"color": style.ORANGE}, "sum": style.NETWORK}
    ax = view.panel(f"{terms.shape[1]} {kind}", alt=alt, x=UNIT, y=height, legend=legend)
    plots.curves(ax, X, terms.T, color=style.ORANGE, linewidth=2 / q**0.3)
    ax.plot(X, net(X), **style.NETWORK)
    ax.plot(X, f(X), **style.TARGET)

    floor = 5e-14 * (height.end - height.start)  # an error below this is rounding
    errors = np.maximum(_errors(f, kind), floor)
    alt = "On logarithmic axes the error falls along a line, as the number of parts grows."
    sizes = LogAxis(min(errors.min() / 2, errors.max() / 200), errors.max() * 3)
    ax = view.panel("The error", alt=alt, x=LogAxis(3.3, 78, "parts q", PARTS), y=sizes)
    ax.plot(PARTS, errors, label="measured", **style.MEASURED)
    ax.plot(PARTS, errors[0] * PARTS[0] / np.array(PARTS), label="slope −1", **style.BOUND)
    ax.plot(q, error := errors[PARTS.index(q)], **style.HERE)
    size = style.number(error) if error > floor else "at the level of rounding"
    return f"{net.neurons} neurons · measured error {size}"
