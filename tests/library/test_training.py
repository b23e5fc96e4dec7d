from itertools import islice

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lecture_code as lc
from lecture_code.training import (
    Fit,
    backward,
    forward,
    gradient_descent,
    layers_of,
    levenberg_marquardt,
    random_start,
)
from lecture_engine.fitting.optimiser import training_set


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 3), min_size=2, max_size=4), st.integers(0, 99))
def test_the_chain_rule_agrees_with_mpmath(sizes, seed):
    sizes, random = [*sizes, 1], np.random.default_rng(seed)
    layers = layers_of(random.normal(size=60), sizes)
    x, tanh = random.uniform(-1, 1, sizes[0]), lc.activation("tanh")
    D = backward(layers, tanh, forward(layers, tanh, x[None])[1])

    def nudged(layer, t):
        h = mpmath.matrix(x.tolist())
        for k, (W, b) in enumerate(layers):
            z = mpmath.matrix(W.tolist()) * h + mpmath.matrix(b.tolist())
            z[0] += t * (k == layer)
            h = z.apply(mpmath.tanh)
        return z[0]

    for k in range(len(layers)):
        slope = mpmath.diff(lambda t, k=k: nudged(k, t), 0)
        assert D[k][0, 0] == pytest.approx(float(slope), abs=1e-8)


def test_four_neurons_learn_to_multiply_at_the_gates_base_point():
    nets = (lc.train(np.multiply, widths=[4], R=1, n=2, seed=seed) for seed in range(20))
    net = next(net for net in nets if net.measured < 1e-5)
    u, v = np.random.default_rng(0).uniform(-1, 1, (2, 5000))
    assert abs(net(u, v) - u * v).max() <= 1.01 * net.measured
    assert abs(net.layers[0][1]) == pytest.approx([1.146] * 4, abs=0.02)
    assert net.bound is None


def test_a_seed_gives_the_same_weights_again():
    a, b, c = (lc.train(np.sin, widths=[2], R=1, seed=s, steps=20).layers[0][0] for s in (1, 1, 2))
    assert (a == b).all() and (a != c).all()


def test_train_runs_the_optimiser_that_the_chapter_prints():
    data = training_set(np.sin, [3], R=1, box=None, n=1, seed=0, points=None)
    fit = Fit(data.sizes, lc.activation("tanh"), data.X, data.y)
    *_, theta = islice(levenberg_marquardt(fit, random_start(fit.sizes, data.random)), 40)
    net = lc.train(np.sin, widths=[3], R=1, steps=40)
    assert (net.layers[0][0] == layers_of(theta, fit.sizes)[0][0]).all()


def test_the_box_and_the_size_of_f_do_not_matter():
    def f(x, y):
        return 1e9 + 1e6 * np.sin((x - 1000) + 1e4 * y)

    net = lc.train(f, widths=[5], box=[(1000, 1001), (0, 1e-4)], steps=300)
    assert net.box == ((1000, 1001), (0, 1e-4))
    assert net(1000.3, 4e-5) == pytest.approx(f(1000.3, 4e-5), abs=1e3)


@pytest.mark.parametrize("activation", ["relu", "gelu", lc.Activation("atan", np.arctan)])
@pytest.mark.parametrize("widths", [[8], [20, 20]])
def test_both_optimisers_learn_with_any_activation(activation, widths):
    net = lc.train(np.cos, widths=widths, R=2, activation=activation, steps=150, points=100)
    assert net.widths == tuple(widths) and net.measured < 0.15


def test_a_constant_and_a_line():
    assert lc.train(lambda x: 3, widths=[2], R=1, steps=200).measured < 1e-6
    assert lc.train(lambda x: 2 * x + 1, widths=[], R=1).measured < 1e-12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"widths": 4}, "a list"),
        ({"widths": [0]}, "each of widths"),
        ({"widths": [1000, 1000]}, "limit is 100,000"),
        ({"points": 10**9}, "limit"),
        ({"steps": 0}, "steps"),
        ({"seed": None}, "seed"),
        ({"R": None}, "box"),
        ({"f": np.sqrt}, "NaN at x = -"),
        ({"f": np.log, "R": None, "box": (0, 1)}, "infinite at x = 0"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        lc.train(**{"f": np.sin, "widths": [2], "R": 1} | options)


def random_fit(sizes, seed, points=30):
    random = np.random.default_rng(seed)
    X, y = random.uniform(-1, 1, (points, sizes[0])), random.normal(size=points)
    return Fit([*sizes, 1], lc.activation("tanh"), X, y), random_start([*sizes, 1], random)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 3), min_size=1, max_size=4), st.integers(0, 99))
def test_the_derivatives_agree_with_a_complex_step(sizes, seed):
    fit, theta = random_fit(sizes, seed)

    def residuals(theta):
        values = fit.X.T
        for W, b in layers_of(theta, fit.sizes):
            values = np.tanh(z := W @ values + b[:, None])
        return z[0] - fit.y

    nudged = np.array([residuals(theta + 1e-30j * e) for e in np.eye(len(theta))])
    assert fit.jacobian(theta) == pytest.approx(nudged.imag.T * 1e30, abs=1e-8)
    assert fit.gradient(theta) == pytest.approx((nudged**2 / 2).mean(axis=1).imag * 1e30, abs=1e-8)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 4), min_size=2, max_size=3), st.integers(0, 99), st.integers(1, 30))
def test_levenberg_marquardt_never_goes_uphill(sizes, seed, points):
    fit, start = random_fit(sizes, seed, points)
    losses = [fit.loss(theta) for theta in [start, *islice(levenberg_marquardt(fit, start), 60)]]
    assert (np.diff(losses) <= 1e-14 * losses[0]).all() and losses[-1] < losses[0]


def test_both_optimisers_solve_a_linear_problem():
    fit, start = random_fit([3], seed=0)
    best = np.linalg.lstsq(np.column_stack([fit.X, np.ones(30)]), fit.y)[0]
    *_, end = levenberg_marquardt(fit, start)  # it stops by itself
    *_, crawled = islice(gradient_descent(fit, start, eta=1), 500)
    assert end == pytest.approx(best, abs=1e-6) and crawled == pytest.approx(best, abs=1e-9)


def test_a_singular_system_is_only_a_failed_step():
    fit = Fit([2, 1], lc.activation("tanh"), np.full((4, 2), 2.0**30), np.ones(4))
    *_, end = levenberg_marquardt(fit, np.zeros(3))  # μ = 1 is lost beside 2⁶²
    assert fit.loss(end) < 1e-20


def test_the_cell_that_version_0_3_gave_to_readers_still_runs():
    from lecture_code.support.optimiser import training_set

    data = training_set(lambda u, v: u * v, [3], None, (0, 2), 2, seed=0, points=50)
    assert data.sizes == [2, 3, 1] and data.random.random() < 1
    assert data.y * data.scale + data.offset == pytest.approx((data.X + 1).prod(axis=1))


def test_steps_that_follow_the_bend_reach_eight_digits():
    assert lc.train(lambda x: np.sin(3 * x), widths=[32], R=1).measured < 2e-8  # else 8e-7
