"""The picture of Stone's proof, for the chapter *Continuous functions*."""

import numpy as np
from matplotlib.markers import TICKDOWN

from lecture_code.explore import Slider, View, explorer, plots, style
from lecture_code.explore.axes import Axis
from lecture_code.explore.plots import Floats

T = np.linspace(-1, 1, 401)
ACROSS, UP = Axis(-1, 1, ticks=[]), Axis(-1.3, 1.3, ticks=[])
CUT: style.Line = {"color": style.MUTED, "linewidth": 0.7, "zorder": 1}
# Ticks that move are drawn as data, so that the axes can be reused.
TICK: style.Line = CUT | {"ls": "none", "marker": TICKDOWN, "markersize": 3, "clip_on": False}


def _target(t: Floats) -> Floats:
    return 0.6 * np.sin(4 * t) + 0.3 * t


def _chords(points: Floats, i: int) -> Floats:
    """The lines that meet the target at point i and at one other point, as rows of values."""
    x, y = np.split(np.roll(points, -i)[:, None], [1])
    return _target(x) + (_target(y) - _target(x)) / (y - x) * (T - x)


@explorer(
    caption="Stone's proof, with straight lines for the functions that match f at two points. "
    "The maximum of the lines through one point is never much too low. The minimum of such "
    "maxima is never much too high either.",
    count=Slider("points", [3, 5, 7, 9, 13, 17, 33], start=7),
)
def stone_scissors(view: View, count: int) -> str:
    points, chosen, f = np.linspace(-1, 1, count), count // 3, _target(T)
    maxima = np.array([_chords(points, i).max(axis=0) for i in range(count)])
    g = maxima.min(axis=0)

    ax = view.panel(
        "Step 3: a maximum of lines",
        alt="A wavy curve, and a fan of lines through one of its points. The top of the fan is a "
        "V that touches the curve there, and elsewhere lies above it or barely below.",
        x=ACROSS,
        y=UP,
    )
    ax.plot(points[chosen], -1.3, **TICK)
    ax.text(points[chosen], -1.38, "x", ha="center", va="top")
    ax.plot(T, f, label="f", **style.TARGET)
    plots.curves(ax, T, _chords(points, chosen), label="lines", **CUT)
    ax.plot(T, maxima[chosen], label="maximum", **style.POLYNOMIAL)
    ax.plot(points[chosen], _target(points)[chosen], **style.HERE)

    ax = view.panel(
        "Step 4: a minimum of maxima",
        alt="The same curve, with a V standing on each of several points. The lower edge of all "
        "the Vs follows the curve closely.",
        x=ACROSS,
        y=UP,
    )
    ax.plot(points, np.full(count, -1.3), **TICK)
    ax.plot(T, f, label="f", **style.TARGET)
    plots.curves(ax, T, maxima, label="maxima", **CUT)
    ax.plot(T, g, label="minimum", **style.NETWORK)
    low, high = style.upper((f - g).max()), style.upper((g - f).max())
    return f"the minimum is at most {low} too low, and at most {high} too high"
