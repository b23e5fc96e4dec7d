"""A redraw in Jupyter, against `interact` drawing the same picture on a new pyplot figure.

Both sides run the same function at the same resolution, from the change of a control to the
encoded image. Ours meets each state for the first time when it is timed.
"""

import contextlib
import io
import random
import statistics
import time
from collections.abc import Iterator, Sequence
from typing import Any

import ipywidgets
import matplotlib
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.pylabtools import select_figure_formats
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize

from benchmarks.ratios import Ratio
from lecture_code import explore
from lecture_code.explore import style
from lecture_code.explore.canvas import handles
from lecture_code.explore.view import spelt_out
from lecture_code.explore.widget import ExplorerWidget

MOVES = 15


class PyplotView:
    """The panels of a frame as subplots of a new figure, as one would write them for `interact`."""

    def __init__(self, sizes: list[tuple[int, int]]) -> None:
        widths, heights = zip(*sizes, strict=True)
        inches = sum(widths) / style.DPI, max(heights) / style.DPI
        self.figure, axes = pyplot.subplots(
            1, len(sizes), figsize=inches, dpi=style.DPI, width_ratios=widths, squeeze=False
        )
        self.figure.subplots_adjust(0.02, 0.02, 0.98, 0.89, wspace=0.04)
        self.unused = list(axes[0])

    def panel(self, title: str = "", *, alt: str, size: Any = None, **settings: Any) -> Axes:
        return self._set_up(self.unused.pop(0), title=title, **spelt_out(**settings))

    def _set_up(
        self,
        ax: Axes,
        axes: bool = True,
        grid: bool = False,
        colourbar: Any = None,
        legend: Any = None,
        **settings: Any,
    ) -> Axes:
        for name in ("xticks", "yticks"):
            if isinstance(ticks := settings.get(name), dict):
                settings |= {name: list(ticks), f"{name[:-1]}labels": list(ticks.values())}
        scales = {key: settings.pop(key) for key in ("xscale", "yscale") if key in settings}
        ax.set(**scales, **settings)
        if legend:
            ax.legend(handles(legend).values(), legend)
        ax.grid(grid)
        ax.axis(axes)
        if axes:
            self.figure.subplots_adjust(0.1, 0.16, 0.97, wspace=0.35)
        if colourbar:
            colours, ticks = colourbar
            scale = ScalarMappable(Normalize(min(ticks), max(ticks)), colours)
            self.figure.colorbar(scale, ax=ax).set_ticks(list(ticks), labels=ticks.values())
        return ax

    def success(self, words: str) -> None:
        print(words)


def _with_interact(explorer: explore.Explorer) -> Sequence[Any]:
    sizes = [picture.size for picture in explorer.frame().pictures]

    def draw(**values: Any) -> None:
        with matplotlib.rc_context(style.RC):
            print(explorer.draw(PyplotView(sizes), **values))
            for ax in pyplot.gcf().axes:
                if ax.get_legend_handles_labels()[0]:
                    ax.legend()
            pyplot.show()

    sliders = {
        name: ipywidgets.SelectionSlider(options=control.values, index=control.start)
        for name, control in explorer.controls.items()
    }
    ipywidgets.interact(draw, **sliders)
    return list(sliders.values())


def _walk(explorer: explore.Explorer) -> Iterator[tuple[int, int]]:
    """Moves of one control to another stop, each reaching a state not seen before."""
    chance, state = random.Random(0), explorer.start
    seen = {state}
    for _ in range(MOVES):
        moves = [
            (k, stop)
            for k, control in enumerate(explorer.controls.values())
            for stop in range(len(control.values))
            if (*state[:k], stop, *state[k + 1 :]) not in seen
        ]
        if moves:
            k, stop = chance.choice(moves)
            state = (*state[:k], stop, *state[k + 1 :])
            seen.add(state)
            yield k, stop


def _seconds(controls: Sequence[Any], moves: list[tuple[int, int]]) -> float:
    """The median CPU time of a move."""
    times = []
    for k, stop in moves:
        began = time.process_time()
        if isinstance(controls[k], ipywidgets.Checkbox):
            controls[k].value = bool(stop)
        else:
            controls[k].index = stop
        times.append(time.process_time() - began)
    return statistics.median(times)


def measure(names: Sequence[str] = ()) -> Iterator[Ratio]:
    select_figure_formats(InteractiveShell.instance(), {"png"})
    pyplot.switch_backend("module://matplotlib_inline.backend_inline")
    slowest = (0.0, "")
    for explorer in (getattr(explore, name)() for name in names or explore.names()):
        if not explorer.controls:
            continue
        with contextlib.redirect_stdout(io.StringIO()) as shown:
            controls = list(explorer.controls.values())
            ours = ExplorerWidget(
                explorer.frame, controls, explorer.start, explorer.frame(), ""
            ).inputs
            theirs = _with_interact(explorer)
            moves = list(_walk(explorer))
            _seconds(theirs, moves)  # untimed: it fills the library's caches, for both sides
            _seconds(theirs, list(enumerate(explorer.start)))
            slow, fast = _seconds(theirs, moves), _seconds(ours, moves)
        # `interact` swallows exceptions, and a failed redraw would be timed as a quick one.
        assert shown.getvalue().count("<Figure size") > 2 * len(moves), shown.getvalue()
        yield Ratio(
            f"Redraw of `{explorer.name}`, times faster than `interact`",
            slow / fast,
            at_least=3,
            detail=f"{1e3 * fast:.0f} ms against {1e3 * slow:.0f} ms, median of {len(moves)} moves",
        )
        slowest = max(slowest, (fast, explorer.name))
    yield Ratio("Slowest redraw, ms", 1e3 * slowest[0], at_most=100, detail=f"`{slowest[1]}`")
