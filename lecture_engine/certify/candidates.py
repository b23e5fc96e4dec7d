"""The network or polynomial that is compared with f, in a form that runs on any arithmetic."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from ..arguments.boxes import Box
from ..formulas.formulas import Formula
from ..formulas.recording import NotAFormula
from ..formulas.sigma import Sigma
from ..layers.weights import Weights
from ..numbers.balls import precision
from .forms import Enclosure, Form
from .intervals import Interval, Layer
from .steps import run, simplified

MAX_NAMED = 256
Polydisc = tuple[float, float]  # A and log M: N is analytic, within M of a constant, for |t_i| ≤ A

# As `activations` writes them, the first two overflow far to the left, and the last needs SciPy.
# A network needs no relative accuracy in their tails, and these forms round least elsewhere.
_REWRITTEN: dict[str, Any] = {
    "sigmoid": lambda z: np.tanh(z * 0.5) * 0.5 + 0.5,
    "silu": lambda z: z * (np.tanh(z * 0.5) * 0.5 + 0.5),
    "gelu": lambda z: z * (z.tape.apply("erf", z * np.sqrt(z.tape.of(0.5))) * 0.5 + 0.5),
}


@lru_cache(maxsize=64)
def activation_formula(sigma: Sigma) -> Formula:
    function = _REWRITTEN.get(sigma.name, sigma.on_arrays) if sigma.built_in else sigma.on_arrays
    try:
        return simplified(function, 1)
    except NotAFormula as error:
        raise NotAFormula(
            f"the activation {sigma.name!r} is not a formula ({error}). "
            "Write it with NumPy's elementary functions, comparisons and np.where"
        ) from None


class Candidate:
    """A function with `n` inputs, with estimates of its cost that guide the search."""

    n: int
    outputs = 1
    neurons: int
    cost: float  # of one point in plain balls, in nanoseconds or so
    width: int  # the most numbers that are held at once for it
    named = (0, 0)  # how many errors keep a variable of their own: at a point, and on a cell
    bits = 53
    cancellation = 0.0  # the bits that may be lost when large terms cancel
    shift = 0  # floats see the function divided by 2^shift
    network: Weights | None = None  # None for a polynomial
    polydisc: Polydisc | None = None  # a bound on N, where floats can give none
    first: Layer | None = None  # the first layer
    steepness: np.ndarray  # of each neuron of the first layer, in each input
    functions: frozenset[str] | set[str] = frozenset()  # that the activation uses
    curved = True  # ReLUs are not: they are linear wherever they are analytic
    plain = True  # whether plain balls do as well as intervals at a point

    def run(self, x: Any) -> Any:
        """The function at x, which has a row for each input; the result has one for each output."""
        raise NotImplementedError

    def at_points(self, x: Any) -> tuple[np.ndarray, np.ndarray]:
        """Its centres and radii, for intervals or Arb's balls."""
        floats = isinstance(x, Interval)
        centre, radius = self.run(Form.at_points(*x.ball()) if floats and self.plain else x).ball()
        return centre, radius + (np.inf if floats and self.shift else 0)


class NetworkCandidate(Candidate):
    @precision()
    @np.errstate(all="ignore")
    def __init__(self, net: Weights, box: Box) -> None:
        self.n, self.outputs, self.neurons, self.bits = net.n, net.outputs, net.neurons, net.bits
        self.network = net
        *hidden, (W, b) = net.layers
        if W.dtype == object:
            parts = [w.man_exp() for w in [*W.flat, *b] if w]
            exponent = max((m.bit_length() + int(e) for m, e in parts), default=0)
            self.shift = exponent if exponent > 900 else 0
        self.layers = [*(Layer(*layer) for layer in hidden), Layer(W, b, self.shift)]
        self.first, self.steepness = self.layers[0], self.layers[0].sizes
        self.sigma = activation_formula(net.activation) if hidden else simplified(np.positive, 1)
        self.functions, self.plain = self.sigma.names, net.activation.built_in
        self.curved = self.functions != {"maximum"}

        steps = len(self.sigma.steps) + 5 * ("erf" in self.functions)
        values = (net.neurons + net.outputs) * steps
        self.cost = 10 * max(1, values) + 0.2 * sum(W.size for W, _ in net.layers)
        self.width = max(len(b) for _, b in net.layers)
        norms = [layer.sizes.sum(axis=1).max().clip(1, 1e300) for layer in self.layers[1:]]
        self.cancellation = sum(map(math.log2, norms)) + self.shift
        if net.depth > 1 and self.width <= MAX_NAMED:
            self.named = self._worth_naming(box)

    def run(self, x: Any) -> Any:
        h, named = x, isinstance(x, Form | Enclosure) and self.named[len(x.g) > 0]
        for layer in self.layers[:-1]:
            (h,) = run(self.sigma, h.affine(layer))
            if named:
                h = h.with_errors_named(len(x.g), named)
        y = h.affine(self.layers[-1])
        return y.with_errors_named(len(x.g), 0) if named else y

    def _worth_naming(self, box: Box) -> tuple[int, int]:
        """How many errors to keep as variables, so that they can cancel: 0 if that gains little."""
        X = np.array([np.linspace(low, high, 6) for low, high in box])
        x, most = Form.at_points(X, 0 * X), min(self.neurons, MAX_NAMED)
        plain, self.named = self.run(x).r, (most, most)
        gain = np.median(plain / self.run(x).r)
        return (0 if gain < 2**16 else most), (0 if gain < 2**5 else most)


class Chebyshev(Candidate):
    """Σ c[r₁, …, rₙ, output] T_r₁(t₁) ⋯ T_rₙ(tₙ), where t in [−1, 1]ⁿ stands for x in the box."""

    def __init__(self, c: np.ndarray, box: Box) -> None:
        self.c, self.box, self.n = c, box, len(box)
        *counts, self.outputs = c.shape
        self.neurons = sum(counts)
        self.cost = 50 * self.neurons + 10 * c[0].size + 0.2 * c.size
        self.width = max(*counts, c[0].size)
        self.steepness = np.array([counts]) / np.ptp(box, axis=1) / 4
        later = (np.tile(np.eye(math.prod(c.shape[i + 1 :])), counts[i]) for i in range(1, self.n))
        self._sums = [Layer(W, np.zeros(len(W))) for W in (c.reshape(len(c), -1).T, *later)]

    def run(self, x: Any) -> Any:
        """Sum over r₁, then over r₂, and so on."""
        total = self._polynomials(x, 0).affine(self._sums[0])
        for i in range(1, self.n):
            r = np.repeat(np.arange(self.c.shape[i]), math.prod(self.c.shape[i + 1 :]))
            total = (total * self._polynomials(x, i)[r]).affine(self._sums[i])
        return total

    def _polynomials(self, x: Any, i: int) -> Any:
        """T_(a+b) = 2 T_a T_b − T_(a−b) doubles the degree, so radii grow like r², not like 2ʳ."""
        low, high = (x.constant(end) for end in self.box[i])
        t = (x[[i]] + x[[i]] + -low + -high) * (high + -low).apply("reciprocal")
        T = first = t.affine(Layer(np.array([[0.0], [1.0]]), np.array([1.0, 0.0])))  # 1 and t
        count, wanted = 2, self.c.shape[i]
        while count < wanted:
            count = min(2 * count - 1, wanted)
            r = np.arange(count)
            product = T[r // 2] * T[r - r // 2]
            T = product + product + -first[r % 2]
        return T[:wanted]
