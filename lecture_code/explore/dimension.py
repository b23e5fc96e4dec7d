"""Explorers for the chapter *Escaping the curse*: networks whose neurons are drawn at random."""

from functools import cache

import numpy as np

from lecture_code import bumps, dimension
from lecture_code.explore import Choice, Function, Slider, View, explorer, plots, style
from lecture_code.explore.axes import Axis, LogAxis, around, in_full
from lecture_code.explore.plots import Floats, Target
from lecture_code.network import Network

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
    ax = view.panel(
        f"The bell with {style.count(n, 'input')}",
        alt="Dots scatter about a curve that falls from 1 to 0, closer as the width grows.",
        x=Axis(0, RHO, "length |x|"),
        y=Axis(min(-0.25, shown.min() - 0.1), max(1.25, shown.max() + 0.1)),
    )
    ax.plot(radii, np.exp(-(radii**2) / 2), label="f", **style.TARGET)
    ax.plot(lengths, shown, ".", label="network", color=style.BLUE, markersize=4)

    errors = [_rms(values[width] - target) for width in WIDTHS]
    roots, C = np.sqrt(WIDTHS), np.sqrt(n)
    bounds = 1 / roots if neurons == "sine" else 2 * RHO * C / roots + 2 * C / STEEPNESS
    ax = view.panel(
        "The RMS error",
        alt="On logarithmic axes the error falls with the width, below a line of slope −½.",
        x=LogAxis(11, 7000, "width m", in_full(*WIDTHS)),
        y=LogAxis(0.003, 1 if neurons == "sine" else 80),
    )
    ax.plot(WIDTHS, errors, label="measured", **style.MEASURED)
    ax.plot(WIDTHS, bounds, label="theorem", **style.BOUND)
    ax.axhline(target.std(), label="best constant", zorder=1.9, **style.GUIDE)
    ax.plot(m, errors[i := WIDTHS.index(m)], **style.HERE)
    return (
        f"RMS error {style.number(errors[i])} · theorem {style.upper(bounds[i])} · "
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
    ax = view.panel(f"{m} steps of equal size", alt=alt, x=Axis(0, 1, "x"), y=height)
    ax.plot(LINE, target, label="f", **style.TARGET)
    ax.plot(LINE, values, label="network", **style.NETWORK)
    alt = "On logarithmic axes the distance falls along a line of slope −½, below the bound."
    draws, distances = LogAxis(3, 340, "draws m", SAMPLES), LogAxis((V or 1) / 150, V or 1)
    ax = view.panel("The RMS distance", alt=alt, x=draws, y=distances)
    if not V:
        plots.message(ax, "A constant needs no steps.")
    ax.plot(SAMPLES, list(errors.values()), label="measured", **style.MEASURED)
    ax.plot(SAMPLES, V / np.sqrt(SAMPLES), label="V/√m", **style.BOUND)
    ax.plot(m, errors[m], **style.HERE)
    return f"V = {style.number(V)} · RMS distance {style.number(errors[m] if V else 0)}"
