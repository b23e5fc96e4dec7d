import math
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import SIGMA, assert_promise, trial_points

import lecture_code as lc

SHAPES = [
    (8, 2),
    (16, 2),
    (16, 3),
    (20, 2),
    (20, 3),
    (27, 3),
    (64, 3),
    (81, 4),
    (256, 4),
    (1000, None),
]
TABLE = {
    "classic": [28, 80, 60, 112, 76, 104, 304, 320, 1144, 3996],
    "lean": [15, 40, 32, 56, 40, 52, 152, 160, 572, 2004],
}


def test_four_tanh_neurons_are_proved_within_a_billionth():
    net = lc.multiply(eps=1e-9, R=1)
    assert (net.neurons, net.depth, net.bits) == (4, 1, 53)
    assert_promise(net, 1e-9, count=200)


@pytest.mark.parametrize("name", SIGMA)
@settings(derandomize=True, deadline=None, max_examples=25)
@given(log_R=st.floats(-3, 3), log_eps=st.floats(-6, 4))
def test_multiply_keeps_the_promise(name, log_R, log_eps):
    R, eps = 10**log_R, 10 ** (log_eps + 2 * log_R)
    assert_promise(lc.multiply(eps=eps, R=R, activation=name), eps)


@pytest.mark.parametrize("name", SIGMA)
@pytest.mark.parametrize("n", [2, 3, 5, 7])
def test_classic_bounds_are_within_ten_times_the_truth(name, n):
    for eps in [1e6, 0.1, 1e-3, 1e-8]:
        net = lc.product(n, eps=eps, R=1, activation=name, bits=200)
        assert net.neurons == 2**n
        assert net.bound <= 10 * assert_promise(net, eps, count=2)


@pytest.mark.parametrize("n", range(1, 13))
def test_lean_products_take_half_the_neurons(n):
    net = lc.product(n, eps=1e-12, R=1, method="lean", bits="auto")
    assert net.neurons == (3 if n == 2 else 2 ** (n - 1))
    assert_promise(net, 1e-12, count=0 if n > 8 else 6)


@pytest.mark.parametrize(
    ("name", "counts"),
    {
        "sigmoid": [3, 4, 8],
        "softplus": [3, 7, 8],
        "gelu": [2, 4, 8],
        "silu": [2, 4, 8],
        "sin": [2, 4, 8],
        "exp": [3, 7, 15],
    }.items(),
)
def test_halving_works_where_the_derivative_has_a_zero(name, counts):
    for n, count in enumerate(counts, start=2):
        net = lc.product(n, eps=1e-10, R=3, activation=name, method="lean", bits="auto")
        assert net.neurons == count
        assert_promise(net, 1e-10)


@pytest.mark.parametrize("method", TABLE)
def test_deep_products_meet_the_table(method):
    for (n, depth), count in zip(SHAPES, TABLE[method], strict=True):
        net = lc.product(n, eps=1e-9, R=1, depth=depth, method=method, bits="auto")
        plan = lc.plan(n, depth=depth, method=method)
        assert (net.neurons, net.widths) == (count, plan.widths)
        assert net.depth <= (depth or n)
        assert_promise(net, 1e-9, count=0)


@pytest.mark.parametrize("name", ["tanh", "softplus", "gelu", "exp"])
@pytest.mark.parametrize("method", TABLE)
def test_plans_match_a_search_of_all_trees(name, method):
    @cache
    def tree(n, k):
        """The fewest neurons for n factors in exactly k layers."""
        if k == 0:
            return 0 if n == 1 else math.inf
        return min(gate[b] + forest(n, b, k - 1) for b in range(1, n + 1))

    @cache
    def forest(n, b, k):
        if b == 1:
            return tree(n, k)
        return min(tree(m, k) + forest(n - m, b - 1, k) for m in range(1, n // b + 1))

    options = {"method": method, "activation": name}
    gate = {b: lc.plan(b, depth=1, **options).neurons for b in range(1, 50)}
    for n in range(2, 50):
        for depth in (2, 3, 4, None):
            best = min(tree(n, k) for k in range(1, (depth or 8) + 1))
            plan = lc.plan(n, depth=depth, **options)
            assert plan.neurons == best
            assert [sum(layer) for layer in plan.layers] == [n, *map(len, plan.layers[:-1])]


def test_plans_count_what_could_never_be_built():
    assert lc.plan(1000, depth=1).neurons == 2**1000
    assert lc.plan(1000, depth=1, method="lean", activation="exp").neurons == 2**1000 - 1
    assert 2**100 < lc.plan(10_000, depth=2).neurons <= 101 * 2**100


@pytest.mark.parametrize(("n", "eps"), [(64, 1e-6), (1000, 2e-5)])
def test_depth_keeps_float64_accurate(n, eps):
    net = lc.product(n, eps=eps, R=1, depth=None)
    assert net.bits == 53
    assert_promise(net, eps, count=2)


def test_the_tree_of_pairs_is_taken_only_when_needed():
    loose, fine = (lc.product(9, eps=eps, R=1, depth=None, method="lean") for eps in (0.1, 1e-4))
    assert loose.neurons == lc.plan(9, method="lean").neurons < fine.neurons
    assert_promise(fine, 1e-4)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    n=st.integers(1, 7),
    name=st.sampled_from(list(SIGMA)),
    depth=st.sampled_from([1, 2, None]),
    method=st.sampled_from(list(TABLE)),
    bits=st.sampled_from([24, 53, 64, "auto"]),
    log_R=st.floats(-3, 3),
)
def test_the_best_eps_quoted_succeeds_in_any_order_of_summation(
    n, name, depth, method, bits, log_R
):
    options = {"R": 10**log_R, "activation": name, "depth": depth, "method": method, "bits": bits}
    with pytest.raises(lc.PrecisionError) as refusal:
        lc.product(n, eps=1e-300, **options)
    if (best := refusal.value.best) == math.inf:
        assert bits == 24
        return
    assert f"eps={best:g}" in str(refusal.value)
    net = lc.product(n, eps=best, **options)
    assert_promise(net, best)
    if net.bits <= 53:
        X = trial_points(n, net.R, 200)
        H = X.astype(net.layers[0][0].dtype)
        for number, (W, b) in enumerate(net.layers):
            terms = np.concatenate([H[:, None, :] * W, np.tile(b[:, None], (len(X), 1, 1))], axis=2)
            H = np.sort(terms, axis=2).cumsum(axis=2)[:, :, -1]  # the partial sums grow most
            H = net.activation(H) if number < net.depth else H
        assert abs(H[:, 0] - X.prod(axis=1)).max() <= net.bound


def test_auto_takes_float64_when_that_is_enough():
    assert [lc.multiply(eps=eps, R=1, bits="auto").bits > 53 for eps in (1e-9, 1e-12)] == [
        False,
        True,
    ]
    assert lc.multiply(eps=1e-3, R=1, bits=24).layers[0][0].dtype == np.float32


@pytest.mark.parametrize(("R", "bits"), [(1e-30, 24), (1e-30, 53), (1e30, 53), (1e-30, "auto")])
def test_underflow_and_huge_boxes_keep_the_promise(R, bits):
    eps = max(R**3 / 10, 1e-30 if bits == 24 else 0)
    assert_promise(lc.product(3, eps=eps, R=R, bits=bits), eps)


def test_a_product_that_overflows_is_refused():
    with pytest.raises(lc.PrecisionError, match="no eps"):
        lc.product(400, eps=1e300, R=10, depth=None, bits="auto")


def test_refusals_name_the_ways_out():
    with pytest.raises(lc.PrecisionError, match=r"auto.*depth=None.*classic.*approximate"):
        lc.product(3, eps=1e-12, R=1, method="lean")
    with pytest.raises(lc.PrecisionError, match="float64 result can show"):
        lc.multiply(eps=1e-17, R=1, bits="auto")
    with pytest.raises(ValueError, match=f"{2**40:,} neurons.*depth=2 would do"):
        lc.product(40, eps=0.1, R=1, bits="auto")
    with pytest.raises(ValueError, match=r"weights.*No depth"):
        lc.product(5000, eps=0.1, R=1, depth=None)


@pytest.mark.parametrize("name", ["eps", "R"])
@pytest.mark.parametrize(
    "value", [0, -1, math.nan, math.inf, "1", None, 1j, True, np.True_, [1, 2]]
)
def test_bad_numbers_are_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        lc.multiply(**{"eps": 0.1, "R": 1} | {name: value})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"activation": "tahn"}, "'tanh'.*not 'tahn'"),
        ({"activation": np.tanh}, "lc.Activation"),
        ({"activation": "relu"}, "'relu' has no Taylor series"),
        ({"n": 0}, "n must be"),
        ({"n": 2.5}, "n must be"),
        ({"n": 10**12}, "limit"),
        ({"depth": 0}, "depth"),
        ({"method": "fast"}, "method"),
        ({"bits": 32}, r"bits must be 24 \(float32\)"),
        ({"bits": "many"}, "bits"),
        ({"R": 1e40}, "R must be from"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        lc.product(**{"n": 3, "eps": 0.1, "R": 1} | options)
