"""The error that the judge finds is the true one, whatever the machine's rounding."""

from dataclasses import replace
from itertools import product

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lecture_code as lc
from lecture_code.problems import Outcome, judge, networks, run_case
from lecture_code.problems.networks import Approximate, Budget
from lecture_code.problems.sets import find_problem
from lecture_engine.formulas.sampling import grid
from lecture_engine.layers.probes import ideal_forward, rounding_estimate, sample_points


def verdict_on(name, case, layers):
    arrays = tuple(np.array(part, dtype=float) for layer in layers for part in layer)
    return judge(find_problem(name), [case], [Outcome(arrays)]).verdicts[0]


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(st.integers(0, 10**6))
def test_the_search_is_as_good_as_a_fine_grid(seed):
    random = np.random.default_rng(seed)
    W, b, V = random.normal(size=(4, 2)) * 3, random.normal(size=4), random.normal(size=(1, 4)) * 3
    u, v = np.meshgrid(*[np.linspace(-1, 1, 301)] * 2)
    values = sum(V[0, j] * np.tanh(W[j, 0] * u + W[j, 1] * v + b[j]) for j in range(4))
    found = verdict_on("multiplier", {"eps": 1e-3, "R": 1}, [(W, b), (V, [0])]).error
    assert found == pytest.approx(np.abs(values - u * v).max(), rel=0.01)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # A target of zero cannot be diagnosed.
@pytest.mark.parametrize("n", [2, 5, 7, 9])
def test_a_fault_at_any_one_corner_is_found(n):
    task = Approximate(budget=Budget(inputs=n, neurons=1), target=lambda _, X: 0 * X[:, 0])
    for corner in list(product((-1.0, 1.0), repeat=n))[:: 1 + 2**n // 20]:
        step = [1e6 * np.array([corner]), np.array([-1e6 * n + 30]), np.ones((1, 1)), np.ones(1)]
        verdict = task.judge({"eps": 0.1}, step)
        assert not verdict.passed
        assert verdict.worst_point == corner


def test_a_spike_between_all_the_samples_is_found():
    task = Approximate(budget=Budget(inputs=1, neurons=2), target=lambda _, X: 0 * X)
    edges = np.array([0.123456, 0.123457])
    spike = [np.full((2, 1), 1e8), -1e8 * edges, np.array([[1.0, -1.0]]), np.zeros(1)]
    verdict = task.judge({"eps": 0.1}, spike)
    assert verdict.error == pytest.approx(2)
    assert edges[0] < verdict.worst_point[0] < edges[1]


@pytest.mark.parametrize("n", [2, 3, 6])
def test_a_thin_wall_across_the_box_is_found(n):
    task = Approximate(budget=Budget(inputs=n, neurons=2), target=lambda _, X: 1e-3 * X[:, 0])
    W = 1e8 * np.tile(np.random.default_rng(n).normal(size=n), (2, 1))
    wall = [W, np.array([3e7, 3e7 - 10]), np.array([[1.0, -1.0]]), np.zeros(1)]
    assert task.judge({"eps": 0.1}, wall).error > 1.9


@pytest.mark.parametrize("name", ["product_of_differences", "cone", "chebyshev", "reciprocal"])
def test_an_error_that_peaks_inside_the_box_is_not_underrated(name, model):
    task, case = find_problem(name).task, find_problem(name).cases(0)[-1]
    arrays = run_case(find_problem(name), model[name], case).arrays
    net = task.budget.read(case, arrays)
    centre, radius = task.box_in(case)
    T = np.random.default_rng(2).uniform(-1.2, 1.2, (100_000, len(centre))).clip(-1, 1)
    X = centre + radius * T
    sampled = np.abs(net.forward(X) - task.target(case, X).ravel()).max()
    loose = replace(task, tolerance=0.97 * sampled)
    assert not loose.judge(case, arrays).passed


def test_the_ideal_forward_pass_rounds_each_step_once():
    net = lc.gate((1, 1), lam=1e-6, x0=1.0)
    (W, b), (V, c) = net.layers
    X = np.random.default_rng(3).uniform(-1, 1, (20, 2))
    with mpmath.workdps(60):
        Z = [
            [float(mpmath.fdot([*row, bias], [*x, 1])) for row, bias in zip(W, b, strict=True)]
            for x in X
        ]
        expected = [float(mpmath.fdot(V[0], [float(mpmath.tanh(t)) for t in z]) + c[0]) for z in Z]
    assert ideal_forward(net.layers, net.activation)(X).tolist() == expected


@pytest.mark.parametrize("lam", [8e-6, 2e-5, 1e-4, 2e-4])
def test_a_close_call_does_not_depend_on_the_order_of_summation(lam):
    (W, b), (V, c) = lc.gate((1, 1), lam=lam, x0=1.0).layers
    u, v = np.random.default_rng(0).uniform(-1, 1, (2, 2000))
    near = np.abs(np.tanh(np.column_stack([u, v]) @ W.T + b) @ V[0] + c - u * v).max()
    verdicts = {
        verdict_on("multiplier", {"eps": near, "R": 1}, [(W[order], b[order]), (V[:, order], c)])
        for order in ([0, 1, 2, 3], [0, 2, 1, 3], [3, 0, 1, 2])
    }
    assert len({(verdict.passed, f"{verdict.error:.2g}") for verdict in verdicts}) == 1


@pytest.mark.parametrize("x0", [0.2, 0.658, 1.0, 1.146, -2.5])
def test_every_honest_multiplier_passes_even_with_one_percent_to_spare(x0):
    # Crowded near the corners, where the worst rounding meets the worst truncation.
    edge = 1 - 0.03 * np.random.default_rng(4).random(200) ** 2
    unit = grid(np.concatenate([edge, -edge, np.linspace(-1, 1, 101)]), 2)
    for R, reach in product([0.5, 20], [5e-6, 2e-5, 1e-4, 1e-3, 1e-2]):
        (W, b), (V, c) = layers = lc.gate((1, 1), lam=reach / R, x0=x0).layers
        error = np.abs(np.tanh(R * unit @ W.T + b) @ V[0] + c - R**2 * unit.prod(axis=1)).max()
        assert verdict_on("multiplier", {"eps": 1.01 * error, "R": R}, layers).passed
        assert not verdict_on("multiplier", {"eps": error / 6, "R": R}, layers).passed


def test_a_very_steep_spike_fools_the_careless_marker():
    for case in find_problem("hidden_spike").cases(0):
        spike = [([[1e10], [1e10]], [-5000000100, -5000000200]), ([[1, -1]], [0])]
        assert verdict_on("hidden_spike", case, spike).passed


def test_float64_keeps_within_the_noise_that_the_judge_assumes(network_problem, model):
    """Also runs the ideal forward pass with every problem's activation."""
    problem = network_problem
    for case in problem.cases(0)[:4]:
        arrays = run_case(problem, model[problem.name], case).arrays
        net = problem.task.budget.read(case, arrays)
        centre, radius = problem.task.box_in(case)
        X = centre + radius * np.random.default_rng(1).uniform(-1, 1, (30, len(centre)))
        noise = np.abs(net.forward(X) - ideal_forward(net.layers, net.activation)(X)).max()
        probes = centre + radius * sample_points(len(centre))
        assert noise < networks.ROUNDING_MARGIN * rounding_estimate(
            net.layers, net.activation, probes
        )
