"""Piecewise functions, roots and tails: the library proves the f that was written."""

import math
import operator

import mpmath as mp
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import erfc, expit, ndtr

import lecture_code as lc
from lecture_engine.certify.branches import enclose
from lecture_engine.certify.cells import Cells
from lecture_engine.certify.steps import simplified
from lecture_engine.formulas.formulas import Formula
from lecture_engine.formulas.sampling import on_points

pytestmark = [
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
    pytest.mark.filterwarnings("error:f was only sampled"),
]
x, y = sympy.symbols("x y")
LINE = np.linspace(-1, 1, 2001)


def zero(n=1):
    return lc.Network([(np.zeros((1, n)), [0])], "tanh")


def with_if(t):
    if t <= 0.25:
        value = np.cos(t - 0.25)
    elif t > 0.25:
        value = 1 - np.sqrt(t - 0.25) ** 3
    return value


def by_assignment(t):
    values, right = np.empty_like(t), t > 0.25
    values[~right] = np.cos(t[~right] - 0.25)
    if right.any():
        values[right] = 1
        values[right] -= (t[right] - 0.25) ** 1.5
    return values


def by_keywords(t):
    root = np.sqrt(t - 0.25, out=np.zeros_like(t), where=t > 0.25)
    return np.cos(np.clip(t, a_min=None, a_max=0.25) - 0.25) - root**3


def left(t):
    return np.cos(t - 0.25)


def right(t):
    return 1 - abs(t - 0.25) ** 1.5


QUARTER = sympy.Rational(1, 4)
SPELLINGS = [  # of one continuous function
    with_if,
    by_assignment,
    by_keywords,
    lambda t: np.where(~(t > 0.25), left(t), 1 - (t - 0.25) ** 1.5),
    lambda t: np.piecewise(t, [t > -5, t > 0.25], [left, right]),
    lambda t: np.piecewise(t, [t <= 0.25], [left, right]),
    lambda t: np.select([t < 0.25, t < 5], [left(t), right(t)], default=9),
    lambda t: (t <= 0.25) * left(t) + (4 * t > 1) * right(t),
    lambda t: ((t < 0) + (t < 0.25)) * left(t) + (t >= 0.25).astype(float) * right(t),
    lambda t: np.heaviside(0.25 - t, 0.5) * left(t) + np.heaviside(t - 0.25, 0.5) * right(t),
    lambda t: (left(t) + right(t) + np.sign(t - 0.25) * (right(t) - left(t))) / 2,
    lambda t: left(min(t, 0.25)) - max(t - 0.25, 0) ** 1.5,
    lambda t: np.sum(
        [left(np.min([t, 0.25 + 0 * t], axis=0)), (right(t) - 1) * (t > 0.25)], axis=0
    ),
    sympy.Piecewise((sympy.cos(x - QUARTER), x < QUARTER), (1 - (x - QUARTER) ** 1.5, True)),
]


@pytest.fixture(scope="module")
def fit():
    return lc.approximate(with_if, eps=1e-4, R=1)


@pytest.mark.parametrize("f", SPELLINGS)
def test_every_spelling_gives_the_same_values_and_a_tight_bracket(f, fit):
    truth = np.array([math.cos(t - 0.25) if t < 0.25 else 1 - (t - 0.25) ** 1.5 for t in LINE])
    assert on_points(f, 1)(LINE[:, None]) == pytest.approx(truth, abs=1e-14)
    proof, seen = lc.certify(fit, f), abs(fit(LINE) - truth).max()
    assert proof.tight and seen <= proof.upper < 1e-4


def test_a_negated_mask_is_not_minus_two():
    def f(t):
        return np.where(~(t > 0), t**2, np.sin(3 * t))

    net = lc.approximate(f, eps=1e-3, R=1)
    assert abs(net(LINE) - f(LINE)).max() <= net.bound < 1e-3
    assert net.error(f) < 1e-3
    assert net.error(lambda t: f(t) + 0 * np.sinc(t)) < 1e-3  # no formula, so point by point
    knots = np.arange(-4, 5) / 4
    assert lc.bumps.broken_line(lambda t: f(2 * t - 1), 8)((knots + 1) / 2) == pytest.approx(
        f(knots)
    )


@pytest.mark.parametrize(
    "f",
    [
        lambda t: np.where(abs(t) < 1, np.exp(-1 / (1 - t**2)), 0),
        lambda t: np.where((t > -0.3) & (t < 0.3), np.exp(1 / ((t / 0.3) ** 2 - 1)), 0),
        lambda t: np.where(t > 1, np.sqrt(np.log(t)) ** 3, 0),
        lambda t: np.where(abs(t - 0.3) < 1e-6, 1 - 1e6 * abs(t - 0.3), 0),
    ],
)
def test_a_branch_is_bounded_only_where_it_is_taken(f):
    net, t = lc.approximate(f, eps=1e-3, R=2), np.append(2 * LINE, 0.3 + 2e-6 * LINE)
    assert abs(net(t) - f(t)).max() <= net.bound < 1e-3


def rejects_negatives(t):
    if t < 0:
        raise ValueError("t must not be negative")
    return t


@pytest.mark.parametrize(
    ("f", "box", "size"),
    [
        (lambda t: np.where(t == 0.3, 2, t), [(-1, 1)], 2),
        (lambda t: np.heaviside(t - 1 / 3, 4), [(-1, 1)], 4),
        (lambda t: 1 - (t > 0.1) - 1 * (t < 0.1), [(-1, 1)], 1),
        (lambda t: np.where(t < 1, t, 7), [(0, 1)], 7),
        (lambda t: np.where(t <= 1, t, 7), [(0, 1)], 1),
        (rejects_negatives, [(0, 1)], 1),
        (lambda u, v: np.where(u**2 + v**2 < 1, np.sqrt(1 - u**2 - v**2), 0), [(-1, 2)] * 2, 1),
        (lambda u, v: 3 * (np.hypot(u - 0.31, v - 0.17) < 1e-6), [(-1, 1)] * 2, 3),
        (lambda u, v: np.linalg.norm(np.stack([u, v], axis=-1), axis=-1), [(0, 3), (0, 4)], 5),
        (sympy.Heaviside(x) * sympy.sign(y) + sympy.Max(x, y, 0), [(-1, 1)] * 2, 2),
        (sympy.Piecewise((3, x < -sympy.oo), (x, True)), [(-1, 1)], 1),
        # Roots whose arguments touch 0.
        (lambda u, v: np.sqrt(np.sin(np.pi * u)) * v, [(0, 1)] * 2, 1),
        (lambda u, v: np.sqrt(u * u - 2 * u * v + v * v), [(-1, 1)] * 2, 2),
        (lambda t: np.sqrt(1000.1**2 - t * t), [(-1000.1, 1000.1)], 1000.1),
        (lambda t: np.sqrt(np.exp(t) - 1 - t), [(-1, 1)], math.sqrt(math.e - 2)),
    ],
)
def test_jumps_single_points_and_edges_are_counted(f, box, size):
    proof = lc.certify(zero(len(box)), f, box=box)
    assert proof.lower <= size * (1 + 1e-15) and size <= proof.upper and proof.tight


@pytest.mark.parametrize(
    ("f", "n", "R"),
    [
        (lambda u, v: np.sqrt((u - 0.31) ** 2 + (v - 0.17) ** 2 - 0.01), 2, 1),
        (lambda u, v: np.tanh(np.sqrt((u - 0.31) ** 2 + (v - 0.17) ** 2 - 1e-12)), 2, 1),
        (lambda u, v, w: ((u - 0.31) ** 2 + (v - 0.17) ** 2 + (w - 0.4) ** 2 - 1e-4) ** 0.7, 3, 1),
        (lambda t: np.minimum(1, np.sqrt((t - 30) ** 2 - 0.01)), 1, 1e9),
        (lambda t: np.arcsin(1.000001 * np.cos(t - 0.3)), 1, 1),
        (lambda t: (t > 0) * np.sqrt(t), 1, 1),
        (lambda t: np.sin(1 / np.maximum(t, 0)), 1, 1),
        (lambda t: np.where(abs(t - 0.3) < 1e-9, np.nan, t), 1, 1),
    ],
)
def test_a_region_where_f_is_nan_is_found(f, n, R):
    with pytest.raises(lc.Singularity) as caught:
        lc.certify(zero(n), f, R=R)
    assert np.isnan(f(*np.array(caught.value.where)))
    assert not isinstance(caught.value, lc.NotAFormula)


@pytest.mark.parametrize("f", [rejects_negatives, sympy.Piecewise((x, x > 0))])
def test_a_path_with_no_value_is_undefined(f):
    with pytest.raises(lc.Singularity) as caught:
        lc.certify(zero(), f, R=1)
    assert caught.value.where[0] <= 0


def test_a_limit_that_balls_cannot_find_is_sampled_and_the_caller_is_told():
    def f(t):
        return np.where(t == 0, 1, np.sin(t) / t)

    with pytest.raises(lc.Singularity, match="x = 0, where it chooses a branch"):
        lc.certify(zero(), f, R=1)
    with pytest.warns(UserWarning, match="only sampled.*0/0") as said:
        net = lc.approximate(f, eps=1e-6, R=1)
    assert len(said) == 1 and net.bound is None
    assert abs(net(LINE) - np.sinc(LINE / np.pi)).max() < 1e-6


def test_a_root_that_cannot_be_shown_to_exist_is_refused_with_advice(monkeypatch):
    monkeypatch.setattr("lecture_engine.certify.search.MAX_WORK", 1e9)
    box = [(0.1, 1), (-1, 1)]
    with pytest.raises(lc.NotAFormula, match=r"np\.clip"):
        lc.certify(zero(2), lambda u, v: np.arccos(u / np.hypot(u, v)), box=box)
    proof = lc.certify(zero(2), lambda u, v: np.arccos((u / np.hypot(u, v)).clip(-1, 1)), box=box)
    assert proof.lower <= math.atan(10) <= proof.upper and proof.tight


@pytest.mark.parametrize(
    ("f", "exact", "box"),
    [
        (lambda t: np.log(ndtr(t)), lambda t: mp.log(mp.ncdf(t)), (-8, 8)),
        (lambda t: np.log(erfc(t)), lambda t: mp.log(mp.erfc(t)), (0, 20)),
        (lambda t: np.log(expit(t)), lambda t: -mp.log1p(mp.exp(-t)), (-60, 10)),
        (np.arcsinh, mp.asinh, (-1e9, -1e8)),
        (lambda t: np.exp(t * t) * erfc(t), lambda t: mp.exp(t * t) * mp.erfc(t), (0, 10)),
        (lambda t: np.log(np.logaddexp(t, 0)), lambda t: mp.log(mp.log1p(mp.exp(t))), (-60, 0)),
        (lambda t: np.log1p(t) / np.sinh(t), lambda t: mp.log1p(t) / mp.sinh(t), (1e-20, 2e-20)),
    ],
)
def test_tails_are_bounded_without_cancelling(f, exact, box):
    net = lc.approximate(f, eps=1e-6, box=box)
    with mp.workdps(40):
        assert (
            max(abs(net(t) - exact(mp.mpf(t))) for t in np.linspace(*box, 60)) <= net.bound < 1e-6
        )


def test_indexed_symbols_are_inputs():
    a, i = sympy.IndexedBase("a"), sympy.Symbol("i", integer=True)
    assert lc.approximate(a[0] * a[1], eps=1e-3, R=1)(0.5, -1) == pytest.approx(-0.5, abs=1e-3)
    p = sympy.Sum(i * a[i], (i, 9, 10))
    assert lc.certify(lc.affine([[9, 10]]), p, R=1).upper < 1e-12
    assert lc.polynomial(p, eps=1e-3, R=1)(1, 0) == pytest.approx(9, abs=1e-3)


def test_an_activation_with_branches_is_proved_and_saved(tmp_path):
    elu = lc.Activation("elu", lambda z: z if z > 0 else np.expm1(z))
    net = lc.Network([([[2], [-1]], [0.3, 0]), ([[1, 1]], [0])], elu)
    proof = lc.certify(net, lambda t: t, R=1)
    assert proof.lower <= 2 + math.expm1(-1.7) <= proof.upper and proof.tight
    net.save(tmp_path / "elu.npz")
    assert lc.load(tmp_path / "elu.npz").forward([[-1.0]]) == pytest.approx(1 + math.expm1(-1.7))


# Random formulas, as trees that are run in NumPy and, one branch at a time, in mpmath.
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]
STEPS = {
    "add": (operator.add, operator.add),
    "subtract": (operator.sub, operator.sub),
    "multiply": (operator.mul, operator.mul),
    "maximum": (np.maximum, max),
    "square": (np.square, lambda z: z * z),
    "abs": (abs, abs),
    "sin": (np.sin, mp.sin),
    "sign": (np.sign, mp.sign),
    "sqrt": (np.sqrt, mp.sqrt),
    "decay": (lambda z: np.exp(-1 / z), lambda z: mp.exp(-1 / mp.chop(z, 1e-9))),
}


def random_tree(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(["u", "v"]) if rng.random() < 0.65 else int(rng.integers(-4, 5)) / 4
    kind = rng.choice([*STEPS, "where", "where", "if", "mask", "guard"])
    a, b, c, d = (random_tree(rng, max(0, depth - 1 - (k < 2) * rng.integers(2))) for k in range(4))
    if kind == "guard":
        return ("where", operator.gt, a, b, (rng.choice(["sqrt", "decay"]), ("subtract", a, b)), d)
    if kind in STEPS:
        return (kind, c, d)[: 3 if kind in list(STEPS)[:4] else 2]
    return (kind, COMPARISONS[rng.integers(6)], a, b, c, d)


def in_numpy(tree, u, v):
    if not isinstance(tree, tuple):
        return u if tree == "u" else v if tree == "v" else np.full_like(u, tree)
    if tree[0] in STEPS:
        return STEPS[tree[0]][0](*(in_numpy(part, u, v) for part in tree[1:]))
    a, b, c, d = (in_numpy(part, u, v) for part in tree[2:])
    test = tree[1](a, b)
    if tree[0] == "mask":
        return test * c + ~test * d
    return np.where(test, c, d) if tree[0] == "where" else c if test else d


def in_mpmath(tree, u, v):
    """Raises ValueError where f is not real, and ZeroDivisionError at a pole."""
    if not isinstance(tree, tuple):
        return u if tree == "u" else v if tree == "v" else mp.mpf(tree)
    if tree[0] in STEPS:
        value = STEPS[tree[0]][1](*(in_mpmath(part, u, v) for part in tree[1:]))
        if not isinstance(value, mp.mpf):
            raise ValueError
        if abs(value) > 1e100:
            raise ZeroDivisionError
        return value
    test = tree[1](*(in_mpmath(part, u, v) for part in tree[2:4]))
    if tree[0] == "mask":
        in_mpmath(tree[5 if test else 4], u, v)  # 0 times NaN is NaN
    return in_mpmath(tree[4 if test else 5], u, v)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.integers(0, 10**9))
def test_random_piecewise_formulas_are_enclosed_on_cells(seed):
    """The cells and points lie on a grid of quarters, so that many are exactly on a jump."""
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, 3)
    try:
        written = Formula.read(lambda u, v: in_numpy(tree, u, v), 2)
    except lc.NotAFormula as error:
        assert "paths" in str(error)
        return
    half = 2.0 ** -rng.choice([1, 2, 3, 6, 20], (2, 6))
    centre = rng.integers(-4, 5, (2, 6)) / 4 + half * rng.integers(-1, 2, (2, 6))
    first, *others = map(Cells.whole, np.transpose([centre - half, centre + half]))
    cells = sum(others, first).inputs()
    (value,) = enclose(simplified(written, 2), cells)
    low, high, c, r, *g = np.broadcast_arrays(
        value.interval.low[0], value.interval.high[0], value.form.c[0], value.r[0], *value.g[:, 0],
        centre[0],
    )[:-1]  # fmt: skip
    with mp.workprec(400):
        for k, t in zip(np.repeat(range(6), 6), rng.integers(-2, 3, (36, 2)) / 2, strict=True):
            point = centre[:, k] + half[:, k] * t
            try:
                truth = in_mpmath(tree, *map(mp.mpf, point))
            except ValueError:
                assert not np.isfinite(high[k] - low[k]) and not np.isfinite(r[k])
                continue
            except ZeroDivisionError:
                continue
            assert not truth < low[k] and not truth > high[k]
            t = [mp.mpf(half[i, k] * t[i]) / cells.g[i, i, k] for i in range(2)]
            line = c[k] + mp.fdot([g_i[k] for g_i in g], t)
            assert not abs(truth - line) > r[k] * (1 + 1e-12)
            assert np.array_equal(written(*point), in_numpy(tree, *point), equal_nan=True)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 10**9))
def test_random_continuous_pieces_beside_a_network_that_is_nearly_exact(seed):
    """f is a broken line, written with masks. The network is that line plus a small bias."""
    rng = np.random.default_rng(seed)
    knots = np.sort(rng.choice(np.arange(-63, 64), 4, replace=False)) / 64
    turns, offset = rng.integers(-8, 9, 4) / 4, 10.0 ** -rng.integers(2, 10)
    net = lc.Network([(np.ones((4, 1)), -knots), ([turns], [offset])], "relu")
    slopes, heights, ends = np.cumsum(turns), np.cumsum(turns * knots), [*knots[1:], 2]

    def f(t):
        pieces = zip(knots, ends, slopes, heights, strict=True)
        return sum(((a <= t) & (t < b)) * (m * t - c) for a, b, m, c in pieces)

    proof = lc.certify(net, f, R=1)
    assert proof.lower <= offset <= proof.upper and proof.tight
