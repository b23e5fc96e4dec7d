"""What a caller wants proved, the searches that may prove it, and the ways out if none can."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from flint import fmpq

from ..arguments.boxes import read_box
from ..arguments.limits import MAX_BITS, MAX_WEIGHTS, broken_limit
from ..arguments.values import checked_bits, checked_depth, one_of, positive
from ..formulas.expressions import read_terms
from ..formulas.sigma import Sigma
from ..numbers.balls import float_above, rounded_up
from ..numbers.rounding import FLOATS, U, conversion_error
from .base_points import best_base_point
from .circuits import Circuit, in_pairs, lay_out
from .plans import Rule, best_plan
from .polynomial import Polynomial
from .search import MOST_FOLDS, FoldSearch, ScaleSearch

NO_DEPTH = "No depth brings it within the limits; lc.plan counts a product without building it"


class PrecisionError(ValueError):
    """The tolerance is out of reach. `best` is the finest one that is within reach."""

    def __init__(self, message: str, best: float = math.inf) -> None:
        super().__init__(message)
        self.best = best


def tolerance_above(bound: float, margin: float = 1.001) -> float:
    """A tolerance of two digits that is safely above `bound`, for a refusal to quote."""
    return rounded_up(math.nextafter(margin * bound, math.inf))


def read_polynomial(
    p: Any, variables: Sequence[Any] | None, R: float | None, box: Any
) -> Polynomial:
    n, terms = read_terms(p, variables)
    constant = terms.pop((), fmpq(0))
    return Polynomial(terms, constant, read_box(R, box, n), (0.0,) * n)


class Request:
    """A tolerance, and the networks that are allowed. `bits` is None for as many as it takes."""

    def __init__(
        self, eps: float, sigma: Sigma, depth: int | None, method: str, bits: int | str
    ) -> None:
        self.eps, self.depth = positive("eps", eps), checked_depth(depth)
        self.rule = Rule(sigma, method)
        if isinstance(bits, str):
            one_of("bits (unless a number)", bits, ["auto"])
        self.bits = None if bits == "auto" else checked_bits(bits)

    def searches(self, p: Polynomial, may_centre: bool) -> list[tuple[ScaleSearch, int | None]]:
        """A search for each circuit and number of bits, the fewest neurons first.

        With `may_centre`, a circuit may be for `p` in powers of x − (the middle of the box).
        """
        circuits, refusals = [], []
        for each in filter(None, [p.centred() if may_centre else None, p]):
            try:
                circuits += circuits_that_fit(each, self.depth, self.rule)
            except ValueError as refusal:
                refusals.append(refusal)
        if not circuits:
            raise refusals[-1]
        circuits.sort(key=lambda circuit: sum(circuit.widths))
        found = []
        for circuit in circuits if self.bits else circuits[:1]:  # enough bits save the smallest
            size, bits = circuit.p.size(), self.bits
            # Float64 must at least hold each term within ε.
            precisions = [53, None] if not bits and size * U < self.eps else [bits]
            if bits not in FLOATS and (bits or 4 * size * U > self.eps):
                size = circuit.p.size_with_cancellation()  # which decides the rounding to float64
            kind = FoldSearch if self.rule.sigma.is_relu else ScaleSearch
            search = kind(circuit, size, self.depth)
            found += [(search, tried) for tried in precisions]
        return found

    def refusal(self, searches: Iterable[ScaleSearch], best: float) -> PrecisionError:
        """What kept every search's bound from falling below `best`, and what to try instead."""
        search, eps, bits = min(searches, key=lambda one: one.size.upper()), self.eps, self.bits
        circuit, size, ways = search.circuit, search.size, []
        deeper = ["more depth (depth=None)"] if self.depth else []
        folds = search.allowed(MOST_FOLDS) if isinstance(search, FoldSearch) else MOST_FOLDS
        if not size < 2.0**1023:
            cause = "the values on this box may overflow float64"
        elif bits not in FLOATS and best <= 2 * float_above(conversion_error(size, MAX_BITS)):
            cause = f"eps={eps:g} is finer than the network's float64 result can show on this box"
        elif circuit.degree > 1 and folds < min((bits or MAX_BITS) // 2 - 4, MOST_FOLDS):
            layers = folds * len(circuit.layers)
            cause = f"{layers} ReLU layers, all that depth and size allow, do not reach eps={eps:g}"
            ways = [*deeper, "a smooth activation"]
        else:
            cause = f"rounding at {bits or MAX_BITS:,} bits keeps eps={eps:g} from being proved"
            ways += ['more bits (bits="auto")'] if bits else []
            ways += deeper if circuit.p.degree > 2 else []
            ways += ['method="classic"'] if self.rule.method == "lean" else []
            ways += ["lc.approximate, which fits its output layer"] if circuit.p.n <= 3 else []
        best = tolerance_above(best)
        reach = (
            f"the best within reach is eps={best:g}" if best < math.inf else "no eps is in reach"
        )
        return PrecisionError(
            f"{cause}: {reach}. Try {', or '.join(ways) or 'a smaller R or box'}", best
        )


def circuits_that_fit(p: Polynomial, depth: int | None, rule: Rule) -> list[Circuit]:
    """The smallest circuit for p, and the tree of pairs in case that one rounds too much."""
    if p.is_product and p.n**2 > MAX_WEIGHTS:  # the first layer has at least n neurons
        limit = f"this takes at least {p.n**2:,} weights, and the limit is {MAX_WEIGHTS:,}"
        raise ValueError(f"{limit}. {NO_DEPTH}")
    if rule.sigma.is_relu:
        return [_folded_tree(p, depth, rule)]
    # A product is refused from its count, before any gate is laid out.
    if p.is_product and (limit := broken_limit(p.n, best_plan(p.n, depth, rule).widths)):
        raise ValueError(f"{limit}. {_deeper(p, depth, rule)}")
    smallest, tree = lay_out(p, depth, rule)
    if limit := broken_limit(p.n, smallest.widths, smallest.degree):
        raise ValueError(f"{limit}. {_deeper(p, depth, rule)}")
    if not tree or tree == smallest or broken_limit(p.n, tree.widths):
        return [smallest]
    gates = (gate for layer in smallest.layers for gate in layer)
    suits_sigma = all(best_base_point(rule.sigma, gate.kind, gate.degrees) for gate in gates)
    return [smallest, tree] if suits_sigma else [tree]


def _folded_tree(p: Polynomial, depth: int | None, rule: Rule) -> Circuit:
    if depth == 1:
        raise ValueError(
            "the activation 'relu' has no Taylor series, so it multiplies by depth: "
            "use lc.product or lc.polynomial with depth=None, or lc.relu.multiply"
        )
    tree = in_pairs(p, rule)
    if limit := broken_limit(p.n, tree.widths):
        raise ValueError(f"with ReLU and only one fold to a gate, {limit}")
    if depth and depth < len(tree.layers):
        raise ValueError(f"with ReLU this takes at least {len(tree.layers)} layers: try depth=None")
    return tree


def _deeper(p: Polynomial, depth: int | None, rule: Rule) -> str:
    """The least depth that brings the circuit within the limits."""
    if len(p.terms) > 100:  # too many to search quickly
        return "Try fewer terms" + ', method="lean" or more depth' * (depth is not None)

    def widths_if_allowed(k: int | None) -> Sequence[int]:
        if p.is_product:
            widths, degree = list(best_plan(p.n, k, rule).widths), 1
        else:
            widths, degree = (circuit := lay_out(p, k, rule)[0]).widths, circuit.degree
        return [] if broken_limit(p.n, widths, degree) else widths

    for k in range(depth + 1, len(widths_if_allowed(None)) + 1) if depth else ():
        if widths := widths_if_allowed(k):
            return f"depth={k} would do, with {sum(widths):,} neurons"
    return NO_DEPTH
