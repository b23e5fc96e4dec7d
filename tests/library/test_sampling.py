import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from lecture_engine.formulas.formulas import count_outputs
from lecture_engine.formulas.sampling import describe, on_points, worst_point

X = np.array([[0.25, -0.5], [1.0, 0.75], [-1.0, 0.0]])


def doubles_in_place(x, y):
    x *= 2
    return x + y


@pytest.mark.parametrize(
    "f",
    [
        lambda x, y: np.sin(x) * y,
        lambda x, y: math.sin(x) * y,
        lambda x, y: x if x > y else y,
        lambda x, y: 3,
        lambda x, y: x > y,
        lambda x, y: np.max([x, y]),
        lambda x, y: x * np.max([x, y]),
        lambda x, y: Fraction(x) / 3,
        lambda x, y: mpmath.exp(x),
        lambda x, y: sympy.cos(x),
        doubles_in_place,
    ],
)
def test_every_way_of_writing_f_gives_its_values_point_by_point(f):
    points = X.copy()
    assert on_points(f, 2)(points) == pytest.approx([float(f(*x)) for x in X.tolist()])
    assert (points == X).all()


@pytest.mark.parametrize(
    "f",
    [
        lambda x, y: (x * y, x, 3),
        lambda x, y: [math.prod([float(x), y]), x, 3],
        lambda x, y: np.array([x * y, x, 3 + 0 * x]),
        lambda x, y: np.stack([x * y, x, 3 + 0 * x], axis=-1),
        lambda x, y: np.column_stack([x * y, x, 3 + 0 * x]),
        sympy.sympify(["x2 * x10", "x2", "3"]),
        sympy.Matrix(sympy.sympify(["x * y", "x", "3"])),
        sympy.Lambda(sympy.symbols("b a"), sympy.sympify(("a * b", "b", "3"))),
    ],
)
@pytest.mark.parametrize("points", [X, X[:2]], ids=["as many points as outputs", "fewer"])
def test_every_way_of_giving_several_outputs(f, points):
    assert count_outputs(f, [(0, 1)] * 2) == 3
    assert on_points(f, 2, 3)(points).tolist() == [[x * y, x, 3] for x, y in points]


def test_a_point_far_from_zero_keeps_its_fraction():
    assert describe(np.array([0.5, -1.0])) == "x = (0.5, -1)"
    assert describe(np.array([1000002.25, 1 / 3])) == "x = (1000002.25, 0.333333)"


def test_f_may_be_written_for_arrays_only():
    assert on_points(lambda x, y: x.clip(0), 2)(X).tolist() == [0.25, 1, 0]


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (lambda x, y: np.sqrt(x), r"NaN at x = \(-1, 0\)"),
        (lambda x, y: x + 1j * y, r"complex at x = \(0.25, -0.5\)"),
        (lambda x, y: math.sqrt(x), r"fails at x = \(-1, 0\)"),
        (lambda x: x, "n = 2"),
        (np.sin, "takes 1 input"),
        (lambda x, y: None, "one number"),
        (lambda x, y: (x, y), "one number"),
        ("x*y", "must be a function"),
    ],
)
def test_faults_of_f_are_named(f, message):
    with pytest.raises(ValueError, match=message):
        on_points(f, 2)(X)


def test_a_pole_is_infinite_and_so_is_nan_in_the_search():
    assert worst_point(on_points(lambda x: 1 / float(x), 1), [(-1, 1)])[0] == math.inf
    assert worst_point(lambda X: np.where(X[:, 0] > 0.5, np.nan, 0), [(-1, 1)] * 2)[0] == math.inf


@pytest.mark.parametrize("n", [1, 2, 3, 9, 13, 64, 1000])
@pytest.mark.parametrize("points", [16, 100, 3000])
def test_the_search_keeps_to_its_budget_and_box_and_finds_a_corner(n, points):
    seen = []

    def g(X):
        seen.append(X)
        return X.mean(axis=1) - 1

    size, point = worst_point(g, [(-3, 3)] * n, points=points)
    assert size == 4
    assert (point == -3).all()
    assert len(np.vstack(seen)) <= points + 1
    assert np.abs(np.vstack(seen)).max() <= 3


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.floats(-1, 1), min_size=1, max_size=4), st.floats(0.01, 100))
def test_the_search_climbs_to_the_top_of_a_hill(centre, R):
    def hill(X):
        return np.exp(-((X / R - centre) ** 2).sum(axis=1))

    size, point = worst_point(hill, [(-R, R)] * len(centre))
    assert 1 - 1e-3 < size <= 1
    assert hill(point[None])[0] == size
    assert worst_point(hill, [(-R, R)] * len(centre))[0] == size
