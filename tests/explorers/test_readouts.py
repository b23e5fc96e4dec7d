"""Read-outs that are easy to get subtly wrong, against formulas worked out here."""

import math
from fractions import Fraction

import numpy as np
import pytest

import lecture_code as lc
from lecture_code.explore import style


@pytest.mark.parametrize(("k", "m"), [(2, 2), (3, 6), (5, 31)])
def test_the_chaser_misses_by_the_area_of_the_teeth_that_it_leaves(k, m):
    # It levels off half-way along piece m − 1. Against ½, each piece has the mean error ¼.
    average = (2**k - m + 1.5) / 2**k / 4
    frame = lc.explore.sawtooth_chase(k=k, m=m).frame()
    assert frame.readout == f"largest error 0.5 · average error {style.number(average)}"
    assert not frame.success


@pytest.mark.parametrize(("k", "m", "spare"), [(2, 32, "28"), (4, 16, "none")])
def test_a_chaser_with_more_neurons_than_it_needs_says_so(k, m, spare):
    assert (
        lc.explore.sawtooth_chase(k=k, m=m).frame().success
        == f"An exact copy, with {spare} to spare."
    )


@pytest.mark.parametrize(("R", "digits"), [(0.5, 2), (1, 5), (1.5, 8)])
def test_the_width_gap_reports_the_corollarys_bound(R, digits):
    def bound(n):
        return min(math.comb(n, n // 2), math.floor((Fraction(R) / 2) ** n * 10**digits))

    n = max(range(3, 21), key=bound)
    readout = lc.explore.width_gap(R=R, eps=10.0**-digits).frame().readout
    assert f"{n} factors: at least {bound(n):,} needed · {2 ** (n - 1):,} are enough" in readout


def test_stones_minimum_calls_its_sampled_errors_measured():
    # The lines through −1, 0 and 1 are all one line, since the target is odd.
    x = np.linspace(-1, 1, 10_001)
    gap = style.number(0.6 * (np.sin(4 * x) - np.sin(4) * x).max())
    readout = lc.explore.stone_scissors(count=3).frame().readout
    assert readout == f"measured error of the minimum: {gap} too low · {gap} too high"


def test_on_paper_puzzles_are_solved():
    for name in ("ridges", "hunt", "taylor_terms", "best_plan", "bumps_by_hand"):
        assert getattr(lc.explore, name).in_print().frame().success, name
    assert "misses ε" in lc.explore.safe_window.in_print().frame().readout
