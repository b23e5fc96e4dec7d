"""Each kind of number that `certify` computes with must hold the value that mpmath finds."""

from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

import lecture_code as lc
from lecture_engine.certify.branches import enclose
from lecture_engine.certify.candidates import NetworkCandidate
from lecture_engine.certify.cells import Cells
from lecture_engine.certify.difference import Difference
from lecture_engine.certify.forms import Disc, Form
from lecture_engine.certify.intervals import Balls, Interval, Layer, long_double_works
from lecture_engine.certify.samples import DEGREES, _on_line, analytic_tails, grid
from lecture_engine.certify.steps import simplified
from lecture_engine.formulas.elementary import ELEMENTARY, FLOAT64_ONLY
from lecture_engine.formulas.formulas import Formula
from lecture_engine.numbers.balls import precision

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
TYPES = [np.float64, np.longdouble][: 1 + long_double_works()]
IN_MPMATH = {
    **{name: getattr(mp, name) for name in ("exp", "log", "sqrt", "sin", "cos", "tanh", "erf")},
    "reciprocal": lambda z: 1 / z,
    **{name: getattr(mp, name) for name in ("erfc", "expm1", "log1p")},
    "arctan": mp.atan,
    "arcsinh": mp.asinh,
    "expit": lambda z: 1 / (1 + mp.exp(-z)),
    "softplus": lambda z: mp.log1p(mp.exp(z)) if z.real < 0 else z + mp.log1p(mp.exp(-z)),
}
UNARY = {
    **{getattr(np, name): getattr(mp, name) for name in ("exp", "log", "sqrt", "sin", "cos")},
    **{getattr(np, name): getattr(mp, name) for name in ("tan", "sinh", "cosh", "tanh", "log10")},
    **{getattr(np, "arc" + name): getattr(mp, "a" + name) for name in ("sin", "cos", "tan")},
    **{getattr(np, "arc" + name): getattr(mp, "a" + name) for name in ("sinh", "cosh", "tanh")},
    np.log1p: mp.log1p,
    np.expm1: mp.expm1,
    np.exp2: lambda z: 2**z,
    np.log2: lambda z: mp.log(z, 2),
    np.cbrt: lambda z: mp.cbrt(z) if z.real > 0 else -mp.cbrt(-z),
    np.absolute: lambda z: z if z.real > 0 else -z,
    (lambda z: z**-3): lambda z: z**-3,
    (lambda z: z**0.7): lambda z: z**0.7,
    (lambda z: 0.1 - z**6): lambda z: 0.1 - z**6,
}
BINARY = {
    np.subtract: lambda a, b: a - b,
    np.multiply: lambda a, b: a * b,
    np.divide: lambda a, b: a / b,
    np.maximum: lambda a, b: a if a.real > b.real else b,
    np.minimum: lambda a, b: b if a.real > b.real else a,
    np.hypot: lambda a, b: mp.sqrt(a * a + b * b),
    (lambda a, b: np.where(a > b, a, 2 - b)): lambda a, b: a if a.real > b.real else 2 - b,
    (lambda a, b: np.sign(a) * b): lambda a, b: mp.sign(a.real) * b,
    np.logaddexp: lambda a, b: a + IN_MPMATH["softplus"](b - a),
}


def exact(number):
    if isinstance(np.asarray(number).ravel()[0], arb):
        return mp.mpf(number.item())
    numerator, denominator = np.asarray(number).ravel()[0].as_integer_ratio()
    return mp.mpf(numerator) / denominator


@pytest.fixture(autouse=True)
def many_digits():
    with mp.workprec(250):
        yield


@pytest.mark.parametrize(
    ("name", "dtype"),
    [(name, dtype) for name in ELEMENTARY for dtype in TYPES[: 1 if name in FLOAT64_ONLY else 2]],
)
def test_numpy_is_as_accurate_as_we_assume(name, dtype):
    rng, phi = np.random.default_rng(0), ELEMENTARY[name]
    z = (rng.normal(size=300) * 10 ** rng.uniform(-6, 2, 300)).astype(dtype) / 3
    z = abs(z) if name in ("log", "sqrt") else z
    z = z[z > -1] if name == "log1p" else z[z < 26] if name == "erfc" else z
    for t, value in zip(z, phi.value(z), strict=True):
        assert abs(exact(value) / IN_MPMATH[name](exact(t)) - 1) <= phi.error(z)


@pytest.mark.parametrize("name", ELEMENTARY)
def test_slopes_and_bends(name):
    rng, phi, checked = np.random.default_rng(0), ELEMENTARY[name], 0
    for c, s in zip(rng.normal(size=40) * 3, rng.uniform(0, 1.5, 40) ** 3, strict=True):
        if np.isfinite(bend := phi.bend(c, s)):
            slope = mp.diff(IN_MPMATH[name], mp.mpf(c))
            assert abs(phi.slope(c) / slope - 1) < 2**-42
            for turn in range(5):
                z = mp.mpf(c) + s * mp.expjpi(mp.mpf(turn) / 4)
                assert abs(mp.diff(IN_MPMATH[name], z, 2)) <= bend * 1.001
            assert not phi.gentle or abs(mp.diff(IN_MPMATH[name], mp.mpf(c), 2)) <= 1
            checked += 1
    assert checked > 10


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    unary=st.lists(st.sampled_from(list(UNARY)), min_size=2, max_size=2),
    binary=st.lists(st.sampled_from(list(BINARY)), min_size=2, max_size=2),
    seed=st.integers(0, 10**6),
    dtype=st.sampled_from(TYPES),
)
def test_random_formulas_in_every_arithmetic(unary, binary, seed, dtype):
    def recipe(p, q, r, s, add=np.add):
        return lambda u, v: r(p(s(u, v)), add(q(v), u))

    formula = simplified(recipe(*unary, *binary), 2)
    truth = recipe(*map(UNARY.get, unary), *map(BINARY.get, binary))
    on_reals = recipe(*map(real, [*map(UNARY.get, unary), *map(BINARY.get, binary), np.add]))
    rng = np.random.default_rng(seed)
    centre = rng.uniform(-0.7, 1.5, (2, 1))
    half = np.full((2, 1), 2.0 ** -rng.choice([0, 1, 2, 4, 8, 20, 45]))
    low, high = centre - half, centre + half

    def value(x):
        return enclose(formula, x)[0]

    def at(t, centre, half, f=truth):
        return f(*(exact(centre[i]) + exact(half[i]) * t[i] for i in range(2)))

    def assert_holds(form, t, v):
        if np.isfinite(form.r).all():
            line = exact(form.c) + sum(exact(g) * t_i for g, t_i in zip(form.g, t, strict=False))
            assert abs(v - line) <= exact(form.r)

    disc = value(Disc.on_cells(centre, half))
    cell = value(Cells.whole(np.hstack([low, high])).inputs(53 if dtype is np.float64 else 64))
    for _ in range(3):
        t = [mp.expjpi(a) for a in rng.uniform(0, 2, 2)]
        if np.isfinite(disc.r).all():
            assert_holds(disc, t, at(t, centre, half))
        t = [mp.mpf(a) * 0.98 for a in rng.uniform(-1.5, 1.5, 2).clip(-1, 1)]
        if (v := at(t, *Interval(low, high).ball(), on_reals)) is None:
            assert not np.isfinite(cell.interval.size()).any() and not np.isfinite(cell.r).any()
        else:
            assert_holds(cell.form, t, v)
            if np.isfinite(cell.interval.size()).all():
                assert exact(cell.interval.low) <= v <= exact(cell.interval.high)

    X = centre.astype(dtype)
    for point in (Form.at_points(X, 0 * half), Interval(X, X), Balls.constant(centre)):
        c, r = value(point).ball()
        if np.isfinite(r).all():
            assert abs(at([0, 0], centre, half, on_reals) - exact(c)) <= exact(r)


def test_a_maximum_does_not_hide_a_power_of_a_negative_number():
    formula = simplified(lambda z: np.maximum(z**0.7, z - 1), 1)
    (cell,) = enclose(formula, Cells.whole([(-0.5, 0.1)]).inputs())
    assert np.isnan(cell.interval.size()) and np.isnan(cell.r)


def real(function):
    """As in NumPy, a step that leaves the real line spoils every later one: None stands for NaN."""

    def step(*inputs):
        y = None if None in inputs else function(*inputs)
        return y if isinstance(y, mp.mpf) else None

    return step


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("shape", [(3, 1), (2, 7), (1, 300), (9, 40)])
def test_an_affine_map_holds_its_rounding(shape, dtype):
    rng = np.random.default_rng(0)
    W, b = rng.normal(size=shape) * 1e6, rng.normal(size=shape[0])
    h = rng.normal(size=(shape[1], 1)).astype(dtype) / 3
    centre, radius = Layer(W, b)(h, np.zeros(h.shape))
    for row, bias, c, r in zip(W, b, centre, radius, strict=True):
        image = mp.fdot(row.tolist(), map(exact, h)) + bias
        assert abs(image - exact(c)) <= r[0] < 1e-5


@pytest.mark.parametrize("bits", [150, 53, 64][: 1 + len(TYPES)])
def test_the_grid_holds_the_chebyshev_points_of_each_cell(bits):
    cells = Cells.whole([(0.1, 0.7), (-1e6, 3.0)]).split(np.ones((2, 1), bool))
    with precision(bits):
        found, radius = grid(3, 2).on(cells, bits).ball()
    centre, half = cells.ball()
    for i, k, *j in np.ndindex(2, 4, 4, 4):
        x, column = (
            centre[i, k] + half[i, k] * mp.mpf((1, 0.5, -0.5, -1)[j[i]]),
            16 * k + 4 * j[0] + j[1],
        )
        error = abs(x - exact(found[i, [column]]))
        assert error <= radius[i, column] < 2.0 ** (4 - bits) * (1, 1e6)[i]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(ends=st.lists(st.floats(-1e30, 1e30), min_size=2, max_size=2, unique=True))
def test_the_grid_reaches_both_ends_of_a_cell(ends):
    low, high = sorted(ends)
    centre, half = (Fraction(part.item()) for part in Cells.whole([(low, high)]).ball())
    assert centre - half <= low and high <= centre + half


@pytest.mark.parametrize("bits", [150, 53, 64][: 1 + len(TYPES)])
def test_samples_of_the_error_count_every_rounding(bits):
    """N, f and the line are all near 1000, so rounding is most of what is left of N − f."""
    box, points = ((0.1, 0.7),), grid(6, 1)
    net = lc.Network([([[1e-9]], [0.3]), ([[1e3]], [1e3 - 1e3 * np.tanh(0.3)])], "tanh")
    f, cells = simplified(lambda x: 1e3 + np.sin(x) / 2**20, 1), Cells.whole(box)
    e, (centre, half) = Difference(NetworkCandidate(net._weights, box), f), cells.ball()
    with precision(bits):
        x = points.on(cells, bits)
        from_f = e.network_minus(*e.f_at(x), x, bits)
        from_line = e.network_minus(*_on_line(np.array([[[1e3], [1e-7]]]), points.t), x, bits)
    for j in range(7):
        t = mp.cospi(mp.mpf(j) / 6)
        x = exact(centre) + exact(half) * t
        N = 1e3 * mp.tanh(1e-9 * x + 0.3) + exact(net.layers[1][1])
        for y, (found, radii) in [(1e3 + mp.sin(x) / 2**20, from_f), (1e3 + 1e-7 * t, from_line)]:
            assert abs(N - y - found[0, j]) <= radii[:, 0, j].sum() < 1e-11


@pytest.mark.parametrize("d", [1, 2, 6, 16, 48])
def test_samples_bound_a_polynomial_closely(d):
    points, dense = grid(d, 1), np.cos(np.linspace(0, np.pi, 20_001))
    c = np.random.default_rng(d).normal(size=(d + 1, 50))
    truth = abs(np.polynomial.chebyshev.chebval(dense, c)).max(axis=1)
    values = np.polynomial.chebyshev.chebval(points.t[0], c).reshape(1, -1)
    sups, _ = points.sup(values, np.zeros(values.shape))
    assert (truth <= sups).all() and (sups < 1.01 * truth).all()
    assert 2 / np.pi * np.log(d) + 0.8 < points.lebesgue < 1.01 * (2 / np.pi * np.log(d) + 1)


def test_the_tail_bounds_the_error_of_interpolation_in_two_inputs():
    """1/(a − x − y) is at most M while one input is on the ellipse ρ = 3 and the other real."""
    chebyshev, a, dense = np.polynomial.chebyshev, 3.0, np.linspace(-1, 1, 101)
    tails = analytic_tails(np.log([[1 / (a - 5 / 3 - 1)]]), np.array([[3.0]]), 2, 16)
    for d, tail in zip(DEGREES, tails[:, 0], strict=False):
        t = grid(d, 1).t[0]
        through = chebyshev.chebvander(dense, d) @ np.linalg.inv(chebyshev.chebvander(t, d))
        p = through @ (1 / (a - t - t[:, None])) @ through.T
        assert abs(p - 1 / (a - dense - dense[:, None])).max() <= tail
    assert tails[-1, 0] < 1e-5


def test_a_formula_is_read_as_arrays_would_run_it():
    def f(u, v):
        same = u
        np.add(u, 1, out=u)
        return np.stack([same * v, np.polyval([2, 0, 1], v) + np.ones_like(u)], axis=-1)

    formula = Formula.read(f, 2)
    again = Formula(formula.n, formula.steps, formula.results)
    assert again(2.0, 3.0) == tuple(f(np.array([2.0]), np.array([3.0]))[0]) == (9, 20)
