"""The error of each gate, carried on to the next (*Numerical analysis*, *Networks with corners*).

A gate divides each input by the largest value that it can take, so that it works on the unit
box with a scale h; in the book's letters, h = λR. Three errors leave it:

* what its inputs brought with them;
* truncation, the Taylor terms that the stencil does not cancel;
* rounding, each neuron's own error magnified by its output weight.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from flint import arb, arb_poly

from ..formulas.sigma import activation_error, taylor_sup
from ..numbers.balls import INFINITY, precision
from ..numbers.rounding import Format, conversion_error
from .base_points import BasePoint, derivative_sizes, moments, total_weight
from .circuits import Circuit, Gate, Sum
from .polynomial import Polynomial
from .proof import Setting


@dataclass(frozen=True, eq=False)
class HeldValue:
    """What is known of a value y that the network holds as a weighted sum of neurons."""

    size: arb  # the true |y| is at most this
    error: arb  # the sum, taken exactly from the computed neurons, is this close to y
    weight: arb  # Σ|w|
    total: arb  # Σ|w·neuron|
    height: arb  # the largest |neuron|
    terms: int


class GateInputs:
    """What a gate of any kind is given: the sizes of its inputs, and the errors that they bring."""

    def __init__(self, gate: Gate, values: list[HeldValue], form: Format) -> None:
        self.gate, self.form, self.degree = gate, form, gate.degrees[-1]
        inputs = [_combine(y, values) for y in gate.inputs]
        spans = [(y.size + y.error).upper() for y in inputs]
        self.spans = [*map(_invertible, spans)] if gate.kind == "folded" else spans
        growth = [(y.error / y.size).log1p() for y in inputs]
        self.size, self.carried = arb(0), arb(0)
        self.amplitudes: dict[int, arb] = defaultdict(arb)  # degree ↦ Σ|c|·spanʳ
        for r, c in gate.terms:
            used = [(i, power) for i, power in enumerate(r) if power]
            size = math.prod((inputs[i].size ** k for i, k in used), start=arb(abs(c)))
            self.size += size
            self.carried += size * arb(sum(k * growth[i] for i, k in used)).expm1()
            amplitude = math.prod((self.spans[i] ** k for i, k in used), start=abs(c))
            self.amplitudes[sum(r)] += amplitude
        self.terms = sum(y.terms for y in inputs)
        # An input that is a small difference of large terms brings their rounding with it.
        self.cancellation = max((y.total / spans[i]).upper() for i, y in enumerate(inputs))
        self.input_weight = max((y.weight / spans[i]).upper() for i, y in enumerate(inputs))
        self.input_height = max(y.height for y in inputs)


def _invertible(span: arb) -> arb:
    """Round span up until 1/span is a float, so that no corner is rounded into the box."""
    with precision(53):
        inverse = (1 / span).lower()
    return (1 / inverse).upper()


def held_inputs(p: Polynomial) -> list[HeldValue]:
    """Each x − centre, as a sum of one term and a bias. Like inputs are one object."""
    held, sides = {}, list(zip(p.box, p.centre, strict=True))
    for ((low, high), centre), reach in dict(zip(sides, p.reach, strict=True)).items():
        x = arb(max(-low, high))
        held[(low, high), centre] = HeldValue(reach, arb(0), arb(1), x + abs(centre), x, 1)
    return [held[side] for side in sides]


def output_error(circuit: Circuit, values: list[HeldValue], size: arb, form: Format) -> arb:
    """The bound for the whole circuit, from its last layer. Its result is at most `size`."""
    y = _combine(circuit.output, values)
    total = y.total + abs(circuit.p.constant)
    if not (total < form.huge and y.weight < form.huge):
        return INFINITY
    bound = (y.error + form.sum_error(y.terms, total, y.height)).upper()
    return (bound + conversion_error(size + bound, form.bits)).upper()


def _combine(parts: Sum, values: list[HeldValue]) -> HeldValue:
    """The triangle inequality for a sum of values."""
    scaled = [(arb(abs(c)), values[j]) for c, j in parts]
    size, error, weight, total = (
        sum((c * getattr(s, name) for c, s in scaled), arb(0))
        for name in ("size", "error", "weight", "total")
    )
    height = max((s.height.upper() for _, s in scaled), default=arb(0))
    return HeldValue(size, error, weight, total, height, sum(s.terms for _, s in scaled))


class Expansion:
    """The Taylor series of a gate's error at its base point, whatever the scale h."""

    def __init__(self, base: BasePoint, kind: str, degrees: tuple[int, ...]) -> None:
        self.base = base
        self.sizes = derivative_sizes(base, (max(degrees) + 10) // 32 * 32 + 32)  # |σ_k|
        self.known = {}  # d ↦ Σ |σ_k|·moment_k·h^(k − first k), without k = d and the last k
        for d in degrees:
            *terms, _ = moments(kind, d).items()
            self.known[d] = arb_poly([0 if k == d else self.sizes[k] * abs(m) for k, m in terms])
        self.found: dict[arb, dict[int, arb]] = defaultdict(dict)  # h ↦ d ↦ a monomial's truncation


expand = lru_cache(maxsize=1024)(Expansion)


def smooth_truncation(given: GateInputs, at: Expansion, h: arb) -> arb:
    """A bound on |gate − its polynomial|, in exact arithmetic.

    The gate is an average of a derivative of σ. Taylor's theorem inside that average gives ten
    known terms, and a remainder of even order, whose sign can therefore be ignored.
    """
    found = at.found[h]
    for d in given.amplitudes:
        if d not in found:
            table, base = moments(given.gate.kind, d), at.base
            first, last = min(table), max(table)
            largest = taylor_sup(base.sigma.on_balls, last, base.x, d * h) * math.factorial(last)
            remainder = largest * table[last] * h ** (last - first)
            found[d] = (at.known[d](h) + remainder) * h ** (first - d) / at.sizes[d]
    return sum(amplitude * found[d] for d, amplitude in given.amplitudes.items())


def smooth_rounding(given: GateInputs, at: Expansion, h: arb) -> tuple[arb, arb, arb]:
    """Σ|w| of the output weights, and the largest error and value of a computed neuron."""
    form, base, reach = given.form, at.base, given.degree * h
    weight = sum(
        amplitude * total_weight(given.gate.kind, d) / (h**d * at.sizes[d])
        for d, amplitude in given.amplitudes.items()
    )
    # The error in a neuron's argument. x₀ itself is only known as a ball.
    drift = form.sum_error(
        given.terms, abs(base.x) + reach * given.cancellation, given.input_height
    )
    drift += form.u * 2**-40
    radius = reach + drift
    slope = taylor_sup(base.sigma.on_balls, 1, base.x, radius)
    value = at.sizes[0] + slope * radius
    noise = slope * drift + activation_error(base.sigma, form, base.x, radius, value)
    return weight, noise, value + noise


def smooth(given: GateInputs, at: Expansion, h: arb) -> tuple[HeldValue, Setting]:
    """A stencil's output and setting. The error is infinite if a neuron or weight may overflow."""
    gate, (weight, noise, height) = given.gate, smooth_rounding(given, at, h)
    error = given.carried + smooth_truncation(given, at, h) + weight * noise
    if not height.max(given.degree * h * given.input_weight) < given.form.huge:
        error = INFINITY
    value = HeldValue(given.size, error, weight, weight * height, height, gate.neurons)
    return value, Setting(gate.kind, gate.terms, given.spans, given.form.bits, at.base, h)


def folded(given: GateInputs, k: int) -> tuple[HeldValue, Setting]:
    """The output and setting of a ReLU gate of k layers.

    A square or a product on the unit box is then within 4^−(k+1). Both of a product's squares err
    upwards, so their difference errs by no more than one of them.
    """
    form, amplitude = given.form, given.amplitudes[given.degree]
    first = form.sum_error(given.terms, 1 + given.cancellation, given.input_height)
    if given.degree == 1:  # one neuron holds x/R + 1
        error, height = first, 2 + first
        for _ in range(1, k):
            error += form.sum_error(1, height, height)
            height = 2 + error
        weight, summed, terms = arb(2), height + 1, 1
    else:
        # The errors in the tent g_s and in the running total. The sizes of their weights add up to
        # 12 and 2 in the first layer, and to 6 and 1 later. A fold at most doubles an error.
        tent, total, height, (a, b) = 12 * first, 2 * first, 1 + first, (12, 2)
        for s in range(1, k):
            own = form.sum_error(4, a * height + 0.5, height)
            total += tent / 4**s + form.sum_error(4, b * (1 + total) + a * height / 4**s, height)
            tent, height, (a, b) = 2 * tent + 6 * own, 1 + total.max(tent + own), (6, 1)
        squares = len(given.spans)
        error = arb(4) ** -(k + 1) + squares * (total + tent / 4**k)
        weight, terms = squares * (b + arb(a) / 4**k), 4 * squares
        summed = squares * (b * (1 + total) + a * height / 4**k)
    error = given.carried + amplitude * error
    if not (12 * height).max(given.input_weight) < form.huge:
        error = INFINITY
    value = HeldValue(given.size, error, amplitude * weight, amplitude * summed, height, terms)
    return value, Setting("folded", given.gate.terms, given.spans, form.bits, folds=k)
