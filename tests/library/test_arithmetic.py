"""Networks made from networks, and networks on any box."""

import pickle
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import forward

import lecture_code as lc


def random_network(sizes, bits=53, seed=0, **facts):
    rng = np.random.default_rng([seed, *sizes])
    shapes = zip(sizes[1:], sizes, strict=False)
    layers = [(rng.normal(size=s) * (rng.random(s) < 0.7), rng.normal(size=s[0])) for s in shapes]
    return lc.Network(layers, "tanh", bits=bits, **facts)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    hidden=st.lists(st.integers(1, 4), max_size=3),
    bits=st.tuples(*[st.sampled_from([24, 53, 200])] * 2),
    c=st.floats(-3, 3, width=32),
)
def test_arithmetic_agrees_with_mpmath(hidden, bits, c):
    a = random_network([2, *hidden, 1], bits[0])
    b = random_network([2, *hidden[::-1], 1], bits[1], seed=1)
    outer = random_network([2, 3, 1], bits[0], seed=2)
    x, y = [0.25, -0.5], [1, 0.75]
    with mp.workprec(300):
        ax, bx = forward(a, x), forward(b, x)
        for net, point, truth in [
            (c * a - b, x, c * ax - bx),
            (c - (-b + a), x, c + bx - ax),
            (lc.compose(outer, lc.parallel(a, b)), x, forward(outer, [ax, bx])),
            (lc.compose(outer, lc.side_by_side(a, b)), x + y, forward(outer, [ax, forward(b, y)])),
        ]:
            assert net.bits == max(bits)
            assert abs(forward(net, point) - truth) < 2.0 ** (10 - min(bits))


@pytest.mark.parametrize("bits", [24, 53, 100])
@pytest.mark.parametrize("points", [0, 1, 9000])
def test_several_outputs_lie_along_the_last_axis(bits, points):
    a, b = (random_network([2, 3, 1], bits, seed) for seed in (0, 1))
    both, X = lc.parallel(a, b), np.random.default_rng(0).normal(size=(points, 2))
    expected = np.column_stack([a.forward(X), b.forward(X)])
    np.testing.assert_allclose(both.forward(X), expected, atol=1e-5)
    assert (both.outputs, both(1, 2).shape, both(X[:, :1], [1, 2, 3]).shape) == (
        2,
        (2,),
        (points, 3, 2),
    )


@pytest.mark.parametrize("c", [2, np.float64(2), np.float32(2), Fraction(2), mp.mpf(2)])
def test_a_bound_does_not_outlive_its_weights(c):
    net = lc.multiply(eps=1e-2, R=1, bits=24)
    for changed in (c * net, net * c, 4 * net / c, net + net, sum([net, net])):
        assert (changed.bound, changed.lam, changed.R, changed.bits) == (None, None, 1, 24)
        assert changed(1, 0.5) == pytest.approx(1, abs=0.02)
        assert not changed.layers[-1][0].flags.writeable
    for name in ("layers", "activation", "box", "R"):
        with pytest.raises(AttributeError):
            setattr(net, name, None)


@pytest.mark.parametrize("bits", [24, 53, 100])
def test_an_array_scales_and_shifts_each_output(bits):
    net, c, b = random_network([2, 3, 2], bits), np.array([3, 5]), np.array([1.5, -2])
    assert (c * net - b)(1, 2) == pytest.approx(c * net(1, 2) - b, abs=1e-5)


def test_networks_that_do_not_fit_together_are_named():
    a = random_network([2, 3, 1], box=(0, 1))
    for combine, cause in [
        (lambda: a + random_network([2, 3, 3, 1]), r"same depth, not \[1, 2\]"),
        (lambda: a + random_network([1, 3, 1]), "same n"),
        (lambda: a + random_network([2, 3, 2]), "1 and 2 outputs"),
        (lambda: a + lc.Network(a.layers, "sin"), "one activation"),
        (lambda: a + random_network([2, 3, 1], box=(2, 3)), "do not overlap"),
        (lambda: lc.compose(a, a), "takes 2 input"),
        (lambda: lc.parallel([a, a]), "each as an argument"),
        (lambda: np.array([3, 5]) * a, "one for each of the network's 1 output"),
        (lambda: a + np.ones((1, 1)), "one for each"),
        (lambda: a * np.nan, "finite"),
        (lambda: a + "1", "real numbers"),
        (lambda: 1e300 * (1e300 * a), "overflow"),
    ]:
        with pytest.raises(ValueError, match=cause):
            combine()


def test_a_box_is_kept_checked_and_searched():
    net = lc.Network([([[1, 0], [0, 1]], [0, 0])], "relu", box=[(0, 1), (2, 5)])
    assert (net.box, net.R, net(1, 5).tolist()) == (((0, 1), (2, 5)), None, [1, 5])
    assert pickle.loads(pickle.dumps(net)).box == net.box
    assert net.error(lambda x, y: (x, y + x * y)) == 5
    assert net.error(lambda x, y: (0 * x, y), box=(-7, 3)) == 7
    with pytest.raises(ValueError, match=r"1.0 is outside the box \[2.0, 5.0\]"):
        net(1, 1)


@pytest.mark.parametrize(
    "box", [3, (), (1,), (1, 1), (2, 1), (0, np.inf), "01", [(0, 1)], [(0, 1), 2], (0, 1e40)]
)
def test_bad_boxes_are_named(box):
    with pytest.raises(ValueError, match="box"):
        random_network([2, 1], box=box)
