"""`lc.certify` against mpmath, and against errors that are known in closed form."""

import itertools
import math
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import mpmath as mp
import numpy as np
import oracle
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import lecture_code as lc
from lecture_engine import progress
from lecture_engine.certify import search
from lecture_engine.certify.bracket import Singularity
from lecture_engine.certify.candidates import Chebyshev
from lecture_engine.certify.cells import Cells
from lecture_engine.certify.intervals import long_double_works
from lecture_engine.certify.polydisc import find_polydisc
from lecture_engine.certify.reading import Reading
from lecture_engine.formulas.recording import NotAFormula

SIGMA = oracle.SIGMA | {"relu": lambda z: max(z, 0)}
x, y = sympy.symbols("x y")


def constant(value, n=1):
    return lc.Network([(np.zeros((1, n)), [value])], "tanh")


def random_network(seed, widths, activation, dtype=float):
    rng = np.random.default_rng(seed)
    pairs = itertools.pairwise(widths)
    layers = [(rng.normal(size=(b, a)) / a**0.5, rng.normal(size=b) / 2) for a, b in pairs]
    return lc.Network([(W.astype(dtype), b.astype(dtype)) for W, b in layers], activation)


def fitted(f, m, n=1):
    """A least-squares fit, whose large output weights cancel."""
    rng = np.random.default_rng(0)
    W, b = rng.normal(size=(m, n)) * (2 if n == 1 else 0.6), rng.uniform(-2, 2, m)
    X = np.cos(rng.uniform(0, np.pi, (8 * m, n)))
    w = np.linalg.lstsq(np.tanh(X @ W.T + b), f(*X.T), rcond=1e-14)[0]
    return lc.Network([(W, b), ([w], [0])], "tanh", R=1)


def assert_sound(proof, net, f, box, sigma=None, count=40):
    """mpmath finds `lower` at `where`, and nothing above `upper`, where floats see the worst."""
    sigma, (low, high) = sigma or SIGMA[net.activation.name], np.transpose(box)
    assert ((low <= proof.where) & (proof.where <= high)).all()

    def error(point):
        return abs(oracle.forward(net, point, sigma) - f(*map(mp.mpf, point)))

    X = np.random.default_rng(1).uniform(low, high, (count, net.n)).tolist()
    with mp.workprec(net.bits + 200):
        assert proof.lower <= error(proof.where) <= proof.upper
        assert max(map(error, [*X, *itertools.product(*box)])) <= proof.upper


TARGETS = [  # each for NumPy and for mpmath
    (lambda *x: np.sin(3 * sum(x)), lambda *x: mp.sin(3 * sum(x))),
    (lambda *x: x[0] * x[-1] ** 3, lambda *x: x[0] * x[-1] ** 3),
    (lambda *x: abs(x[0] - 0.3 * x[-1] ** 2), lambda *x: abs(x[0] - mp.mpf(0.3) * x[-1] ** 2)),
    (lambda *x: np.hypot(x[0], x[-1] - 0.2) ** 0.3, lambda *x: mp.hypot(x[0], x[-1] - 0.2) ** 0.3),
    (lambda *x: 1 / (1 + 25 * x[0] ** 2), lambda *x: 1 / (1 + 25 * x[0] ** 2)),
    (lambda *x: np.minimum(np.exp(x[0]), 1.5), lambda *x: min(mp.exp(x[0]), 1.5)),
]


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6),
    box=st.lists(st.tuples(st.floats(-1, 0.5), st.floats(0.01, 1.5)), min_size=1, max_size=2),
    hidden=st.lists(st.integers(1, 6), max_size=3),
    activation=st.sampled_from(sorted(SIGMA)),
    dtype=st.sampled_from([np.float64, np.float32]),
    target=st.sampled_from(TARGETS),
)
def test_random_networks_against_mpmath(seed, box, hidden, activation, dtype, target):
    box = [(low, low + width) for low, width in box]
    hidden = hidden[:2] if activation == "exp" else hidden
    net = random_network(seed, [len(box), *hidden, 1], activation, dtype)
    proof = lc.certify(net, target[0], box=box)
    assert_sound(proof, net, target[1], box, count=5)
    assert proof.tight and not proof.note

    X = np.random.default_rng(seed).uniform(*np.transpose(box), (4000, net.n))
    computed = net.forward(X).astype(float)
    assert abs(computed - target[0](*X.T)).max() <= proof.upper + proof.rounding + 1e-14
    with mp.workprec(200):
        exact = [oracle.forward(net, point, SIGMA[activation]) for point in X[:5]]
        assert max(abs(a - b) for a, b in zip(exact, computed, strict=False)) <= proof.rounding


@settings(max_examples=15, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6), n=st.integers(1, 2), digits=st.integers(3, 15))
def test_a_small_known_error_beside_a_large_network(seed, n, digits):
    """f is the network's own formula, plus a bump whose height is then the error."""
    net = random_network(seed, [n, 4, 1], "tanh")
    (W, b), (w, c) = net.layers
    rng, height = np.random.default_rng(seed), 10.0**-digits
    top, sharpness = rng.uniform(-1, 1, n), 10 ** rng.uniform(0, 6)

    def f(*x):
        z = [sum(W[j, i] * x[i] for i in range(n)) + b[j] for j in range(4)]
        bump = np.exp(-sharpness * sum((x[i] - top[i]) ** 2 for i in range(n)))
        return sum(w[0, j] * np.tanh(z[j]) for j in range(4)) + c[0] + height * bump

    proof = lc.certify(net, f, R=1)
    assert proof.lower <= height <= proof.upper
    assert proof.tight or (digits >= 14 and not long_double_works())  # Windows has none.


@pytest.mark.parametrize(
    "options",
    [
        {"eps": 1e-3},
        {"eps": 1e-6},
        {"eps": 1e-9},
        {"eps": 1e-2, "bits": 24},
        {"eps": 1e-15, "bits": "auto"},
        {"eps": 1e-6, "activation": "gelu"},
    ],
)
def test_the_gate_keeps_its_promise(options):
    net = lc.multiply(R=1, **options)
    proof = lc.certify(net, lambda u, v: u * v)
    assert_sound(proof, net, lambda u, v: u * v, net.box)
    assert proof.tight and proof.upper < options["eps"]


@pytest.mark.parametrize(("p", "eps"), [(x**64, 1e-4), (x**9 * y**5, 1e-5), (x**5 * y**5, 1e-14)])
def test_deep_trees_of_gates_whose_layers_cancel(p, eps):
    net = lc.polynomial(p, eps=eps, R=1, depth=None, bits="auto")
    proof = lc.certify(net, p)
    assert_sound(proof, net, sympy.lambdify([x, y][: net.n], p, "mpmath"), net.box)
    assert proof.tight and proof.lower <= net.bound


@pytest.mark.parametrize("activation", ["tanh", "silu"])
def test_forty_layers(activation):
    net = random_network(0, [1, *[12] * 40, 1], activation)
    proof = lc.certify(net, np.sin, R=1)
    assert_sound(proof, net, mp.sin, [(-1, 1)], count=1)
    assert proof.tight


def test_layers_that_cancel_beyond_floats_get_a_true_bracket_and_a_note():
    net = lc.polynomial(x**1000, eps=1e-12, R=1, depth=None, bits="auto")
    proof = lc.certify(net, x**1000)
    assert_sound(proof, net, lambda t: t**1000, net.box, count=3)
    assert proof.lower > 0 and "the layers cancel" in proof.note


@pytest.mark.parametrize("p", [x**40, x**5 * y**5])
def test_the_complex_bound_on_a_deep_network_with_many_bits(p):
    net = lc.polynomial(p, eps=1e-14, R=1, depth=None, bits="auto")
    A, log_M = find_polydisc(net, Cells.whole(net.box).box)
    with mp.workprec(net.bits + 100):
        for angles in np.random.default_rng(0).uniform(0, 2, (10, net.n)):
            h = [A * mp.expjpi(angle) for angle in angles]
            for W, b in net.layers[:-1]:
                z = [mp.fdot(map(mp.mpf, row), h) + mp.mpf(c) for row, c in zip(W, b, strict=True)]
                assert max(abs(z_i.imag) for z_i in z) < mp.pi / 2  # where tanh has no pole
                h = list(map(mp.tanh, z))
            assert abs(mp.fdot(map(mp.mpf, net.layers[-1][0][0]), h).imag) < mp.exp(log_M)
    assert A > 1


def test_three_inputs():
    net = lc.product(3, eps=1e-6, R=1, depth=2)
    proof = lc.certify(net, lambda a, b, c: a * b * c)
    assert_sound(proof, net, lambda a, b, c: a * b * c, net.box)
    assert proof.tight


@pytest.mark.parametrize("long_double", [True, False])
@pytest.mark.parametrize(("n", "m"), [(1, 60), (2, 100)])
def test_fits_whose_error_is_near_their_rounding(n, m, long_double, monkeypatch):
    if not long_double:
        monkeypatch.setattr(search, "long_double_works", lambda: False)
    net = fitted(lambda *x: np.sin(sum(x)), m, n)
    proof = lc.certify(net, lambda *x: np.sin(sum(x)))
    assert_sound(proof, net, lambda *x: mp.sin(sum(x)), net.box)
    assert proof.tight and proof.upper < 1e-6


def test_weights_beyond_the_range_of_floats():
    lam = Fraction(1, 2**600)  # a second difference of exp, which is x² + O(λ²)
    layers = [([[lam], [-lam]], [0, 0]), ([[lam**-2, lam**-2]], [-2 * lam**-2])]
    net = lc.Network(layers, "exp", R=1, bits=1400)
    proof = lc.certify(net, lambda t: t**2 + abs(t - 0.25) / 1000)
    assert proof.lower <= 1.25e-3 <= proof.upper and proof.tight
    assert proof.rounding < 1e-15


def needle(z):
    return np.exp(-((z / 1e-7) ** 2))


@pytest.mark.parametrize(
    ("net", "f", "box", "error"),
    [
        (constant(0), lambda t: np.exp(-((t - 30) ** 2)), (-1e6, 1e6), 1),
        (constant(0), lambda t: needle(t - 0.3), (-1, 1), 1),
        (constant(0, 2), lambda u, v: needle(u - 0.3) * needle(v - 0.7), (-1, 1), 1),
        (constant(0, 2), lambda u, v: needle(u - 0.3 * v - 0.1), (-1, 1), 1),
        (constant(1, 2), lambda u, v: np.hypot(u - 0.31, v - 0.17) ** 0.1, (-1, 1), 1),
        (lc.affine([[1]]), np.sqrt, (0, 1), 0.25),
        (lc.affine([[1]]), np.cbrt, (-1, 1), 2 / 3**1.5),
        (constant(0, 2), lambda u, v: np.sqrt(1 - u * u) * np.cos(v), (-1, 1), 1),
        (constant(0), lambda t: np.exp(-1 / t**2), (-1, 1), math.exp(-1)),
        (constant(0), lambda t: np.clip(np.asarray(t) ** 3 + t, -0.5, 0.25), (-1, 1), 0.5),
        (
            constant(0),
            sympy.sin(sympy.pi * x / 3) + x ** sympy.Rational(1, 3),
            (0, 1),
            1 + 0.75**0.5,
        ),
        (constant(0, 2), sympy.Lambda((x, y), sympy.Max(y, 2)), [(0, 1), (0, 5)], 5),
        (constant(3), lambda t: 1, (0, 1), 2),
    ],
)
def test_needles_cusps_and_edges_in_f(net, f, box, error):
    proof = lc.certify(net, f, box=box)
    assert proof.lower <= error * (1 + 1e-15) and error <= proof.upper * (1 + 1e-15)
    assert proof.tight


@pytest.mark.parametrize("w", [[1e7], [0, 1e7], [1e7, 3e6]])
@pytest.mark.parametrize(
    ("activation", "outer", "height"),
    [("relu", [1, -2, 1], 1), ("tanh", [1, 0, -1], 2 * math.tanh(1))],
)
def test_a_needle_in_the_network(w, activation, outer, height):
    net = lc.Network([([w] * 3, [-3e6 + 1, -3e6, -3e6 - 1]), ([outer], [0])], activation)
    proof = lc.certify(net, lambda *x: 0, R=1)
    assert proof.lower <= height <= proof.upper and proof.tight
    assert np.dot(w, proof.where) == pytest.approx(3e6, abs=1)


@pytest.mark.parametrize(
    ("layers", "activation", "f"),
    [
        ([([[1], [-1]], [0, 0]), ([[1, 1]], [0])], "relu", np.abs),
        ([([[1, -1], [0, 1], [0, -1]], [0, 0, 0]), ([[1, 1, -1]], [0])], "relu", np.maximum),
        ([([[3, 1]], [0]), ([[1]], [0])], "sin", lambda u, v: np.sin(3 * u + v)),
    ],
)
def test_an_exact_network_says_that_rounding_is_the_limit(layers, activation, f):
    proof = lc.certify(lc.Network(layers, activation), f, R=1)
    assert proof.lower == 0 and proof.upper < 1e-12
    assert not proof.tight and "float64's rounding" in proof.note and proof.note in repr(proof)


@pytest.mark.parametrize(
    ("for_numpy", "for_mpmath"),
    [
        (np.arctan, mp.atan),
        (lambda z: np.maximum(z, z / 4), lambda z: max(z, z / 4)),
        (lambda z: z / (1 + abs(z)), lambda z: z / (1 + abs(z))),
    ],
)
def test_an_activation_of_ones_own(for_numpy, for_mpmath):
    net = random_network(3, [2, 5, 4, 1], lc.Activation("own", for_numpy))
    proof = lc.certify(net, lambda u, v: u * v, R=1)
    assert_sound(proof, net, lambda u, v: u * v, [(-1, 1)] * 2, for_mpmath)
    assert proof.tight and proof.rounding > 0


def test_several_outputs_give_the_worst():
    gate = lc.multiply(eps=1e-6, R=1)
    both = lc.parallel(gate, 4 * gate)
    proof, one = lc.certify(both, lambda u, v: (u * v, 4 * u * v)), lc.certify(gate, x * y)
    assert proof.lower <= 4 * one.upper and 4 * one.lower <= proof.upper and proof.tight
    assert lc.certify(both, [x * y, 1]).lower > 4


@pytest.mark.parametrize("shape", [(1,), (50,), (7, 12), (3, 4, 2)])
def test_a_chebyshev_series_in_place_of_a_network(shape):
    c = np.random.default_rng(0).normal(size=shape)
    box = ((1, 5),) * c.ndim
    both = Chebyshev(np.stack([c / 2, c], axis=-1), box)
    proof = search.BranchAndBound(both, Reading(lambda *x: (0, 0), box), box, None).run()

    def size(*points):
        values = c
        for t in points:
            values = np.polynomial.chebyshev.chebval((t - 3) / 2, values)
        return abs(values).max()

    assert size(*proof.where) >= proof.lower - 1e-12 and not proof.note
    assert size(*[np.linspace(1, 5, 3000 // 6 ** (c.ndim - 1))] * c.ndim) <= proof.upper


def test_eps_is_proved_or_refuted():
    net = lc.multiply(eps=1e-6, R=1)
    assert lc.certify(net, x * y, eps=1e-6).upper < 1e-6
    refuted = lc.certify(net, lambda u, v: u * v + 2e-6 * needle(u - 0.3), eps=1e-6)
    assert refuted.upper >= refuted.lower >= 1e-6 and abs(refuted.where[0] - 0.3) < 2e-7


@pytest.mark.parametrize(
    ("f", "n", "check"),
    [
        (lambda t: 1 / (t - 0.3), 1, lambda t: t == pytest.approx(0.3)),
        (lambda t: 1 / (t * t - 0.5), 1, lambda t: t * t == pytest.approx(0.5)),
        (lambda t: np.log(abs(t)), 1, lambda t: t == 0),
        (np.sqrt, 1, lambda t: t < 0),
        (lambda t: np.log(abs(t - 0.3) - 1e-7), 1, lambda t: abs(t - 0.3) < 1.1e-7),
        (lambda t: np.exp(1000 * t), 1, lambda t: t > 0.7),
        (lambda u, v: np.tan(u + v), 2, lambda u, v: abs(u + v) == pytest.approx(np.pi / 2)),
    ],
)
def test_a_pole_is_named(f, n, check):
    with pytest.raises(Singularity, match=r"f has a pole.* x = ") as caught:
        lc.certify(constant(0, n), f, R=1)
    assert check(*caught.value.where)


def forgiving(t):
    try:
        return math.log(t)
    except Exception:
        return 0


@pytest.mark.parametrize(
    ("f", "cause"),
    [
        (math.sin, "real number"),
        (np.floor, "floor"),
        (lambda t: sum(max(0, t - k / 9) for k in range(9)), "more than 256 paths"),
        (lambda t: t.astype(np.float32), "float32"),
        (lambda t: t[:, None], "other than a mask"),
        (lambda t: np.interp(t, [0, 1], [0, 1]), "interp"),
        (lambda t: t - t.mean(), "mean"),
        (lambda t: 1j * t, "real number"),
        (lambda t: abs(t) ** t**2, r"0\*\*0"),
        (forgiving, "real number"),
        (sympy.gamma(x), "gamma"),
        ("sin(x)", "sin"),
    ],
)
def test_what_cannot_run_on_balls_is_named(f, cause):
    with pytest.raises(NotAFormula, match=f"^f .*{cause}"):
        lc.certify(constant(0), f, R=1)


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (lambda u, v: u * v, "has 1 input.*argument: 'v'$"),
        (np.hypot, "has 1 input.*2 input.*not 1$"),
        (x * y, "has 1 input.*2 variable"),
        (constant(1), r"certify\(a - b, 0\)"),
    ],
)
def test_a_target_of_the_wrong_kind_is_named(f, message):
    with pytest.raises(NotAFormula, match=message):
        lc.certify(constant(0), f, R=1)


@pytest.mark.parametrize("bits", [24, 53, 200])
def test_a_certified_network_has_the_same_weights_and_a_true_bound(bits):
    net = lc.multiply(eps=1e-2, R=1).rounded(bits)
    wrong = lc.certified(net, lambda u, v: -u * v, box=(0, 0.5))
    assert (wrong.box, wrong.bits, net.bound) == (((0, 0.5),) * 2, bits, None)
    assert wrong(0.5, 0.5) == net(0.5, 0.5)
    assert wrong(0.5, 0.5) + 0.25 <= wrong.bound < 0.75
    assert net.error(x * y) <= lc.certified(net, x * y).bound < 0.02


def test_a_network_whose_rounding_has_no_bound_is_not_certified():
    leaky = lc.Activation("leaky", lambda t: np.maximum(t, t / 4))
    with pytest.raises(ValueError, match="no bound can be proved"):
        lc.certified(random_network(0, [1, 2, 1], leaky), np.sin, R=1)


def test_refusals_say_what_is_wrong():
    stairs = lc.Activation("stairs", np.floor)
    for net, options, message in [
        (constant(0), {}, "no box"),
        (constant(0), {"R": 1, "box": (0, 1)}, "not both"),
        (constant(0), {"R": 1, "eps": 0}, "positive"),
        (constant(0, 4), {"R": 1}, "at most 3 inputs"),
        (random_network(0, [2, 5001, 1], "tanh"), {"R": 1}, "at most 5,000 neurons"),
        (random_network(0, [1, 2, 2], "tanh"), {"R": 1}, "1 output"),
        (random_network(0, [1, 2, 1], stairs), {"R": 1}, "'stairs' is not a formula"),
        (random_network(0, [1, 2, 1], "exp"), {"R": 1e6}, "the network .* overflows"),
        (np.sin, {"R": 1}, "lc.Network first.*from_torch"),
    ]:
        with pytest.raises(ValueError, match=message):
            lc.certify(net, lambda *x: x[0], **options)


def test_a_long_run_shows_progress_and_stops_at_the_work_limit(monkeypatch, capsys):
    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.setattr(search, "MAX_WORK", 5e6)
    proof = lc.certify(constant(0), lambda t: needle(t - 0.3), R=1)
    assert proof.lower <= 1 <= proof.upper and "work limit" in proof.note
    assert "certify: " in capsys.readouterr().err


def test_the_manuals_example_runs():
    page = (Path(__file__).parents[2] / "docs" / "guarantees.md").read_text("utf-8")
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    assert names["proof"].tight


def test_scipy_is_not_needed():
    code = """import sys; sys.modules["scipy"] = None
import lecture_code as lc
assert lc.certify(lc.Network([([[1]], [0]), ([[1]], [0])], "gelu"), abs, R=1).tight"""
    subprocess.run([sys.executable, "-c", code], check=True)
