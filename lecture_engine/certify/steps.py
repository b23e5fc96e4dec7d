"""Rewrite a formula in the few steps that a proof knows, which share what is known of signs.

In where(abs(x) < 1, exp(−1/(1 − x²)), 0), the test and the divisor change sign together, which
their intervals alone do not show. So each is written exactly, as a polynomial in the inputs and
in values such as sin x, and factorised. The sign of each factor is one step, a *switch*.
"""

import math
from functools import partial, reduce
from operator import add, mul, neg
from typing import Any

import numpy as np
from flint import fmpq_mpoly_ctx

from ..formulas.elementary import ELEMENTARY, ROOTS, RULES
from ..formulas.formulas import Formula
from ..formulas.recording import Operations, Recording, Tape
from ..numbers.balls import exact

# A value whose polynomial would be larger than this counts as a variable itself.
MAX_TERMS, MAX_DEGREE, MAX_BITS, MAX_DEPTH = 16, 8, 500, 32
VARIABLES = fmpq_mpoly_ctx.get(("v", 64), "lex").gens()
ONE = VARIABLES[0] ** 0

OPERATORS: Operations = {"add": add, "multiply": mul, "negative": neg}
ON_POLYNOMIALS: Operations = {
    **OPERATORS,
    "reciprocal": lambda p: ONE / p.leading_coefficient() if p.total_degree() == 0 else None,
    "signed": lambda p, sign: p,
}
# Every kind of number in this folder has these methods, and `constant`, `affine` and indexing.
METHODS: Operations = {
    **OPERATORS,
    "absolute": abs,
    "maximum": lambda y, z: y.maximum(z),
    "where": lambda test, y, z: test.select(y, z),
    "switch": lambda z: z.sign(),  # `simplified` makes this step and the next two,
    "compare": lambda z, known: z.sign(),  # and only `branches` uses what is known
    "signed": lambda z, known: z,
    **{name: lambda z, name=name: z.apply(name) for name in ELEMENTARY},
}


def simplified(function: Any, n: int) -> Formula:
    """A function written with `METHODS` alone. Raises NotAFormula if it cannot be.

    Each `sign` becomes a `compare`, and roots and divisors get `signed` arguments.
    """
    f, factors = Formula.read(function, n, RULES), Factors()
    branches = "sign" in f.names

    def compare(z: Recording) -> Recording:
        return z.tape.apply("compare", z, factors.sign(z))

    def guarded(name: str, z: Recording) -> Recording:
        if math.isnan(z.constant) and (branches or sum(k for _, k in factors.of(z)[1]) > 1):
            z = z.tape.apply("signed", z, factors.sign(z))
        return z.tape.append((name, (z.index,)))

    if f.names & {"sign", *ROOTS}:
        rules = {name: partial(guarded, name) for name in [*ROOTS, *["reciprocal"] * branches]}
        f = Formula.read(f, n, {**RULES, **rules, "sign": compare})
    f.compile(METHODS, float)
    return f


def run(formula: Formula, x: Any, columns: int = 1) -> list:
    """The outputs of a simplified formula, in x's kind of number. x has a row for each input."""
    inputs = [x] if formula.n == 1 else [x[[i]] for i in range(formula.n)]
    return formula.compile(METHODS, lambda c: x.constant(np.full(columns, c)))(*inputs)


class Factors:
    """The values on one tape as exact polynomials, and their signs as products of switches."""

    def __init__(self) -> None:
        self.polynomials: dict[int, Any] = {}
        self.values: list[int] = []  # the value that each variable stands for

    def sign(self, z: Recording) -> Any:
        constant, factors = self.of(z)
        if constant is None:
            return z.tape.apply("switch", z)
        switches = [(z.tape.apply("switch", self._steps(z.tape, q)), k) for q, k in factors]
        sign = reduce(mul, [s if k % 2 else abs(s) for s, k in switches] or [z.tape.of(1)])
        return sign if constant > 0 else -sign if constant < 0 else 0

    def of(self, z: Recording) -> tuple[Any, list[tuple[Any, int]]]:
        """c and pairs (q, k) such that c·∏qᵏ has the sign of z. c is None if z is too intricate."""
        try:
            return self._factorised(z.tape, self._polynomial(z.tape, z.index))
        except IndexError:  # the variables have run out
            return None, []

    def _factorised(self, tape: Tape, p: Any) -> tuple[Any, list[tuple[Any, int]]]:
        (constant, found), factors = p.factor(), list[tuple[Any, int]]()
        for q, k in found:
            constant, q = constant * q.leading_coefficient() ** k, q / q.leading_coefficient()
            c = -q(*[0] * len(VARIABLES))
            step = q + c in VARIABLES and tape.steps.get(self.values[VARIABLES.index(q + c)])
            if c >= 0 and isinstance(step, tuple) and step[0] in ("absolute", "sqrt"):
                square = self._polynomial(tape, step[1][0]) ** (1 if step[0] == "sqrt" else 2)
                more, inner = self._factorised(tape, square - c * c)  # v − c has v² − c²'s sign
                constant, factors = constant * more**k, factors + [(r, j * k) for r, j in inner]
            else:
                factors.append((q, k))
        return constant, factors

    def _polynomial(self, tape: Tape, index: int, depth: int = 0) -> Any:
        if index in self.polynomials:
            return self.polynomials[index]
        step, p = tape.steps.get(index), None
        if isinstance(step, float) and (step == 0 or 1e-50 < abs(step) < 1e50):
            p = ONE * exact(step)
        elif isinstance(step, tuple) and step[0] in ON_POLYNOMIALS and depth < MAX_DEPTH:
            p = ON_POLYNOMIALS[step[0]](*(self._polynomial(tape, i, depth + 1) for i in step[1]))
        bits = 0 if p is None else max((c.height_bits() for c in p.coeffs()), default=0)
        if p is None or len(p) > MAX_TERMS or p.total_degree() > MAX_DEGREE or bits > MAX_BITS:
            p = VARIABLES[len(self.values)]
            self.values.append(index)
        return self.polynomials.setdefault(index, p)

    def _steps(self, tape: Tape, q: Any) -> Recording:
        """The polynomial q as steps, which are the same each time."""
        terms = []
        for powers, c in q.terms():
            values = [Recording(tape, i) for i in self.values]
            parts = [v for v, k in zip(values, powers, strict=False) for _ in range(k)]
            scale = [] if c == 1 and parts else [tape.fraction(int(c.p), int(c.q))]
            terms.append(reduce(mul, parts + scale))
        return reduce(add, terms)
