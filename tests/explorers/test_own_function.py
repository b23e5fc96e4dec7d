"""An explorer with a `Function` control takes the reader's f."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import BarycentricInterpolator

from course_tools.explorers import EXPLORER_TEXT
from lecture_code import explore
from lecture_code.explore import Function, explorer, style
from lecture_code.explore.widget import ExplorerWidget

TAKERS = [
    (name, key)
    for name in explore.names()
    for key, control in getattr(explore, name).controls.items()
    if isinstance(control, Function)
]


@explorer(caption="", f=Function("f", {"sum": np.add, "product": np.multiply}, n=2))
def table(view, f):
    return str(f(np.array([[1], [2]]), np.array([3, 4])).tolist())


@given(st.integers(-9, 9))
@settings(derandomize=True, deadline=None, max_examples=10)
def test_a_function_of_numbers_becomes_one_of_arrays(k):
    mine = table(f=lambda x, y: max(x, y - k))
    expected = [[float(max(x, y - k)) for y in (3, 4)] for x in (1, 2)]
    assert mine.frame().readout == str(expected)
    assert mine(f="sum").frame().readout == "[[4, 5], [5, 6]]"
    assert table.controls["f"].texts == ["sum", "product"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("f", [lambda *x: 500 + 40 * math.cos(2 * sum(x)), lambda *x: 0])
@pytest.mark.parametrize(("name", "key"), TAKERS)
def test_each_explorer_draws_it_and_the_site_keeps_the_still(name, key, f):
    theirs = getattr(explore, name)
    mine = theirs(**{key: f})
    frame = mine.frame()
    assert frame.pictures != theirs.frame().pictures
    widget = ExplorerWidget(mine.frame, [*mine.controls.values()], mine.start, frame, "")
    assert widget.inputs[list(mine.controls).index(key)].label == "your own"
    assert EXPLORER_TEXT.fullmatch(repr(theirs)) and not EXPLORER_TEXT.fullmatch(repr(mine))


def test_the_race_reports_the_error_for_the_readers_function_as_it_now_is():
    def f(x):
        return np.exp(rate * x)

    x, nodes = np.linspace(-1, 1, 601), np.linspace(-1, 1, 5)
    for rate in (1, 3):  # noqa: B007
        error = np.abs(BarycentricInterpolator(nodes, f(nodes))(x) - f(x)).max()
        readout = explore.polynomial_race(f=f, d=4).frame().readout
        assert f"equal spacing {style.number(error)} " in readout


def test_a_jump_is_refused_in_the_picture():
    assert explore.error_budget(f=np.sign, eps=0.1).frame().readout.startswith("refused")


@pytest.mark.parametrize(
    ("f", "words"),
    [(np.log, "f is NaN at x = -1"), (lambda x: 1 / (x - 1), "infinite at x = 1"), (3, "function")],
)
def test_an_unusable_function_is_named(f, words):
    with pytest.raises(ValueError, match=words):
        explore.polynomial_race(f=f).frame()
