"""Choose each gate's scale, and the number of bits, so that the proved bound falls below ε.

One whole number, the level, sets the whole circuit. At level t, each gate takes the largest scale
whose truncation is at most 2⁻ᵗ of its value, but stops shrinking once its rounding is the larger
error. For ReLU, the level is the number of folds in every gate.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass

from flint import arb

from ..arguments.limits import MAX_BITS, broken_limit
from ..numbers.balls import INFINITY
from ..numbers.rounding import Format, conversion_error
from . import errors
from .base_points import best_base_point, no_base_point
from .circuits import Circuit, Gate
from .errors import Expansion, GateInputs, HeldValue
from .proof import Proof

COARSEST_LEVEL = 3
MOST_FOLDS = 256  # at any precision
PER_OCTAVE = 8  # scales to each halving, and precisions to each doubling
PRECISIONS = [
    8 * round(8 * 2 ** (i / PER_OCTAVE))
    for i in range(PER_OCTAVE * int(math.log2(MAX_BITS / 64)) + 1)
]


@dataclass(frozen=True)
class ScaleSearch:
    """The search for the settings of a circuit whose result is at most `size`."""

    circuit: Circuit
    size: arb
    depth: int | None = None  # the most layers allowed, which only folding can add to

    def at(self, level: int, bits: int) -> Proof:
        """The bound at one level: each layer's errors, carried on to the next."""
        circuit, form = self.circuit, Format(bits)
        values, settings = errors.held_inputs(circuit.p), []
        scales: dict[object, arb] = {}
        for layer in circuit.layers:
            first: dict[object, int] = {}  # like gates on like inputs are proved once
            alike = [first.setdefault(_error_key(gate, values), j) for gate, j in layer.items()]
            gates, done = list(layer), {}
            for j in first.values():
                gate = gates[j]
                given = GateInputs(gate, values, form)
                if gate.kind == "folded":
                    done[j] = errors.folded(given, level)
                elif base := best_base_point(circuit.sigma, gate.kind, gate.degrees):
                    series = errors.expand(base, gate.kind, gate.degrees)
                    # Gates that are nearly alike share a scale. Each is proved on its own inputs.
                    loss = round(float(given.cancellation.log()), 3)
                    key = base, gate.kind, given.degree, given.terms, loss
                    if key not in scales:
                        scales[key] = _largest_scale(given, series, level)
                    done[j] = errors.smooth(given, series, scales[key])
                else:
                    raise no_base_point(circuit.sigma, gate.kind, gate.degrees)
                if not done[j][0].error.is_finite():
                    return Proof(circuit, [], bits, INFINITY)
            values = [done[j][0] for j in alike]
            settings.append([done[j][1] for j in alike])
        return Proof(circuit, settings, bits, errors.output_error(circuit, values, self.size, form))

    def with_enough_bits(self, eps: float) -> Proof:
        """A bound below ε, with about the fewest bits beyond float64's."""
        level, ample = self.within((conversion_error(self.size, MAX_BITS) + eps) / 2, MAX_BITS)
        if not ample.bound < eps:
            return ample
        enough = bisect_left(PRECISIONS[:-1], True, key=lambda b: self.at(level, b).bound < eps)
        return self.at(level, PRECISIONS[enough])

    def within(self, eps: arb, bits: int) -> tuple[int, Proof]:
        """A coarse level whose bound is below ε, or else the best level."""
        floor = conversion_error(self.size, bits)
        if floor < eps:
            # Truncation falls with the level, so the shortfall says how many levels to add.
            level = max(COARSEST_LEVEL, min(bits, _halvings(self.size / (eps - floor)) - 1))
            previous = INFINITY
            for _ in range(12):
                proof = self.at(level, bits)
                if proof.bound < eps:
                    return level, proof
                if proof.bound.is_finite() and proof.bound >= previous:
                    break
                shortfall = _halvings((proof.bound - floor) / (eps - floor))
                level += max(1, min(8 + level // 4, shortfall))
                previous = proof.bound
        return self._best(bits)

    def _best(self, bits: int) -> tuple[int, Proof]:
        """The level with the least bound. It does not depend on ε, so a refusal can quote it."""
        reach = min(bits, 1024)
        step = max(4, reach // 8)
        levels = range(COARSEST_LEVEL, reach + step, step)
        proofs = {level: self.at(level, bits) for level in levels}
        while True:
            best = min(proofs, key=lambda level: proofs[level].bound)
            if step == 1:
                return best, proofs[best]
            step = (step + 1) // 2
            near = {best + step, max(COARSEST_LEVEL, best - step)} - set(proofs)
            proofs |= {level: self.at(level, bits) for level in sorted(near)}


class FoldSearch(ScaleSearch):
    """The same for ReLU gates, in at most `depth` layers."""

    def within(self, eps: arb, bits: int) -> tuple[int, Proof]:
        """The fewest folds that meet ε, or else as many as can help."""
        useful = self.allowed(bits // 2) if self.circuit.degree > 1 else 1
        # The last gates alone err by size/4ᵏ⁺¹, so fewer folds than this cannot do.
        k = min(useful, max(1, _halvings(self.size / eps) // 2 - 1))
        while not (proof := self.at(k, bits)).bound < eps and k < useful:
            k += 1
        return k, proof

    def allowed(self, folds: int) -> int:
        """As many of these folds as `depth` and the limits of size allow."""
        layers, first = self.circuit.layers, self.circuit.widths
        folds = min(folds, MOST_FOLDS, self.depth // max(1, len(layers)) if self.depth else folds)
        # A square has four neurons in its first layer, and three in the others.
        later = [sum(g.neurons - g.neurons // 4 for g in layer) for layer in layers]

        def too_large(k: int) -> bool:
            widths = [w for a, b in zip(first, later, strict=True) for w in (a, *[b] * (k - 1))]
            return bool(broken_limit(self.circuit.p.n, widths))

        return bisect_left(range(1, folds), True, key=too_large) if too_large(folds) else folds


def _error_key(gate: Gate, values: list[HeldValue]) -> object:
    """All that a gate's errors depend on."""
    return gate.kind, gate.terms, *(tuple((c, values[j]) for c, j in y) for y in gate.inputs)


def _largest_scale(given: GateInputs, series: Expansion, level: int) -> arb:
    """By bisection, the largest scale whose truncation suits the level, or is below rounding."""
    allowed = given.size / arb(2) ** level
    low = max(0, math.ceil(PER_OCTAVE * math.log2(given.degree / 2)))  # stay within 2 of x₀
    high = low + PER_OCTAVE * (level + 64)
    while low < high:
        h = _scale(middle := (low + high) // 2)
        error = errors.smooth_truncation(given, series, h)
        if error.is_finite() and not error <= allowed:
            weight, noise, _ = errors.smooth_rounding(given, series, h)
            small_enough = error <= weight * noise < INFINITY
        else:
            small_enough = error.is_finite()
        low, high = (low, middle) if small_enough else (middle + 1, high)
    return _scale(low)


def _scale(j: int) -> arb:
    """1, 15/16, 14/16, …, 1/2, 15/32, …: short binary fractions, falling with j."""
    return arb(2 * PER_OCTAVE - j % PER_OCTAVE) / (2 * PER_OCTAVE) / arb(2) ** (j // PER_OCTAVE)


def _halvings(ratio: arb) -> int:
    """How often to halve `ratio` to bring it to 1."""
    if not ratio > 1:
        return 0
    return math.ceil(float(ratio.log()) / math.log(2)) if ratio.is_finite() else MAX_BITS
