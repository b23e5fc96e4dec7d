"""What `prove` returns: numbers for each gate, and a bound for the weights that they give."""

import itertools
import math
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import arb, fmpq

from ..layers.weights import Weights
from ..numbers.balls import precision
from .base_points import STEPS, BasePoint, Exponents, located
from .circuits import Circuit

GUARD = 96  # weights are computed with this many extra bits, then rounded once


@dataclass(frozen=True, eq=False)
class Setting:
    """The numbers from which a gate's weights follow: `lam` and `x0`, or for ReLU `folds` and `R`.

    They suit the first input, which is at most `R`. Input i is at most `stretch[i]` times R.
    """

    kind: str
    terms: tuple[tuple[Exponents, fmpq], ...]
    spans: list[arb]  # the largest size of each input
    bits: int
    base: BasePoint | None = None
    h: arb = 1
    folds: int = 0

    @property
    def R(self) -> arb:
        return self.spans[0]

    @cached_property
    def lam(self) -> arb:
        with precision(self.bits + GUARD):
            return self.h / self.R

    @cached_property
    def stretch(self) -> list[arb]:
        with precision(self.bits + GUARD):
            return [span / self.R for span in self.spans]

    @property
    def x0(self) -> arb:
        return located(self.base, self.bits + 2 * GUARD).mid()


@dataclass(frozen=True)
class Proof:
    """Build the circuit's gates with these settings, round to `bits`, and `bound` holds on the box.

    `settings[k][j]` is for gate j of layer k.
    """

    circuit: Circuit
    settings: list[list[Setting]]
    bits: int
    bound: arb

    def exact_arithmetic(self) -> AbstractContextManager[None]:
        """A `with` block of extra bits, so that weights computed inside are rounded only once."""
        return precision(self.bits + GUARD)

    def is_about(self, net: Weights) -> bool:
        """Whether `net` is one smooth layer of just the neurons that were proved, in any order."""
        p, sigma, widths = self.circuit.p, self.circuit.sigma, self.circuit.widths
        if (net.activation, net.n, [net.neurons], net.outputs) != (sigma, p.n, widths, 1):
            return False
        if net.depth != 1 or sigma.is_relu or any(p.centre):
            return False
        (W1, b1), (W2, b2) = net.layers
        with self.exact_arithmetic():
            found = _listed(np.column_stack([W1, b1, W2[0]]).tolist(), b2.item())
            proved, tolerance = _listed(*self._neurons()), arb(2) ** -(self.bits + GUARD // 2)
            return len(found) == len(proved) and all(
                abs(x - y) <= tolerance * abs(y) for x, y in zip(found, proved, strict=True)
            )

    def _neurons(self) -> tuple[list[list[arb]], arb]:
        """Each neuron's input weights, bias and output weight; and the output's bias."""
        p, sigma, gates = self.circuit.p, self.circuit.sigma, list(self.circuit.layers[0])
        neurons, bias = [], p.constant
        for coefficient, j in self.circuit.output:
            s, wires = self.settings[0][j], np.zeros((len(gates[j].inputs), p.n), object)
            for i, y in enumerate(gates[j].inputs):
                for c, source in y:
                    wires[i, source] = c * s.lam / s.stretch[i]
            for r, c in s.terms:
                scale = coefficient * c * math.prod(map(pow, s.stretch, r))
                scale /= s.lam ** sum(r) * sigma.derivative(sum(r), s.x0)
                for a, w in _stencil(s.kind, r):
                    if any(a):
                        neurons.append([*(a @ wires), s.x0, scale * w])
                    else:
                        bias += scale * w * sigma.derivative(0, s.x0)
        return neurons, bias


def _listed(neurons: list[list[arb]], bias: arb) -> list[arb]:
    """All the weights, in an order that does not depend on that of the neurons."""
    in_order = sorted(neurons, key=lambda weights: [*map(float, weights)])
    return [arb(w).mid() for w in itertools.chain([bias], *in_order)]


def _stencil(kind: str, r: Exponents) -> Iterator[tuple[tuple[int, ...], arb]]:
    """The directions and weights whose `moments` the bound uses."""
    (a, v), (b, w) = STEPS[kind]
    lines = [
        [(j * a + (k - j) * b, arb(v**j * w ** (k - j)) * math.comb(k, j)) for j in range(k + 1)]
        for k in r
    ]
    if kind == "half":
        lines[0] = [(1, arb(1))]
    for choice in itertools.product(*lines):
        direction, weights = zip(*choice, strict=True)
        yield direction, math.prod(weights)
