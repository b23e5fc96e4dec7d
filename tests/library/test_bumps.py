"""Staircases, hats, regions and narrow networks, against oracles that use no network."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lecture_code.explore.bumps import _folded

import lecture_code as lc
from lecture_code import bumps
from lecture_engine.arguments import limits

seeded = settings(max_examples=25, deadline=None, derandomize=True)
seeds = st.integers(0, 2**31 - 1)
x = np.linspace(0, 1, 2001)


def lipschitz(random, n):
    """The distance to the nearest of a few points, in the maximum norm: L = 1."""
    points = random.random((4, n))
    return lambda *x: abs(np.stack(x, axis=-1)[..., None, :] - points).max(axis=-1).min(axis=-1)


def simplex_weights(y):
    """Barycentric coordinates: climb from the floor of y, largest fractional part first."""
    v, weights, before = np.floor(y).astype(int), {}, 1
    for part, i in sorted(zip(y - v, range(len(y)), strict=True), reverse=True):
        weights[tuple(v)], before = before - part, part
        v[i] += 1
    return weights | {tuple(v): before}


def random_relu(random, widths):
    shapes = zip(widths[1:], widths, strict=False)
    return lc.Network([(random.normal(size=s), random.normal(size=s[0])) for s in shapes], "relu")


def test_a_steep_staircase_is_the_table_of_midpoints():
    net = bumps.staircase(math.exp, 5, s=1000)
    inside = np.array([0, 0.19, 0.21, 0.5, 0.79, 1])
    assert net(inside) == pytest.approx(np.exp([0.1, 0.1, 0.3, 0.5, 0.7, 0.9]))
    assert (net.widths, net.activation.name, net.bound) == ((4,), "sigmoid", None)


@seeded
@given(seeds, st.integers(2, 40), st.floats(0.1, 60))
def test_one_input_meets_its_bounds(seed, q, s):
    f = lipschitz(np.random.default_rng(seed), 1)
    stairs = bumps.staircase(f, q, s)
    assert abs(stairs(x) - f(x)).max() <= 1 / q + 2 * np.ptp(f(x)) * math.exp(-s / 2)
    line, knots = bumps.broken_line(f, q), np.linspace(0, 1, q + 1)
    assert line.widths == (q,)
    assert line(x) == pytest.approx(np.interp(x, knots, f(knots)), abs=1e-12)
    assert abs(line(x) - f(x)).max() <= 1 / (2 * q) + 1e-12


@pytest.mark.parametrize("n", [*range(1, 10), 17, 33, 100])
def test_the_hat_and_its_size(n):
    X = np.random.default_rng(n).integers(-40, 41, (300, n)) / 64
    spread = np.ptp(np.column_stack([X, np.zeros(300)]), axis=1)
    net = bumps.hat(n)
    assert (net.forward(X) == np.maximum(1 - spread, 0)).all()
    assert net.depth == 2 + math.ceil(math.log2(n)) and net.neurons < 8 * n
    assert {w for W, b in net.layers for w in [*W.flat, *b]} <= {-1, 0, 1}


@seeded
@given(seeds, st.integers(1, 3), st.integers(1, 3))
def test_hats_are_barycentric_coordinates(seed, q, n):
    X = np.random.default_rng(seed).integers(0, 33, (20, n)) / 32  # with ties, and on the faces
    rows = [tuple(v) for v in bumps.grid(q, n)]
    assert rows == list(product(range(q + 1), repeat=n))
    for point, values in zip(X, bumps.hats(q, n).forward(X), strict=True):
        weights = simplex_weights(q * point)
        assert list(values) == [weights.get(v, 0) for v in rows]
        assert values.sum() == 1 and np.count_nonzero(values) <= n + 1


@seeded
@given(seeds, st.integers(1, 3), st.integers(1, 3))
def test_the_interpolant_meets_f_and_its_bound(seed, q, n):
    random = np.random.default_rng(seed)
    f, X, knots = lipschitz(random, n), random.random((200, n)), bumps.grid(q, n) / q
    net = bumps.interpolant(f, q, n)
    assert net(*knots.T) == pytest.approx(f(*knots.T), abs=1e-12)
    assert abs(net(*X.T) - f(*X.T)).max() <= n / (n + 1) / q
    assert net.box == ((0, 1),) * n and net.bound is None


@seeded
@given(seeds, st.integers(1, 4), st.integers(1, 12))
def test_a_narrow_network_is_the_same_function_on_its_box(seed, n, m):
    random = np.random.default_rng(seed)
    wide, box = random_relu(random, [n, m, 1]), np.sort(random.normal(0, 5, (n, 2)))
    X = np.vstack([list(product(*box)), random.uniform(*box.T, (50, n))])
    (A, b), ([w], [c]) = wide.layers
    deep = bumps.narrow(wide, box=box)
    assert deep.widths == (n + 2,) * m and np.array_equal(deep.box, box)
    assert deep(*X.T) == pytest.approx(np.maximum(X @ A.T + b, 0) @ w + c, abs=1e-10)


def test_narrow_takes_the_box_of_the_network_unless_given_another():
    line = bumps.broken_line(np.cos, 3)
    assert bumps.narrow(line).box == ((0, 1),)
    assert bumps.narrow(line, R=2)(-2) == pytest.approx(1)


@seeded
@given(seeds, st.lists(st.integers(1, 5), min_size=0, max_size=3))
def test_cells_tile_the_box_and_carry_the_network(seed, widths):
    net, area = random_relu(np.random.default_rng(seed), [2, *widths, 1]), 0
    for corners, (a, b, c) in bumps.cells(net, [(-2, 1), (0, 4)]):
        u, v = np.vstack([corners, corners.mean(axis=0)]).T
        assert net(u, v) == pytest.approx(float(a) * u + float(b) * v + float(c), abs=1e-9)
        area += np.sum(np.roll(u[:-1], 1) * v[:-1] - np.roll(v[:-1], 1) * u[:-1]) / 2
    assert area == pytest.approx(12)


@pytest.mark.parametrize(("m", "k"), [(1, 0), (2, 0), (7, 0), (1, 1), (3, 2)])
def test_tangents_to_a_parabola_make_the_most_regions_and_folds_multiply_them(m, k):
    t = np.arange(1, m + 1) / (m + 1)
    A, b = [*np.c_[2 * t, -np.ones(m)], [1, math.sqrt(2)]], [*-(t**2), 0]
    net = lc.Network([(A, b), ([[1] * m + [math.pi * m]], [0])], "relu")
    if k:
        net = lc.compose(net, lc.side_by_side(*[lc.relu.sawtooth(k)] * 2))
    found = bumps.cells(net)
    assert len(found) == len({cell.formula for cell in found}) == 4**k * (1 + m + math.comb(m, 2))


def test_lines_through_corners_repeated_lines_and_dead_neurons_make_no_slivers():
    A, b = [[1, -1], [-2, 2], [0, 0], [1, 0]], [0, 0, 0, -1]
    found = bumps.cells(lc.Network([(A, b), ([[0.5, 1, 1, 1]], [3])], "relu"))
    assert {cell.formula for cell in found} == {(Fraction(1, 2), Fraction(-1, 2), 3), (-2, 2, 3)}
    assert [len(cell.corners) for cell in found] == [3, 3]


@pytest.mark.parametrize("m", lc.explore.folded_regions.controls["m"].values)
def test_the_polygons_that_the_explorer_counts_are_linear_regions(m):
    _, found = _folded(m, 2)
    assert len(found) == len({cell.formula for cell in found}) == 16 * (1 + m + math.comb(m, 2))


@pytest.mark.parametrize(
    ("f", "best"), [("valley", (0.5, -1, 1)), ("hill", (-1, 1, 0.5)), (lambda x: 0, (0, 0, 0))]
)
def test_the_puzzle_can_be_won_but_does_not_start_so(f, best):
    puzzle = lc.explore.bumps_by_hand(f=f)
    assert not puzzle.frame().success
    assert puzzle(**dict(zip(["left", "middle", "right"], best, strict=True))).frame().success


def test_the_explorers_take_a_function_that_is_matched_exactly():
    assert "rounding" in lc.explore.sum_of_bumps(f=lambda x: 3 * x, kind="hats").frame().readout
    assert lc.explore.roof_of_hats(f=lambda x, y: 0).frame().readout.endswith("error 0")


def test_the_limit_on_hats_counts_their_matrices_exactly(monkeypatch):
    weights = sum(W.size for W, _ in bumps.hats(2, 3).layers)
    monkeypatch.setattr(limits, "MAX_WEIGHTS", weights)
    assert bumps.hats(2, 3).outputs == 27
    monkeypatch.setattr(limits, "MAX_WEIGHTS", weights - 1)
    with pytest.raises(ValueError, match="27 hats"):
        bumps.hats(2, 3)


def test_too_many_cells_are_refused(monkeypatch):
    monkeypatch.setattr("lecture_engine.layers.regions.MAX_CELLS", 15)
    folds = lc.side_by_side(*[lc.relu.sawtooth(2)] * 2)
    with pytest.raises(ValueError, match="at most 15"):
        bumps.cells(lc.compose(lc.affine([[1, 1]]), folds))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: bumps.staircase(np.sin, 1), "q must be a whole number of at least 2"),
        (lambda: bumps.staircase(np.sin, 4, s=0), "s must be positive"),
        (lambda: bumps.broken_line(np.sin, 2.5), "q must be a whole number"),
        (lambda: bumps.broken_line(np.sin, 10**12), "past the limit"),
        (lambda: bumps.broken_line(np.log, 4), "infinite at x = 0"),
        (lambda: bumps.broken_line("sin", 4), "f must be a function"),
        (lambda: bumps.interpolant(np.sin, 4, n=2), "f takes 1 input"),
        (lambda: bumps.hat(0), "n must be a whole number"),
        (lambda: bumps.hat(10**9), "past the limit"),
        (lambda: bumps.hats(0, 2), "q must be a whole number"),
        (lambda: bumps.hats(9, 100), r"about 10\^100 hats"),
        (lambda: bumps.narrow(bumps.hat(2), R=1), "one hidden layer"),
        (lambda: bumps.narrow(bumps.staircase(np.sin, 4)), "ReLU"),
        (lambda: bumps.narrow(lc.relu.sawtooth(1)), "R must be given"),
        (lambda: bumps.narrow(bumps.broken_line(np.sin, 40_000)), "past the limit"),
        (lambda: bumps.cells(bumps.hat(3)), "two inputs"),
    ],
)
def test_bad_input_gets_a_clear_error(call, words):
    with pytest.raises(ValueError, match=words):
        call()
