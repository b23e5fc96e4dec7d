"""What an explorer's function draws on, and the frame that results."""

from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from PIL import Image

from lecture_code.explore.axes import Axis, LogAxis
from lecture_code.explore.canvas import Canvas

CANVASES_KEPT = 24


@dataclass(frozen=True)
class Frame:
    """One state of an explorer: a picture and its alt text for each panel, and the read-out."""

    pictures: list[Image.Image]
    alts: list[str]
    readout: str
    success: str


def spelt_out(x: Axis | None = None, y: Axis | None = None, **settings: Any) -> dict[str, Any]:
    """A panel's settings, with `x` and `y` as arguments of `Axes.set`. A log y has a grid."""
    implied: dict[str, Any] = {"grid": isinstance(y, LogAxis)}
    for letter, axis in [("x", x), ("y", y)]:
        if axis:
            named = {"scale": axis.scale, "label": axis.label, "ticks": axis.ticks}
            implied |= {letter + name: value for name, value in named.items() if value is not None}
            implied[f"{letter}lim"] = axis.start, axis.end
    return implied | settings


class View:
    """Hands out panels for one frame. `canvases` are those kept from earlier frames."""

    def __init__(self, canvases: dict[str, Canvas], still: bool = False) -> None:
        self._canvases, self._still = canvases, still
        self._panels: list[tuple[str, Canvas, str]] = []
        self._success = ""

    def panel(self, title: str = "", *, alt: str, **settings: Any) -> Axes:
        """Add a panel, and return its axes to draw data on. `alt` says what it shows.

        Give both limits and all other settings here, and redrawing is several times faster. The
        settings are `x`, `y`, `size`, `axes`, `grid`, `legend`, `colourbar` and `Axes.set`'s.
        """
        settings = spelt_out(**settings)
        xlim, ylim = settings.pop("xlim", None), settings.pop("ylim", None)
        key = repr((len(self._panels), xlim is None, ylim is None, settings))
        canvas = self._canvases.pop(key, None) or Canvas(self._still, **settings)
        canvas.begin(title, xlim, ylim)
        self._panels.append((key, canvas, alt))
        return canvas.ax

    def success(self, words: str) -> None:
        """Tell the reader that this state meets the challenge."""
        self._success = words

    def finish(self, readout: str) -> Frame:
        """Draw the panels, and keep their canvases for the next frame."""
        pictures = [canvas.finish() for _, canvas, _ in self._panels]
        self._canvases.update({key: canvas for key, canvas, _ in self._panels if canvas.reusable})
        for key in list(self._canvases)[:-CANVASES_KEPT]:
            del self._canvases[key]
        return Frame(pictures, [alt for _, _, alt in self._panels], readout, self._success)
