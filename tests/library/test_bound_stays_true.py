"""A bound belongs to the weights that it was proved for, and nothing can part them."""

import pickle
from fractions import Fraction
from pathlib import Path

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import assert_promise, forward

import lecture_code as lc


@pytest.mark.filterwarnings("ignore:The given NumPy array is not writable")
@pytest.mark.parametrize("bits", [24, 53])
def test_training_the_layers_in_pytorch_leaves_the_network_alone(bits):
    torch = pytest.importorskip("torch")
    net = lc.multiply(eps=0.1, R=1, bits=bits)
    before = net(0.3, 0.4)
    shared = [torch.from_numpy(a).requires_grad_() for pair in net.layers for a in pair]
    shared += net.to_torch().parameters()
    sum(tensor.sum() for tensor in shared).backward()
    torch.optim.SGD(shared, lr=0.5).step()
    assert net(0.3, 0.4) == before
    assert_promise(net, 0.1)


@pytest.mark.parametrize("bits", [53, 100])
def test_unlocking_a_layer_changes_only_a_copy(bits):
    net = lc.multiply(eps=1e-6, R=1, bits=bits)
    for array in (array for pair in net.layers for array in pair):
        array.flags.writeable = True
        array[:] = 7
    assert_promise(net, 1e-6)


@pytest.mark.parametrize("name", ["bits", "n", "layers", "activation", "box", "R"])
def test_what_a_bound_rests_on_cannot_be_assigned(name):
    with pytest.raises(AttributeError):
        setattr(lc.multiply(eps=1e-9, R=1), name, 24)


def test_the_bracket_of_a_difference_holds_the_distance_that_subtracting_rounds_away():
    a = lc.Network([([[0]], [1]), ([[-1]], [1])], "relu", R=1)  # 1 − σ(1) = 0
    b = lc.Network([([[0]], [1]), ([[0]], [2.0**-60])], "relu", R=1)
    assert (a - b)(0) == 0
    proof = lc.certify(a - b, 0)
    assert proof.lower <= 2.0**-60 <= proof.upper < 1e-14


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 2**32), st.sampled_from([24, 53]), st.integers(0, 1))
def test_the_bracket_of_a_difference_holds_the_exact_distance(seed, bits, depth):
    random = np.random.default_rng(seed)
    big, small = random.uniform(1e6, 2e6), random.uniform(0, 1e-3, 2)
    if depth:  # each is constant, and the first is a small difference of large numbers
        a = lc.Network([([[0]], [1]), ([[-big]], [big])], "relu", R=1, bits=bits)
        b = lc.Network([([[0]], [1]), ([[small[0]]], [small[1]])], "relu", R=1, bits=bits)
    else:
        a, b = (lc.Network([([[w]], [w])], "relu", R=1, bits=bits) for w in (big, small[0]))
    with mp.workprec(300):
        distance = abs(forward(a, [1]) - forward(b, [1]))
    proof = lc.certify(a - b, 0)
    assert proof.lower <= distance <= proof.upper


@pytest.mark.parametrize("version", ["0.3", "0.4"])
def test_networks_pickled_by_earlier_versions_open(version):
    stored = (Path(__file__).parent / "format-1" / f"version-{version}.pickle").read_bytes()
    nets, plan = pickle.loads(stored)
    for name in ("float64", "float32", "many bits"):
        assert_promise(nets[name], 0.1)
    assert [nets[name].bits for name in ("float64", "float32", "many bits")] == [53, 24, 100]
    assert_promise(nets["own activation"], 1e-3, sigma=mp.atan)
    assert nets["own activation"].activation.derivative(1, 1.0) == Fraction(1, 2)
    assert_promise(nets["weierstrass"], 1e-3, lambda x: mp.cos(x[0]))
    assert nets["weierstrass"].polynomial.degree == 4
    assert plan == lc.plan(20, depth=2)
