"""One panel's figure, kept from frame to frame so that only its data is drawn again.

Axes, ticks and labels cost far more to draw than curves do, so they are drawn once and restored
as a background: matplotlib's blitting. A frame that alters them is drawn in full.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from PIL import Image

from lecture_code.explore import style

TITLE_HEIGHT, TITLE_POINTS = 0.34, 11.5  # inches, points
LEGEND_ROW = 0.23  # inches
LOOKS = ("color", "facecolor", "alpha", "linestyle", "linewidth", "marker", "markersize")


def handles(entries: Mapping[str, style.Line | str]) -> dict[str, Artist]:
    """What a legend shows for each entry: a patch for a colour, and a line for a line's style."""
    return {
        label: Patch(color=look) if isinstance(look, str) else Line2D([], [], **look)
        for label, look in entries.items()
    }


class Canvas:
    """The arguments are those of `View.panel`. A `still` gets a slower, self-fitting layout."""

    def __init__(
        self,
        still: bool,
        size: tuple[float, float] = style.NORMAL,
        axes: bool = True,
        grid: bool = False,
        legend: Mapping[str, style.Line | str] | None = None,
        colourbar: tuple[Colormap, Mapping[float, str]] | None = None,
        **settings: Any,
    ) -> None:
        self.figure = Figure(size, style.DPI)
        self.agg = FigureCanvasAgg(self.figure)
        self.title = self.figure.text(0.5, 1 - 0.22 / size[1], "", ha="center")
        self.title.set(animated=True, clip_on=False)  # drawn last, and never part of a background
        left, right, bottom = 0.04, 0.04, 0.04
        if axes:
            left = 0.76 if "ylabel" in settings else 0.57
            right, bottom = 0.22, 0.48 if "xlabel" in settings else 0.28
        if colourbar:
            left, right = left - 0.12 * axes, 0.72
        self._margins, self._still = (left, right, bottom), still
        self._labelled, self._looks = legend is None, ""
        self._legend: Any = None
        self._show_legend(handles(legend or {}))
        self.ax = self.figure.add_subplot()
        self._add_ticks("x", self.ax.xaxis, settings)
        self._add_ticks("y", self.ax.yaxis, settings)
        self.ax.set(**settings)
        self.ax.grid(grid)
        self.ax.spines[:].set_zorder(0.5)  # beneath the data, like the rest of the background
        if not axes:
            self.ax.set_axis_off()
        if colourbar:
            colours, ticks = colourbar
            scale = ScalarMappable(Normalize(min(ticks), max(ticks)), colours)
            bar = self.figure.colorbar(scale, cax=self.ax.inset_axes((1.04, 0, 0.05, 1)))
            bar.set_ticks(list(ticks), labels=list(ticks.values()))
            bar.ax.spines[:].set_visible(False)
        self.reusable, self._limits = not still, ""

    def _add_ticks(self, name: str, axis: Axis, settings: dict[str, Any]) -> None:
        """Few ticks, labelled in plain text: mathtext is slow."""
        scale = settings.pop(f"{name}scale", "linear")
        self.ax.set(**{f"{name}scale": scale})
        if scale == "log":
            axis.set_major_locator(LogLocator(numticks=6))
        elif scale == "linear":
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(lambda x, _: _power(x) if scale == "log" else style.number(x, 4))
        if isinstance(ticks := settings.get(f"{name}ticks"), Mapping):
            axis.set_ticks(list(settings.pop(f"{name}ticks")), list(ticks.values()))

    def _show_legend(self, entries: Mapping[str, Artist]) -> None:
        """Put these entries under the axes, where they hide nothing, in as few rows as will fit."""
        looks = repr([(label, _look(artist)) for label, artist in entries.items()])
        if looks == self._looks:
            return
        if self._legend:
            self._legend.remove()
        self._legend_height, self._looks, self._legend = 0.0, looks, None
        for columns in range(len(entries), 0, -1):
            self._legend = self.figure.legend(
                entries.values(), entries, loc="lower center", ncols=columns, borderaxespad=0
            )
            if columns == 1 or self._legend.get_window_extent().width <= self.figure.bbox.width:
                self._legend_height = LEGEND_ROW * math.ceil(len(entries) / columns) + 0.04
                break
            self._legend.remove()
        (width, height), (left, right, bottom) = self.figure.get_size_inches(), self._margins
        foot, top = (self._legend_height + bottom) / height, 1 - TITLE_HEIGHT / height
        self.figure.subplots_adjust(left / width, foot, 1 - right / width, top)
        self._background: Any = None

    def begin(self, title: str, xlim: Any, ylim: Any) -> None:
        """Make the axes ready for a frame's data."""
        if title != self.title.get_text():
            self.title.set(text=title, fontsize=TITLE_POINTS)
            excess = self.title.get_window_extent().width / (0.97 * self.figure.bbox.width)
            self.title.set_fontsize(TITLE_POINTS / max(1, excess))
        self.ax.set_prop_cycle(None)
        if (limits := repr((xlim, ylim))) != self._limits:
            self._limits, self._background = limits, None
            self.ax.set_xlim(xlim, auto=xlim is None)
            self.ax.set_ylim(ylim, auto=ylim is None)
            self.reusable &= xlim is not None and ylim is not None
            self._note_background()

    def finish(self) -> Image.Image:
        """The frame's picture. If the canvas can be used again, its data is then removed."""
        sizes = [text.get_fontsize() for text in (self.title, *self.ax.texts) if text.get_text()]
        if any(artist.stale for artist in self._fixed) or self._layout() != self._fixed_layout:
            self.reusable = False  # the frame has altered the background
        if self._labelled:  # show whatever has a `label`, unless the explorer made a legend itself
            made = {*self.figure.legends, *(axes.get_legend() for axes in self.figure.axes)}
            artists, labels = self.ax.get_legend_handles_labels()
            entries = dict(zip(labels, artists, strict=True))
            self._show_legend({} if made - {None, self._legend} else entries)
        if self._still:
            height, foot = self.figure.get_figheight(), self._legend_height
            room = (0, foot / height, 1, 1 - (foot + TITLE_HEIGHT - 0.04) / height)
            self.figure.set_layout_engine("constrained", rect=room)
        if self.reusable:
            self._blit([artist for artist in self.ax.get_children() if artist not in self._fixed])
        else:
            self.agg.draw()
        self.figure.draw_artist(self.title)
        picture = Image.fromarray(np.asarray(self.agg.buffer_rgba())).convert("RGB")
        picture.info["smallest_font"] = min([style.TYPE, *sizes])  # points, for the check of slides
        return picture

    def _blit(self, data: list[Artist]) -> None:
        shown = sorted(filter(Artist.get_visible, data), key=Artist.get_zorder)
        if outdated := self._background is None:
            for artist in shown:
                artist.set_visible(False)
            self.agg.draw()
            self._background = self.agg.copy_from_bbox(self.figure.bbox)
        self.agg.restore_region(self._background)
        for artist in shown:
            artist.set_visible(True)
            self.ax.draw_artist(artist)
        for artist in data:
            artist.remove()
        self.ax.containers.clear()
        if outdated:
            self._note_background()

    def _note_background(self) -> None:
        self._fixed, self._fixed_layout = set(self.ax.findobj(include_self=False)), self._layout()
        for artist in self._fixed:
            artist.stale = False  # matplotlib sets this again when the artist is changed

    def _layout(self) -> tuple[Any, ...]:
        """The settings to compare between frames: if one changes, the background is drawn again."""
        ax = self.ax
        shape = ax.get_aspect(), ax.get_box_aspect(), ax.get_position(original=True).bounds
        counts = len(self.figure.get_children()), len(ax.child_axes)
        return ax.get_xlim(), ax.get_ylim(), ax.axison, shape, counts


def _look(artist: Artist) -> list[Any]:
    return [get() for name in LOOKS if (get := getattr(artist, f"get_{name}", None))]


def _power(x: float) -> str:
    """A tick of a logarithmic axis, as a power of ten if it is one."""
    mantissa, exponent = f"{x:.2e}".split("e")
    if float(mantissa) != 1 or int(exponent) in (0, 1):
        return style.number(x)
    return "10" + style.superscript(int(exponent))
