"""Pictures that several chapters need, each quick enough to draw on every move of a slider.

A function whose name ends in `_panel` adds a panel to a view, and passes further settings on to
`view.panel`. The others draw on a panel's axes.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, QuadMesh
from matplotlib.colors import Colormap
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike, NDArray

from lecture_code.explore import style
from lecture_code.explore.axes import Axis, LogAxis, around, in_full, symmetric
from lecture_code.explore.view import View

Floats = NDArray[np.float64]
Target = Callable[..., Floats]  # what a `Function` control gives

# Settings for a panel that holds a diagram or a surface: view.panel(title, alt=..., **BLANK).
BLANK: dict[str, Any] = {"axes": False, "xlim": (0, 1), "ylim": (0, 1)}


def square(R: float = 1.0, points: int = 17) -> tuple[Floats, Floats]:
    """A grid (u, v) on [−R, R]², in the order that `heatmap` and `surface` expect."""
    side = np.linspace(-R, R, points)
    u, v = np.meshgrid(side, side)
    return u, v


def heatmap(
    ax: Axes, values: ArrayLike, low: float, high: float, colours: Colormap = style.SIGNED
) -> None:
    """Fill the axes with values on a grid, whose first row is at the bottom."""
    shades = colours((np.asarray(values, float) - low) / (high - low), bytes=True)
    whole_axes: dict[str, Any] = {"extent": (0, 1, 0, 1), "transform": ax.transAxes}
    ax.imshow(shades, origin="lower", aspect=ax.get_aspect(), interpolation="none", **whole_axes)


def curves(ax: Axes, x: ArrayLike, rows: ArrayLike, **look: Any) -> None:
    """A curve for each row, as one line with breaks: far quicker than `ax.plot` for each."""
    points = np.array(np.broadcast_arrays(x, rows), float)
    broken = np.pad(points, [(0, 0), (0, 0), (0, 1)], constant_values=np.nan)
    ax.plot(*broken.reshape(2, -1), **look)


def surface(
    ax: Axes,
    heights: ArrayLike,
    limit: float,
    *,
    labels: tuple[str, str] = ("u", "v"),
    ghost: ArrayLike | None = None,
    scale: tuple[str, str] | None = None,
    lids: bool = False,
    colours: Colormap = style.SIGNED,
) -> None:
    """Draw heights over a square grid in three dimensions, on a BLANK panel.

    Heights of ±`limit` fill the picture; `scale` names those two heights, and `lids` marks them
    as a tolerance. The rim of the surface `ghost` is drawn as a target.
    """

    def project(u: Any, v: Any, z: Any) -> Floats:
        """Where a point of the cube [−1, 1]³ falls on the panel, seen from the front right."""
        x, y = 0.5 + 0.32 * u + 0.15 * v, 0.5 - 0.055 * u + 0.14 * v + 0.27 * z
        return np.stack([0.14 + 0.86 * x if scale else x, y], axis=-1)

    z = np.clip(np.asarray(heights, float) / limit, -1.25, 1.25)
    u, v = square(1, len(z))
    points = project(u, v, z)

    loop = np.array([-1, 1, 1, -1, -1]), np.array([-1, -1, 1, 1, -1])
    floor, ceiling = project(*loop, -1), project(*loop, 1)
    tops = ceiling[:4] if lids else points[[0, 0, -1, -1], [0, -1, -1, 0]]
    cage = [floor, *np.stack([floor[:4], tops], axis=1)]
    if scale:
        notch = np.array([0.012, 0])
        cage.append(np.array([floor[0] - notch, floor[0], ceiling[0], ceiling[0] - notch]))
        for text, (x, y) in zip(scale, (floor[0], ceiling[0]), strict=True):
            ax.text(x - 0.02, y, text, ha="right", va="center")
    lines = LineCollection(cage, color="#b4bac6", linewidth=0.7, zorder=0.6, clip_on=False)
    ax.add_collection(lines, autolim=False)
    if lids:
        lid: style.Line = style.TOLERANCE | {"linewidth": 1.6, "clip_on": False}
        ax.plot(*floor.T, **lid, zorder=0.6)
        ax.plot(*ceiling.T, **lid)

    # The grid's cells, coloured by height. Back rows come first, so nearer tiles hide them.
    middles = (z[:-1, :-1] + z[:-1, 1:] + z[1:, :-1] + z[1:, 1:]) / 4
    fills = colours(0.5 + middles[::-1].ravel() / 2)
    edges = fills * [0.68, 0.68, 0.68, 1]
    tiles = QuadMesh(points[::-1], fc=fills, ec=edges, lw=0.35, zorder=0.7, clip_on=False)
    ax.add_collection(tiles, autolim=False)

    if ghost is not None:
        edge = project(u, v, np.asarray(ghost, float) / limit)
        rim = np.concatenate([edge[0], edge[:, -1], edge[-1, ::-1], edge[::-1, 0]])
        ax.plot(*rim.T, **style.TARGET, clip_on=False)
    for text, spot in zip(labels, [(0, -1.4), (1.3, 0)], strict=True):
        x, y = project(*spot, -1)
        ax.text(x, y, text, **style.CENTRED, style="italic")


def labels(
    ax: Axes, spots: ArrayLike, texts: Sequence[str], colours: Any, size: float = style.TYPE
) -> None:
    """Many short labels, each centred on its spot: far quicker than `ax.text` for each."""
    where: dict[str, Any] = {"offsets": spots, "offset_transform": ax.transData}
    points = Affine2D().scale(ax.figure.dpi / 72)
    outlines = [_outline(text, size) for text in texts]
    look: dict[str, Any] = {"fc": colours, "lw": 0, "snap": False, "zorder": 4}
    ax.add_collection(PathCollection(outlines, transform=points, **where, **look), autolim=False)


@cache
def _outline(text: str, size: float) -> Path:
    letters = TextPath((0, 0), text, size=size)
    middle = letters.get_extents().intervalx.mean()
    return letters.transformed(Affine2D().translate(-middle, -0.28 * size))


def message(ax: Axes, text: str) -> None:
    """Words in the middle of a panel, for a state that has nothing to draw."""
    card = {"facecolor": style.PAPER, "edgecolor": style.FAINT, "boxstyle": "round,pad=0.6"}
    ax.text(0.5, 0.5, text, transform=ax.transAxes, **style.CENTRED, bbox=card, zorder=9)


def heatmap_panel(
    view: View, title: str, alt: str, values: Floats, unit: str, R: str = "1", **panel: Any
) -> Axes:
    """Values on the box [−R, R]², as colours. They come in a unit, which the colour bar names."""
    box = {"x": symmetric("u", R), "y": symmetric("v", R), "aspect": "equal"}
    colours = style.SIGNED, symmetric(unit=unit).ticks
    ax = view.panel(title, alt=alt, colourbar=colours, **box | panel)
    heatmap(ax, values, -1, 1)
    return ax


def target_panel(
    view: View, title: str, alt: str, t: Floats, f: Floats, net: Floats | None = None, **panel: Any
) -> Axes:
    """The graph of a target's values f at the points t, and of a network's if they are given."""
    fitted = {"x": Axis(t[0], t[-1], "x"), "y": around(f)}
    ax = view.panel(title, alt=alt, **fitted | panel)
    ax.plot(t, f, label="f", **style.TARGET)
    if net is not None:
        ax.plot(t, net, label="network", **style.NETWORK)
    return ax


def tolerance_panel(
    view: View, title: str, alt: str, x: Axis, unit: str = "ε", **panel: Any
) -> Axes:
    """Axes for an error in units of the tolerance, with the two lines that it must not cross."""
    ax = view.panel(title, alt=alt, x=x, y=symmetric(unit=unit, reach=1.25), **panel)
    curves(ax, [x.start, x.end], [[-1], [1]], **style.TOLERANCE)
    return ax


def rate_panel(
    view: View, title: str, alt: str, xlabel: str, errors: dict, chosen: int = 0, **panel: Any
) -> Axes:
    """Errors by size, on logarithmic axes, with a dot at the size that is chosen, if any."""
    sizes, heights = list(errors), list(errors.values())
    across = LogAxis(sizes[0] / 1.3, sizes[-1] * 1.3, xlabel, in_full(*sizes))
    up = LogAxis(min(min(heights) / 2, max(heights) / 200), max(heights) * 3)  # two ticks or more
    ax = view.panel(title, alt=alt, **{"x": across, "y": up} | panel)
    ax.plot(sizes, heights, label="measured", **style.MEASURED)
    if chosen:
        ax.plot(chosen, errors[chosen], **style.HERE)
    return ax
