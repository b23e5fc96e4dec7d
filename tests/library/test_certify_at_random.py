"""Random networks of 24 to 200 bits against random formulas with kinks, jumps and roots."""

import itertools
from types import SimpleNamespace

import mpmath as mp
import numpy as np
import oracle
import pytest

import lecture_code as lc

IN_MPMATH = SimpleNamespace(
    sin=mp.sin, exp=mp.exp, sqrt=mp.sqrt, maximum=max, where=lambda test, a, b: a if test else b
)
FEATURES = [  # of a linear function z, with m for NumPy or mpmath
    lambda m, z: m.sin(5 * z),
    lambda m, z: m.exp(-1e4 * z * z),
    lambda m, z: abs(z),
    lambda m, z: m.maximum(z, z * z - 0.25),
    lambda m, z: 1 - abs(z) ** 0.3,
    lambda m, z: m.sqrt(m.maximum(0.25 - z * z, 0)),
    lambda m, z: m.where(z < 0, m.exp(z), -z),
    lambda m, z: m.where(z > 0, m.sqrt(z), 0.5),
]


def random_case(seed):
    """A network, a box, and f(m, *x). In half the cases the network fits f's smooth part."""
    rng = np.random.default_rng(seed)
    n, bits = rng.choice([1, 1, 2, 2, 3]), int(rng.choice([24, 53, 53, 80, 200]))
    sigma = lc.activation(rng.choice(sorted(oracle.WITH_RELU)))
    low = rng.uniform(-1, 0, n)
    box = np.column_stack([low, low + rng.uniform(0.2, 1.5, n)])
    fitted = rng.random() < 0.5
    widths = [n, 12 * n, 1] if fitted else [n, *rng.integers(1, 6, rng.integers(3)), 1]
    layers = [
        (rng.normal(size=(b, a)) / a**0.5, rng.normal(size=b) / 2)
        for a, b in itertools.pairwise(widths)
    ]
    if fitted:
        X, (W, b) = rng.uniform(*box.T, (300, n)), layers[0]
        w = np.linalg.lstsq(sigma(X @ W.T + b), np.sin(X.sum(axis=1)), rcond=1e-11)[0]
        layers[1] = [w], [0]
    size = 10 ** -rng.uniform(0, 9 / n) if fitted else 1
    features = rng.choice(FEATURES, 2)
    lines = (rng.integers(-4, 5, (2, n + 1)) / 4).tolist()

    def f(m, *x):
        z = [c + sum(a * t for a, t in zip(slopes, x, strict=True) if a) for c, *slopes in lines]
        first, second = (g(m, z_g + 0 * x[0]) for g, z_g in zip(features, z, strict=True))
        return m.sin(sum(x)) + size * first * (1 + second)

    return lc.Network(layers, sigma).rounded(bits), box, f


@np.errstate(all="ignore")
def assert_true_bracket(proof, net, box, f):
    """mpmath finds `lower` at `where`, and nothing above `upper` where floats see the worst."""
    rng, in_floats = np.random.default_rng(0), net.rounded(53)
    X = np.array([proof.where, *itertools.product(*box)])
    for reach in (2, 0.1, 1e-3, 1e-6):
        near = X[rng.integers(len(X), size=2000)] + rng.uniform(-reach, reach, (2000, net.n))
        X = np.vstack([X, near.clip(*box.T)])
        X = X[np.argsort(-abs(in_floats.forward(X) - f(np, *X.T)))[:4]]
    with mp.workprec(net.bits + 200):
        N, points = oracle.as_function(net), [proof.where, *X.tolist()]
        errors = [abs(N(x) - f(IN_MPMATH, *map(mp.mpf, x))) for x in points]
        assert proof.lower <= errors[0] and max(errors) <= proof.upper
        assert max(abs(N(x) - float(net(*x))) for x in points) <= proof.rounding


@pytest.mark.parametrize("seed", range(40))
def test_the_true_error_is_in_the_bracket(seed, monkeypatch):
    monkeypatch.setattr("lecture_engine.certify.search.MAX_WORK", 1e8)
    net, box, f = random_case(seed)
    proof = lc.certify(net, lambda *x: f(np, *x), box=box)
    assert_true_bracket(proof, net, box, f)
    assert proof.tight or "work limit" in proof.note
