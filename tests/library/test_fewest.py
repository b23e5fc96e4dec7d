"""`lc.fewest`: its promise against mpmath, and its least broken line against linear programming."""

import math
import pickle
import subprocess
import sys
from itertools import combinations_with_replacement, pairwise, product

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import lecture_code as lc
from lecture_code import training
from lecture_engine import progress
from lecture_engine.certify.reading import Reading
from lecture_engine.fitting import NeuronSearch, broken_line
from lecture_engine.fitting.projection import Chapter, Examples, Projected

LINE = np.linspace(-1, 1, 20_001)


def runge(x):
    return 1 / (1 + 25 * x**2)


@pytest.fixture
def hasty(monkeypatch):
    """A search that gives up early, where the number of neurons is not the point."""
    monkeypatch.setattr("lecture_engine.fitting.fewest.PATIENCE", 1)


def exactly(net, x):
    """The value of a tanh network, in 40 digits."""
    h = mpmath.matrix(x)
    for W, b in net.layers:
        z = mpmath.matrix(W.tolist()) * h + mpmath.matrix(b.tolist())
        h = z.apply(mpmath.tanh)
    return z[0]


@pytest.mark.parametrize(
    ("f", "oracle", "box", "eps", "most"),
    [
        (lambda x: np.sin(3 * x), lambda x: mpmath.sin(3 * x), [(-1, 1)], 1e-6, 5),
        (runge, runge, [(-1, 1)], 1e-3, 6),
        (np.abs, abs, [(-1, 1)], 1e-3, 10),
        (np.sqrt, mpmath.sqrt, [(0, 1)], 1e-2, 3),
        (lambda u, v: u * v, lambda u, v: u * v, [(-1, 1)] * 2, 1e-3, 3),
        (lambda *x: math.prod(x), lambda *x: math.prod(x), [(-1, 1)] * 3, 1e-2, 5),
    ],
)
def test_a_few_neurons_keep_the_promise(f, oracle, box, eps, most):
    net = lc.fewest(f, eps=eps, box=box)
    assert net.depth == 1 and net.neurons <= most and net.measured <= net.bound < eps
    low, high = np.transpose(box)
    X = low + (high - low) * np.random.default_rng(0).random((100, len(box))) ** 3
    with mpmath.workdps(40):
        for x in [*X.tolist(), *map(list, product(*box))]:
            y = oracle(*map(mpmath.mpf, x))
            assert max(abs(exactly(net, x) - y), abs(net(*x) - y)) <= net.bound


@settings(max_examples=4, derandomize=True, deadline=None)
@given(st.floats(0.5, 5), st.floats(-1, 1), st.sampled_from([1e-6, 1, 1e9]), st.integers(0, 99))
def test_it_never_needs_more_than_approximate(speed, shift, size, seed):
    def f(x):
        return size * (5 + np.cos(speed * (x - 100) + shift))

    asked = {"eps": size / 100, "box": (99, 101)}
    net = lc.fewest(f, seed=seed, **asked)
    assert net.neurons <= lc.approximate(f, **asked).neurons
    assert abs(net(LINE + 100) - f(LINE + 100)).max() <= net.bound < size / 100


def test_a_second_layer_saves_neurons():
    net = lc.fewest(np.abs, eps=1e-3, R=1, depth=2)
    assert net.depth == 2 and net.neurons <= 7 and net.at_least is None
    assert abs(net(LINE) - abs(LINE)).max() <= net.bound < 1e-3


def test_a_needle_that_no_sample_meets_is_fitted(hasty):
    def f(x):
        return x + np.exp(-(((x - 0.31234) * 1e5) ** 2))

    net, near = lc.fewest(f, eps=0.1, R=1), 0.31234 + 1e-4 * LINE
    assert abs(net(near) - f(near)).max() <= net.bound < 0.1 and net.neurons < 10


@pytest.mark.parametrize("activation", ["sigmoid", "gelu", "sin", lc.Activation("a", np.arctan)])
def test_any_activation(activation, hasty):
    net = lc.fewest(runge, eps=1e-2, R=1, activation=activation)
    assert abs(net(LINE) - runge(LINE)).max() <= net.bound < 1e-2 and net.neurons <= 6


@pytest.mark.parametrize("seed", range(4))
def test_a_neuron_too_steep_for_a_bound_does_not_stop_the_search(seed, hasty):
    net = lc.fewest(runge, eps=1e-2, R=1, activation=lc.Activation("a", np.arctan), seed=seed)
    assert net.neurons == 2  # Runge's function is a multiple of the derivative of arctan 5x


def test_it_takes_what_approximate_takes(hasty):
    pair = lc.fewest(lambda x: (np.sin(2 * x), x * x), eps=1e-2, R=1)
    assert abs(pair(LINE) - np.transpose([np.sin(2 * LINE), LINE**2])).max() <= pair.bound < 1e-2
    single = lc.fewest(sympy.cos(sympy.Symbol("x")), eps=1e-3, R=1, bits=24)
    assert single.bits == 24 and abs(single(LINE) - np.cos(LINE)).max() <= single.bound < 1e-3
    with pytest.warns(UserWarning, match="only sampled"):
        sampled = lc.fewest(math.gamma, eps=1e-3, box=(1, 3))
    assert sampled.bound is None and sampled.measured < 1e-3 / 1.5 and sampled.neurons <= 3


def test_a_constant_needs_no_neuron():
    net = lc.fewest(lambda x: 3 + x / 1000, eps=0.01, R=1)
    assert net.neurons == 0 and net(0.5) == 3 and 1e-3 <= net.bound < 0.01


def test_a_new_process_without_scipy_finds_the_same_weights():
    code = "import sys; sys.modules['scipy'] = None; import numpy, lecture_code as lc\n"
    code += "lc.train(numpy.sin, widths=[2], R=1, steps=5)\n"
    code += "print(lc.fewest(numpy.cos, eps=1e-2, R=2).layers[0][0].tolist())"
    first, second = (lc.fewest(np.cos, eps=1e-2, R=2, seed=s).layers[0][0] for s in (0, 1))
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.strip() == str(first.tolist()) != str(second.tolist())


@pytest.mark.parametrize(("move", "most"), [("start", 32), ("vary", 8)])
def test_an_interrupt_keeps_the_best_so_far(move, most, monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(NeuronSearch, move, interrupt)
    net = lc.fewest(runge, eps=1e-3, R=1)
    assert net.neurons <= most and abs(net(LINE) - runge(LINE)).max() <= net.bound < 1e-3
    assert "interrupted" in capsys.readouterr().err


def test_it_shows_its_record(monkeypatch, capsys, hasty):
    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.setattr(progress, "PAUSE", 0)
    net = lc.fewest(np.cos, eps=1e-2, R=2)
    assert f"fewest: {net.neurons} neurons are enough" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"eps": 0}, "eps"),
        ({"depth": 0}, "depth"),
        ({"seed": -1}, "seed"),
        ({"f": lambda *x: sum(x), "n": 4}, "at most 3 inputs"),
        ({"f": lambda x: 1 / (x - 0.3)}, "infinite at x = 0.3"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        lc.fewest(**{"f": np.sin, "eps": 0.1, "R": 1} | options)


@pytest.mark.parametrize(("f", "eps"), [(np.sign, 0.1), (np.sin, 1e-15)])
def test_a_refusal_quotes_an_eps_that_succeeds(f, eps, monkeypatch):
    with pytest.raises(lc.PrecisionError) as refusal:
        lc.fewest(f, eps=eps, R=1)
    monkeypatch.setattr(training, "beat_the_record", lambda *_: None)  # even with no search
    assert lc.fewest(f, eps=refusal.value.best, R=1).bound < refusal.value.best


@pytest.mark.parametrize("widths", [[3], [2, 2]])
def test_the_projected_gradient_agrees_with_differences(widths):
    random, T = np.random.default_rng(0), LINE[::500, None]
    hidden = [random.normal(size=(m, n + 1)) for n, m in pairwise([1, *widths])]
    examples = Examples(T, np.hstack([abs(T), T**3]), random.dirichlet(np.ones(41)))
    chapter = Chapter(lc.activation("tanh"), training.forward, training.backward, None, None)
    fit = Projected(chapter, hidden, examples, 1e-3)
    steps = 1e-6 * np.eye(len(fit.theta))
    slopes = [sum(fit.residuals(h) ** 2 - fit.residuals(-h) ** 2) / 4e-6 for h in steps]
    zero = 0 * steps[0]
    assert fit.residuals(zero) @ fit.jacobian(zero) == pytest.approx(slopes, rel=1e-6, abs=1e-8)


# The least broken line.


@pytest.mark.parametrize("eps", [0.1, 0.013, 1e-3, 1e-4])
def test_the_square_takes_the_pieces_that_the_book_proves_it_needs(eps, hasty):
    net = lc.fewest(np.square, eps=eps, R=1, activation="relu")
    corners = math.ceil(1 / math.sqrt(2 * eps)) - 1  # q equal pieces have the error 1/(2q²)
    assert net.at_least == corners <= net.neurons <= corners + (corners % 2)
    assert abs(net(LINE) - LINE**2).max() <= net.bound < eps
    assert f"proved to need {corners}" in repr(pickle.loads(pickle.dumps(net)))
    assert (2 * net).at_least is None


@pytest.mark.parametrize("f", [lambda x: np.sin(9 * x), lambda x: abs(x - 0.3) ** 0.5, np.abs])
def test_a_line_is_within_one_neuron_of_its_proved_least(f, hasty):
    net = lc.fewest(f, eps=1e-2, R=1, activation="relu")
    assert 0 < net.at_least <= net.neurons <= net.at_least + 1
    assert abs(net(LINE) - f(LINE)).max() <= net.bound < 1e-2


def least_error(x, y, corners):
    """Of any broken line with these corners, at the points x."""
    H = np.column_stack([np.ones(len(x)), x, *(np.maximum(x - c, 0) for c in corners)])
    A = np.block([[H, -np.ones((len(x), 1))], [-H, -np.ones((len(x), 1))]])
    return linprog([0] * H.shape[1] + [1], A, np.append(y, -y), bounds=(None, None)).fun


@settings(max_examples=5, derandomize=True, deadline=None)
@given(st.floats(3, 5), st.floats(0, 6), st.floats(0.25, 0.5))
def test_no_line_with_a_corner_fewer_fits(speed, shift, eps):
    def f(x):
        return np.sin(speed * x + shift)

    x, box = LINE[::20], ((-1, 1),)
    line = list(broken_line.pieces(x, f(x), 1.001 * eps))
    needed = broken_line.corners_needed(line, Reading(f, box), box, eps)
    assert 1 <= needed == len(line) - 1 <= 3
    *_, (A, output, _) = broken_line.as_layers(line)
    values = output[0, :-1] @ np.maximum(A[:, :1] * x + A[:, 1:], 0) + output[0, -1]
    assert abs(values - f(x)).max() <= 1.001 * eps + 1e-12
    for corners in combinations_with_replacement(np.linspace(-0.9, 0.9, 13), needed - 1):
        assert least_error(x[::10], f(x[::10]), corners) > 0.99 * eps
    # Points that prove nothing are not counted: too shallow a dip, or the same stretch again.
    assert broken_line.corners_needed(line, Reading(f, box), box, 1.01 * eps) == 0
    assert broken_line.corners_needed([line[0]] * 3, Reading(f, box), box, eps) == 1
