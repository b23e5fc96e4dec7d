"""The framework, on small explorers made for the purpose."""

import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

import lecture_code as lc
from lecture_code.explore import (
    Axis,
    Choice,
    LogAxis,
    Slider,
    Switch,
    View,
    explorer,
    plots,
    stills,
    style,
)
from lecture_code.explore.definition import STILLS_ONLY
from lecture_code.explore.widget import ExplorerWidget

WIDGET = "application/vnd.jupyter.widget-view+json"


@explorer(
    caption="A line & more.",
    printed={"shift": "up"},
    slope=Slider("slope", [0.1, 0.3, 1e-4], start=0.3),
    shift=Choice("shift", {"none": 0, "up": 1}),
    fail=Switch("fail"),
)
def line(view, slope, shift, fail):
    if fail:
        raise ArithmeticError("no line")
    view.panel(alt=f"Slope {slope}.", xlim=(0, 1), ylim=(0, 2)).plot([shift, shift + slope])
    if shift:
        view.success("Up.")
    return f"<b> {slope + shift}"


def test_a_call_chooses_the_start_by_value_or_by_text():
    assert line().start == (1, 0, 0)
    assert line(slope=0.1 + 0.2, shift="up").start == (1, 1, 0)
    assert line(slope="10⁻⁴", shift=1, fail=True).start == (2, 1, 1)
    assert line.start == (1, 0, 0)


def test_the_state_for_print_gives_way_to_a_start_that_the_chapter_chose():
    assert line().in_print().start == (1, 1, 0)
    assert line(slope=0.1).in_print().start == (0, 0, 0)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match=r"slope has no stop at 5; it has 0\.1, 0\.3, 10⁻⁴"):
        line(slope=5)
    with pytest.raises(TypeError, match="no control called tilt; it has slope, shift, fail"):
        line(tilt=1)
    with pytest.raises(ValueError, match="two or more stops, all different"):
        Slider("x", [1, 1.0])
    with pytest.raises(AttributeError, match=r"no explorer is called 'nothing'.*multiply"):
        lc.explore.nothing()


@pytest.mark.parametrize(
    "act",
    [
        lambda ax: ax.set_xlabel("label"),
        lambda ax: ax.set_xticks([0.3]),
        lambda ax: ax.set_ylim(0, 9),
        lambda ax: ax.set_yscale("symlog"),
        lambda ax: ax.set_title("title", loc="left"),
        lambda ax: ax.set_facecolor("red"),
        lambda ax: ax.grid(True),
        lambda ax: ax.spines["top"].set_visible(True),
        lambda ax: ax.tick_params(labelleft=False),
        lambda ax: [label.set_color("red") for label in ax.get_xticklabels()],
        lambda ax: ax.set_axis_off(),
        lambda ax: ax.twinx(),
        lambda ax: ax.inset_axes((0.5, 0.5, 0.3, 0.3)),
        lambda ax: ax.legend(["key"]),
        lambda ax: (ax.plot([1, 0], label="key"), ax.legend()),
        lambda ax: (ax.plot([1, 0], label="key"), ax.figure.legend()),
        lambda ax: ax.twinx().legend(handles=ax.plot([1, 0], label="key")),
        lambda ax: ax.bar([0.5], [1], 0.2),
        lambda ax: ax.contourf([[0, 1], [1, 3]]),
        lambda ax: ax.annotate("note", (0.2, 0.2), (0.6, 1), arrowprops={}),
        lambda ax: [ax.text(0.5, 1, "gj⁻⁵", rotation=r, color=c) for r, c in [(0, "r"), (60, "b")]],
        lambda ax: ax.text(0.97, 1, "runs off the edge"),
    ],
)
def test_a_reused_panel_is_what_matplotlib_draws_and_keeps_nothing_from_the_last_frame(act):
    expected = []

    @explorer(caption="", on=Switch("on"))
    def acting(view, on):
        ax = view.panel(alt="", xlim=(0, 1), ylim=(0, 2))
        ax.plot([0.2, 1.1])
        if on:
            act(ax)
        return ""

    @cache
    def by_matplotlib(on):
        @explorer(caption="", on=Switch("on"))
        def whole(view, on):
            acting.draw(view, on)
            figure = view._panels[0][1].figure
            FigureCanvasAgg(figure).draw()
            expected.append(np.array(figure.canvas.buffer_rgba())[..., :3])

        whole.frame((on,))
        return expected[-1]

    for on in (0, 1, 0, 1):
        difference = np.abs(np.asarray(acting.frame((on,)).pictures[0], int) - by_matplotlib(on))
        assert difference.max() < 100 and difference.mean() < 0.05


def test_labels_make_the_legend_and_it_follows_the_state():
    def drawing(labelled):
        @explorer(caption="", colour=Choice("colour", ["none", "red", "blue"]))
        def draw(view, colour):
            legend = {} if colour == "none" else {"up": {"color": colour}}
            settings = {"x": Axis(0, 1, "x", {0: "low"}), "y": LogAxis(1, 100)}
            if not labelled:
                settings = {"xlim": (0, 1), "xlabel": "x", "xticks": {0: "low"}, "legend": legend}
                settings |= {"ylim": (1, 100), "yscale": "log", "grid": True}
            ax = view.panel(alt="", **settings)
            ax.plot([2, 50], color=colour, label="up" if legend else None)
            ax.plot([50, 2], visible=False)

        return draw

    reused = drawing(labelled=True)
    for k in (1, 2, 2, 0, 1):
        assert reused.frame((k,)).pictures == drawing(labelled=False).frame((k,)).pictures


def test_axes_are_built_once_and_the_readers_own_style_is_left_alone():
    seen = []

    @explorer(caption="", R=Slider("R", [1, 2]))
    def widening(view, R):
        seen.append(view.panel(f"R = {R}", alt="", xlim=(-R, R), ylim=(0, 1), xlabel="x"))
        seen[-1].plot([0, 1])

    with matplotlib.rc_context({"font.size": 31}):
        narrow, wide, again = (widening.frame((k,)).pictures[0] for k in (0, 1, 0))
        assert matplotlib.rcParams["font.size"] == 31
    assert seen[0] is seen[1] is seen[2]
    assert narrow == again != wide


def test_a_notebook_gets_a_widget_and_then_a_still_that_needs_no_kernel(monkeypatch):
    shown = []
    monkeypatch.setattr("lecture_code.explore.widget.display", lambda data, raw: shown.append(data))
    monkeypatch.delenv(STILLS_ONLY, raising=False)
    data, metadata = line()._repr_mimebundle_()
    assert [set(output) for output in shown] == [{WIDGET, "text/plain"}]
    assert set(data) == {"text/html", "image/png", "text/plain"}
    assert data["text/plain"] == "<explorer line at [1, 0, 0]>"
    assert metadata["image/png"]["alt"] == "Slope 0.3."
    monkeypatch.setenv(STILLS_ONLY, "1")
    assert set(line()._repr_mimebundle_()[0]) == {"image/png", "text/plain"}
    assert len(shown) == 1


def test_showing_an_explorer_draws_it_once(monkeypatch):
    monkeypatch.delenv("LECTURE_CODE_STILLS", raising=False)
    shown, draws = line(), []
    shown.draw = lambda view, **stops: draws.append(stops) or line.draw(view, **stops)
    data, _ = shown._repr_mimebundle_()
    assert "explorer-still" in data["text/html"] and len(draws) == 1


def test_the_widget_follows_its_controls_and_owns_up_to_a_failure():
    widget = ExplorerWidget(
        line.frame, [*line.controls.values()], line.start, line.frame(), line.caption
    )
    before = widget.images[0].value
    widget.inputs[1].label = "up"
    assert widget.images[0].value != before
    assert re.fullmatch(r"&lt;b&gt; 1\.3 <b .*>Up\.</b>", widget.readout.value)
    with pytest.raises(ArithmeticError):
        widget.inputs[2].value = True
    assert "no line" in widget.readout.value


@given(st.floats(1e-300, 1e300))
@settings(derandomize=True, deadline=None)
def test_numbers_read_back_and_bounds_stay_bounds(x):
    def read(text):
        text = re.sub("^10(?=[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])", "1×10", text).replace("×10", "e").replace(",", "")
        return float(text.translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")))

    assert read(style.number(x)) == pytest.approx(x, rel=0.05, abs=0)
    assert style.number(-x) == "−" + style.number(x)
    assert x <= read(style.upper(x)) <= 1.1 * x


def test_exponents_indices_and_counts_are_written_as_in_the_book():
    assert (style.superscript(-12), style.subscript(10)) == ("⁻¹²", "₁₀")
    assert (style.count(1, "layer"), style.count(2048, "neuron")) == ("1 layer", "2,048 neurons")


def test_the_manuals_example_runs(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/building.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.S)[1], names)
    assert names["taylor_sine"](degree=7).frame().success == "Within a thousandth."
    names["tanh_graph"]().save(tmp_path / "look.png")
    with Image.open(tmp_path / "look.png") as saved:
        assert np.ptp(saved) > 200


def test_a_still_breaks_its_readout_between_items():
    assert stills._wrap("4 bits · λ = 1 · measured error 0.5", 30) == [
        "4 bits · λ = 1",
        "measured error 0.5",
    ]
    assert stills._wrap("one item that is too long", 16) == ["one item that is", "too long"]


@pytest.mark.parametrize("name", ["fresh", "multiply", "plots", "Slider"])
def test_a_new_figure_is_found_by_its_name_unless_that_is_taken(name, tmp_path, monkeypatch):
    text = f'@figure(\n    caption="A def (ε)."\n)\ndef {name}(view): ...\ndef helper(): ...\n'
    (tmp_path / "mine.py").write_text(text, encoding="utf-8")
    before = set(lc.explore.names())
    monkeypatch.setattr(lc.explore, "__path__", [*lc.explore.__path__, str(tmp_path)])
    monkeypatch.setattr(lc.explore, "_modules", lc.explore._modules.__wrapped__)
    if name == "fresh":
        assert set(lc.explore.names()) == before | {name}
    else:
        with pytest.raises(ImportError, match=f"lc.explore.{name} is already taken"):
            lc.explore.names()


def test_one_explorer_loads_neither_the_other_chapters_nor_pyplot():
    script = "import sys, lecture_code as lc; lc.explore.hunt().frame(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "lecture_code.explore.multiplication" in loaded
    assert not {"lecture_code.explore.depth", "matplotlib.pyplot", "ipywidgets"} & set(loaded)


@pytest.mark.parametrize("name", ["multiply", "ridges", "neuron"])
def test_a_reused_canvas_draws_what_a_new_one_does(name):
    used = getattr(lc.explore, name)()
    states = list(used.states())[:: len(used) // 8]
    for state in states:
        used.frame(state)
    for state in states[::-3]:
        assert used.frame(state).pictures == used.at(state).frame().pictures


def test_a_heatmap_fills_the_axes_with_its_first_row_at_the_bottom():
    view = View({})
    plots.heatmap(view.panel(alt="", **plots.BLANK), [[-1, 0], [0, 1]], -1, 1)
    picture = view.finish("").pictures[0]
    for spot, level in [((20, picture.height - 20), 0.0), ((picture.width - 20, 80), 1.0)]:
        assert picture.getpixel(spot) == style.SIGNED(level, bytes=True)[:3]
