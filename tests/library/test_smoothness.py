"""Jackson's polynomials, the two networks, messages, the cheat and samples, against oracles."""

import math
from fractions import Fraction
from itertools import product

import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.polynomial import Chebyshev

import lecture_code as lc
from lecture_code import smoothness

seeded = settings(max_examples=20, deadline=None, derandomize=True)
seeds = st.integers(0, 2**31 - 1)
x = np.linspace(-1, 1, 801)


def member(random, r, n):
    """A random function in F_r, which is no smoother: the mean of a kink and a wave."""
    u, v, (c, d) = *random.uniform(-1, 1, (2, n)), random.uniform(-0.5, 0.5, 2)

    def f(*x):
        z, angle = np.tensordot(u, x, 1) / (2 * n) + c, np.tensordot(v, x, 1) + d
        return (z ** (r - 1) * abs(z) / math.factorial(r) + np.sin(angle)) / 2

    return f


def points(random, n, count=300):
    return np.vstack([random.uniform(-1, 1, (count, n)), list(product([-1, 1], repeat=n))]).T


def kernel(q, t):
    s = np.sin(np.pi * np.arange(1, q + 2) / (q + 2))
    return abs(np.exp(1j * np.outer(t, np.arange(q + 1))) @ s) ** 2 / (2 * np.pi * s @ s)


@pytest.mark.parametrize("q", [1, 2, 7, 100])
def test_damping_is_the_kernel_s_cosine_coefficients(q):
    t = np.linspace(-np.pi, np.pi, 1024, endpoint=False)
    integrals = np.cos(np.outer(np.arange(q + 1), t)) @ kernel(q, t) * (2 * np.pi / len(t))
    assert np.allclose(smoothness.damping(q), integrals, atol=1e-13)
    assert math.isclose(smoothness.damping(q)[1], math.cos(math.pi / (q + 2)))


@pytest.mark.parametrize("r", [1, 2, 4])
def test_jackson_averages_what_is_left_r_times(r):
    q, theta = 5, np.linspace(-np.pi, np.pi, 128, endpoint=False)
    K = kernel(q, np.subtract.outer(theta, theta).ravel()).reshape(128, 128) * (2 * np.pi / 128)
    J = np.eye(128) - np.linalg.matrix_power(np.eye(128) - K, r)
    u, v = np.meshgrid(np.cos(theta), np.cos(theta), indexing="ij")

    def f(u, v):
        return np.exp(u) * np.sin(3 * v + u)

    assert np.allclose(smoothness.jackson(f, q, r, n=2)(u, v), J @ f(u, v) @ J.T, atol=1e-12)


@seeded
@given(seeds, st.integers(1, 200), st.integers(1, 4))
def test_jackson_s_bounds(seed, q, r):
    f = member(np.random.default_rng(seed), r, 1)
    constant = np.pi if r == 1 else 5**r * math.factorial(r)
    assert abs(smoothness.jackson(f, q, r)(x) - f(x)).max() <= constant / (q + 2) ** r


@pytest.mark.parametrize(("q", "r", "n"), [(1, 1, 1), (12, 2, 1), (4, 3, 2), (2, 1, 3)])
def test_mhaskar_is_jackson_s_polynomial_in_one_layer(q, r, n):
    random = np.random.default_rng(q)
    f, X = member(random, r, n), points(random, n, 30)
    net = smoothness.mhaskar(f, q, r, n, slack=1e-5)
    assert (net.depth, net.R, net.bound) == (1, 1, None) and net.neurons < (q + 1) ** n
    assert abs(net(*X) - smoothness.jackson(f, q, r, n)(*X)).max() < 1e-5


@pytest.mark.parametrize("build", [smoothness.jackson, smoothness.mhaskar, smoothness.yarotsky])
@pytest.mark.parametrize("constant", [0, -3])
def test_constants_and_functions_written_for_numbers(build, constant):
    assert np.allclose(build(lambda x: constant, 3, 2)(x), constant, atol=1e-6)
    assert np.allclose(build(math.sin, 3, 2)(x[::40]), build(np.sin, 3, 2)(x[::40]), atol=1e-6)


def test_glued_is_hats_times_taylor_polynomials():
    q, r, (u, v) = 2, 3, sp.symbols("u v")
    f, A = sp.sin(u + 2 * v) * sp.exp(u), [a for a in product(range(r), repeat=2) if sum(a) < r]
    Y = np.array(list(product(range(-q, q + 1), repeat=2))) / q
    t = np.transpose([sp.lambdify((u, v), f.diff(u, i, v, j))(*Y.T) for i, j in A])
    X, expected = points(np.random.default_rng(0), 2).T, 0
    for y, row in zip(Y, t, strict=True):
        z = q * (X - y)
        hat = np.maximum(1 - z.max(axis=1).clip(0) + z.min(axis=1).clip(None, 0), 0)
        for a, derivative in zip(A, row, strict=True):
            term = ((X - y) ** a).prod(axis=1) / math.prod(map(math.factorial, a))
            expected += hat * derivative * term
    assert abs(smoothness.glued(t, q, r, 2, 1e-7).forward(X) - expected).max() < 1e-7
    from_values = smoothness.yarotsky(sp.lambdify((u, v), f), q, r, 2)
    assert abs(from_values.forward(X) - expected).max() < 0.05


@seeded
@given(seeds, st.sampled_from([(1, 1), (7, 1), (40, 1), (1, 2), (3, 2), (1, 3)]), st.integers(1, 4))
def test_yarotsky_s_bound(seed, size, r):
    (q, n), random = size, np.random.default_rng(seed)
    f, X, bound = member(random, r, n), points(random, n), (n / q) ** r / math.factorial(r)
    net = smoothness.yarotsky(f, q, r, n, slack=bound / 100)
    assert abs(net(*X) - f(*X)).max() <= 1.01 * bound
    assert (net.activation.name, net.bits, net.R, net.bound) == ("relu", 53, 1, None)


def test_a_finer_grid_adds_hats_and_no_products():
    coarse, fine = (smoothness.yarotsky(lambda x: x**2 / 2, q, 3) for q in (4, 40))
    assert fine.depth == coarse.depth and fine.neurons - coarse.neurons == 3 * 2 * (40 - 4)


def test_yarotsky_asks_only_for_values_in_the_box():
    net = smoothness.yarotsky(lambda x: math.sqrt(1 - x * x) ** 5, 16, 2)
    assert abs(net(x) - np.sqrt(1 - x * x) ** 5).max() < 0.01


@pytest.mark.parametrize(("q", "r", "n"), [(1, 1, 1), (5, 3, 1), (3, 2, 2)])
def test_a_message_is_in_the_class_and_shows_its_signs(q, r, n):
    signs = np.random.default_rng(q).choice([1, -1], (q,) * n)
    f, centres = smoothness.message(signs, r), (2 * np.arange(q) + 1) / q - 1
    at_centres = f(*np.meshgrid(*[centres] * n, indexing="ij"))
    assert np.allclose(at_centres * (2 * r * q) ** r, signs)
    values = f(*np.meshgrid(*[x[::4]] * n, indexing="ij"))
    for a in (a for a in product(range(r + 1), repeat=n) if sum(a) <= r):
        differences = values
        for axis, order in enumerate(a):
            differences = np.diff(differences, order, axis) / 0.01**order
        assert abs(differences).max() <= 1


@seeded
@given(st.lists(st.floats(-5, 5), min_size=1, max_size=30), st.integers(1, 10**6))
def test_the_cheat_is_the_polynomial_that_its_bias_spells(c, D):
    b = smoothness.cheating_bias(c, D)
    for t in (-1, -0.3, 0.7, 1):
        expected = sum(c_k * mpmath.chebyt(k, t) for k, c_k in enumerate(c))
        assert abs(smoothness.cheating_sigma(b + Fraction(t)) - expected) < len(c) / 2 / D + 1e-11


def test_the_cheat_is_flat_between_its_polynomials_and_zero_on_nonsense():
    b = smoothness.cheating_bias([1, 2, 3], 1)
    for edge in (b - 2, b + 2):
        assert all(abs(smoothness.cheating_sigma(edge + Fraction(k, 50))) < 1e-18 for k in (-1, 1))
    for z in [0, -7, 5, *(4 * int.from_bytes(text) for text in (b"0 1", b"7", b"1 x", b"\xff 1"))]:
        assert smoothness.cheating_sigma(z) == 0


@seeded
@given(st.floats(0.1, 12), st.floats(0, 6), st.integers(1, 40), st.floats(1.1, 8))
def test_samples_bound_a_wave_between_them(a, phase, d, rho):
    M = math.cosh(a * (rho + 1 / rho) / 2)
    peak, tail = smoothness.from_samples(lambda x: np.sin(a * x + phase), d, rho, M)
    assert abs(np.sin(a * x + phase)).max() <= peak + tail


def test_the_tail_covers_a_polynomial_that_vanishes_at_every_sample():
    e = Chebyshev.basis(9) - Chebyshev.basis(7)
    peak, tail = smoothness.from_samples(e, 8, 2, abs(e(1.25j)))
    assert peak < 1e-13 and 1.9 < abs(e(x)).max() <= tail
    peak, tail = smoothness.from_samples(e, 9, 2, 0)
    assert abs(e(x)).max() <= peak < 2.01 and tail == 0


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: smoothness.jackson(abs, 0), "q must be a whole number"),
        (lambda: smoothness.jackson(abs, 4, r=1.5), "r must be a whole number"),
        (lambda: smoothness.jackson(abs, 10**9), "q = 1,000,000,000 is past the limit of 512"),
        (lambda: smoothness.jackson("x", 4), "f must be a function"),
        (lambda: smoothness.jackson(np.log, 4), "NaN"),
        (lambda: smoothness.mhaskar(abs, 4, n=4), "n = 4 is past the limit of 3"),
        (lambda: smoothness.mhaskar(abs, 4, slack=0), "slack must be positive"),
        (lambda: smoothness.yarotsky(np.hypot, 17, n=2), "q = 17 is past the limit of 16"),
        (lambda: smoothness.yarotsky(abs, 4, r=6), "r = 6 is past the limit of 5"),
        (lambda: smoothness.yarotsky(lambda x: 1 / x, 4), "infinite at x = 0"),
        (lambda: smoothness.yarotsky(np.sin, 4, 3, slack=1e-15), "larger slack"),
        (lambda: smoothness.message([1, 0], 1), "array of 1 and −1"),
        (lambda: smoothness.message([[1, 1]], 1), "array of 1 and −1"),
        (lambda: smoothness.message([1], 1)(0, 0), "takes 1 input"),
        (lambda: smoothness.cheating_bias([math.nan], 10), "finite real"),
        (lambda: smoothness.cheating_bias([1], 0), "D must be a whole number"),
        (lambda: smoothness.from_samples(np.sin, 4, 1, 1), "rho must be above 1"),
        (lambda: smoothness.from_samples(np.sin, 4, 2, math.inf), "M must be a finite"),
        (lambda: smoothness.from_samples(np.sin, 999, 2, 1), "d = 999 is past the limit of 256"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_the_module_loads_on_first_use():
    assert lc.smoothness is smoothness
