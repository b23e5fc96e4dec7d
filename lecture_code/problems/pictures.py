"""The self-check's picture: how each case went, and a closer look at the worst."""

from collections.abc import Sequence

import numpy as np

from lecture_code.explore import Axis, Explorer, View, figure, style
from lecture_code.problems.model import Sketch, Verdict
from lecture_code.problems.results import Result

_FURTHEST = 8  # powers of ten that the chart shows on either side of the tolerance


def picture(result: Result) -> Explorer | None:
    """A figure for a notebook to show, unless nothing could be measured."""
    verdicts = result.verdicts
    worst = max(range(len(verdicts)), key=lambda i: (not verdicts[i].passed, _excess(verdicts[i])))
    with np.errstate(all="ignore"):
        sketch = draw() if (draw := verdicts[worst].draw) else None
    measured = any(verdict.error is not None for verdict in verdicts)
    if not (measured or sketch):
        return None

    @figure(caption="")
    def self_check(view: View) -> None:
        if measured:
            _draw_cases(view, verdicts)
        if sketch:
            _draw_sketch(view, f"Case {worst + 1}" + ", the worst" * measured, sketch)

    return self_check


def _excess(verdict: Verdict) -> float:
    """The error over the tolerance, as a power of ten."""
    if verdict.error is None or verdict.tolerance is None:
        return -np.inf
    return float(np.log10(max(verdict.error / verdict.tolerance, 10.0**-_FURTHEST)))


def _draw_cases(view: View, verdicts: Sequence[Verdict]) -> None:
    heights = np.array([min(_excess(verdict), _FURTHEST) for verdict in verdicts])
    passed = np.array([verdict.passed for verdict in verdicts])
    reach = int(np.abs(heights[np.isfinite(heights)]).max()) + 1
    powers = [k for k in range(-reach, reach + 1) if k % (1 + reach // 3) == 0]
    ticks = {k: f"10{style.superscript(k)}" if k else "1" for k in powers}
    marks: dict[str, style.Line] = {
        "pass": {"color": style.BLUE, "marker": "o", "linestyle": "none"},
        "fail": {"color": style.VERMILION, "marker": "X", "linestyle": "none", "markersize": 8},
    }
    numbers = np.arange(1, len(verdicts) + 1)
    ax = view.panel(
        "Error ÷ tolerance",
        alt=f"The error of each case beside its tolerance: {passed.sum()} of {len(passed)} pass.",
        x=Axis(0.4, len(verdicts) + 0.6, "case", numbers[:: 1 + len(numbers) // 11].tolist()),
        y=Axis(-reach - 0.2, reach + 0.2, ticks=ticks),
        legend=marks | {"limit": style.TOLERANCE},
    )
    ax.axhline(0, **style.TOLERANCE)
    ax.plot(numbers[passed], heights[passed], **marks["pass"])
    ax.plot(numbers[~passed], heights[~passed], **marks["fail"])


def _draw_sketch(view: View, title: str, sketch: Sketch) -> None:
    # Fold a very large or small unit into the label, where it cannot collide with the title.
    size = max(np.abs(sketch.y[np.isfinite(sketch.y)]).max(initial=0), sketch.band or 0)
    power = int(np.floor(np.log10(size))) if size and not 0.1 < size < 1000 else 0
    unit = 10.0**power
    legend = {sketch.band_label: style.TOLERANCE} if sketch.band else {}
    ticks = {"xticks": sketch.ticks, "yticks": sketch.ticks} if sketch.ticks else {}
    ax = view.panel(
        title,
        alt=f"A graph of {sketch.y_label} against {sketch.x_label}.",
        xlabel=sketch.x_label,
        ylabel=sketch.y_label + f" ÷ 10{style.superscript(power)}" * bool(power),
        legend=legend | ({sketch.point_label: style.HERE} if sketch.point else {}),
        **ticks,
    )
    ax.plot(sketch.x, sketch.y / unit, **style.ERROR)
    if sketch.band:
        for edge in (sketch.band, -sketch.band):
            ax.axhline(edge / unit, **style.TOLERANCE)
    if sketch.point:
        ax.plot(sketch.point[0], sketch.point[1] / unit, **style.HERE)
