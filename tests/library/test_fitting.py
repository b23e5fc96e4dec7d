import math

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import lecture_code as lc
from lecture_engine.fitting import Target
from lecture_engine.fitting.features import close_in


def runge(x):
    return 1 / (1 + 25 * x**2)


def fresh_error(net, f, points=20_000):
    """The error at random points, a third of them moved to a face or corner of the box."""
    T = np.random.default_rng(99).uniform(-1, 1, (points, net.n))
    T[::3] *= 1.5
    low, high = np.transpose(net.box)
    X = ((low + high) / 2 + (high - low) / 2 * T).clip(low, high)
    return np.abs(net.forward(X) - f(*X.T)).max()


@pytest.mark.parametrize(
    ("f", "n", "eps", "most"),
    [
        (lambda x: np.sin(3 * x), 1, 1e-12, 48),
        (runge, 1, 1e-12, 160),
        (np.abs, 1, 1e-3, 32),
        (lambda x, y: np.sin(x + y) * np.exp(x * y), 2, 1e-10, 900),
        (lambda x, y, z: np.sin(x + y * z) * np.exp(-z * z), 3, 1e-3, 512),
    ],
)
def test_targets_are_met_on_unseen_points(f, n, eps, most):
    net = lc.approximate(f, eps=eps, R=1, n=n)
    assert (net.depth, net.bits, net.n) == (1, 53, n)
    assert net.neurons <= most
    assert fresh_error(net, f) <= 1.5 * net.measured < eps


def test_the_weights_themselves_are_right_in_exact_arithmetic():
    (W, b), (w, c) = lc.approximate(runge, eps=1e-12, R=1).layers
    with mpmath.workdps(40):
        for x in mpmath.linspace(-1, 1, 23):
            hidden = [mpmath.tanh(slope * x + bias) for slope, bias in zip(W[:, 0], b, strict=True)]
            assert abs(mpmath.fdot(w[0], hidden) + c[0] - runge(x)) < 1e-12


@pytest.mark.parametrize(
    "activation",
    ["sigmoid", "softplus", "gelu", "silu", "exp", "sin", lc.Activation("atan", np.arctan)],
)
@pytest.mark.parametrize("n", [1, 2])
def test_every_activation(activation, n):
    def f(*x):
        return np.cos(sum(x) / 4)

    assert fresh_error(lc.approximate(f, eps=1e-7, R=5, n=n, activation=activation), f) < 1e-7


@pytest.mark.parametrize("activation", ["tanh", "softplus"])
@pytest.mark.parametrize(
    ("f", "tips"),
    [
        (lambda x: np.sqrt(abs(x - 0.7)) + np.sin(x), [0.7]),
        (lambda x: np.clip(x, -1.1, 0.4) ** 3, [-1.1, 0.4]),
        (lambda x: np.sqrt(x + 3), [-3]),
    ],
    ids=["cusp", "two corners", "edge"],
)
def test_corners_of_f_take_few_neurons_and_hold_at_every_scale(f, tips, activation):
    net = lc.approximate(f, eps=1e-3, R=3, activation=activation)
    distances = np.geomspace(1e-17, 6, 4000)
    x = np.add.outer(tips, [0, *distances, *-distances]).clip(-3, 3)
    assert net.neurons <= 192
    assert np.abs(net(x) - f(x)).max() < 1e-3


def test_corners_can_fit_too():
    assert fresh_error(lc.approximate(np.sin, eps=1e-3, R=2, activation="relu"), np.sin) < 1e-3


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.floats(-6, 6), st.floats(-11, -1), st.floats(0, 30), st.floats(-20, 20))
def test_any_box_tolerance_and_height(log_R, log_eps, frequency, log_height):
    R, height = 10**log_R, 10**log_height

    def f(x):
        return height * np.sin(frequency * x / R + 1)

    eps = height * 10**log_eps
    assert fresh_error(lc.approximate(f, eps=eps, R=R), f) < eps


@pytest.mark.parametrize("f", [math.sin, lambda x: x**3 if x > 0 else 0, lambda x: 2, lambda x: 0])
def test_scalar_and_constant_functions(f):
    net = lc.approximate(f, eps=1e-5, R=1)
    assert fresh_error(net, np.vectorize(f, otypes=[float]), 2000) < 1e-5


@pytest.mark.parametrize("centre", [0, 0.31371, -0.77777, 0.99951])
def test_a_sampled_spike_a_thousandth_wide_is_fitted(centre):
    def spike(x):
        return np.interp(x / 7 - centre, [-5e-4, 0, 5e-4], [0, 1, 0])

    net = lc.approximate(spike, eps=0.3, R=7)
    x = 7 * (centre + np.linspace(-0.01, 0.01, 2001)).clip(-1, 1)
    assert net.bound is None
    assert np.abs(net(x) - spike(x)).max() < 0.3


@pytest.mark.parametrize("waves", [1000, 2250, 4500])  # the last two vanish on the search's grid
def test_a_fast_oscillation_is_never_missed(waves):
    with pytest.raises(lc.PrecisionError):
        lc.approximate(lambda x: np.sin(2 * np.pi * waves * x), eps=0.5, R=1)


def test_a_narrow_peak_is_resolved():
    def peak(x):
        return np.exp(-((100 * (x - 0.3137)) ** 2))

    assert fresh_error(lc.approximate(peak, eps=1e-6, R=1), peak) < 1e-6


@pytest.mark.parametrize("f", [np.sin, np.abs, lambda x: 1.0 * (x > 0.3)])
def test_the_best_tolerance_quoted_succeeds(f):
    with pytest.raises(lc.PrecisionError, match="worst near") as refusal:
        lc.approximate(f, eps=1e-18, R=1)
    best = refusal.value.best
    assert f"eps={best:g}" in str(refusal.value)
    assert fresh_error(lc.approximate(f, eps=best, R=1), f) < best


@pytest.mark.parametrize(
    ("f", "place"),
    [(lambda x: x > 0.3, "x = 0.(3|299)"), (np.tan, "x = -?1.570"), (lambda x: 1 / x, "x = 0,")],
)
def test_jumps_and_poles_are_located(f, place):
    with pytest.raises(lc.PrecisionError, match=place) as refusal:
        lc.approximate(f, eps=0.1, R=2)
    assert refusal.value.best >= 0.5


@pytest.mark.parametrize(
    ("f", "floor"),
    [
        (lambda x: np.exp(x) + np.sign(x - 0.3), 1),
        (lambda x: (np.sin(x), 5.0 * (x > -0.7)), 2.5),
        (lambda x: 1e8 + np.sin(x), 2.0**-51 * 1e8),
        (lambda x: np.tanh(1e6 * (x - 0.3)), 0),  # steep, but a network can follow it
    ],
)
def test_the_error_that_no_width_can_beat(f, floor):
    assert Target(f, 1, None, 1).floor(2.0**-51) == pytest.approx(floor, rel=1e-3, abs=1e-9)


@pytest.mark.parametrize("route", ["approximate", "stone_weierstrass"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"f": np.sqrt}, "NaN at x = -"),
        ({"f": lambda x: np.exp(1j * x)}, "complex"),
        ({"f": 3}, "must be a function"),
        ({"f": sympy.Symbol("x") * sympy.Symbol("y"), "n": 1}, "2 variable"),
        ({"box": (0, 1)}, "not both"),
        ({"R": None, "box": (1, 0)}, "low < high"),
        ({"R": None, "box": [(0, 1), (0, 1, 2)]}, "pair"),
        ({"f": lambda x, y: x, "n": 1}, "n = 1"),
        ({"eps": 0}, "eps"),
        ({"R": math.inf}, "R"),
        ({"R": 1e-320}, "R"),
        ({"n": 0}, "n must"),
        ({"n": 50}, "at most"),
        ({"activation": "tan"}, "activation"),
    ],
)
def test_bad_arguments_are_named(route, change, message):
    with pytest.raises(ValueError, match=message):
        getattr(lc, route)(**{"f": np.sin, "eps": 0.1, "R": 1} | change)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.sampled_from([(1, 1e-3), (2, 0.1), (3, 0.5)]), st.integers(0, 10**6))
def test_the_finest_feature_in_the_manual_is_seen(case, seed):
    n, across = case
    centre = np.random.default_rng(seed).uniform(-1, 1, n)

    def cone(*x):
        return np.maximum(0, 1 - np.linalg.norm(np.stack(x, -1) - centre, axis=-1) / (across / 2))

    flat = lc.Network([(np.zeros((1, n)), [0])], "tanh")
    assert Target(cone, 1, None, n).measure(flat, 0).needs >= 1


@pytest.mark.parametrize(
    "f", [lambda x: 1e8 + np.sin(x), lambda x: np.abs(x - 0.3137) ** 0.2], ids=["offset", "cusp"]
)
def test_last_digits_and_the_tip_of_a_cusp_are_counted(f):
    with pytest.raises(lc.PrecisionError) as refusal:
        lc.approximate(f, eps=1e-12, R=1)
    net = lc.approximate(f, eps=refusal.value.best, R=1)
    assert max(fresh_error(net, f, 100_000), abs(net(0.3137) - f(0.3137))) < refusal.value.best


@pytest.mark.parametrize("route", ["approximate", "stone_weierstrass"])
def test_a_faint_pole_between_the_samples_is_found(route):
    with pytest.raises(lc.PrecisionError, match=r"x = -?0\.7071"):
        getattr(lc, route)(lambda x: np.sin(x) + 1e-11 / (x * x - 0.5), eps=1e-2, R=1)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.floats(-0.999, 0.999), st.floats(0.1, 1), st.floats(-6, 6))
def test_sharp_points_close_in_on_a_cusp(centre, power, log_R):
    R = 10**log_R
    points, corners = close_in(lambda X: np.sin(5 * X / R) + abs(X / R - centre) ** power, -R, R)
    assert corners.ravel() / R == pytest.approx([centre], abs=1e-10)
    assert abs(points).max() <= R
    assert abs(points / R - centre).min() < 1e-10


def test_a_faint_pole_near_the_edge_is_found():
    with pytest.raises(lc.PrecisionError, match=r"x = 0\.9712"):
        lc.approximate(lambda x: 3 * x + 1e-11 / (x - 0.97123), eps=1e-2, R=1)


def test_narrow_fits_are_quoted_when_every_wide_one_leaves_the_activations_domain():
    log = lc.Activation("log", lambda z: np.log(z + 0.2))
    with pytest.raises(lc.PrecisionError, match="worst near"):
        lc.approximate(abs, eps=1e-6, R=1, activation=log)


def test_values_that_overflow_the_fit_are_refused():
    with pytest.raises(lc.PrecisionError, match="overflow"):
        lc.approximate(lambda x: 1.7e308 * np.sin(3 * x), eps=1e300, R=1)
