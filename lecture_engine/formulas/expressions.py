"""Polynomials as people write them, read into exact terms."""

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from ..arguments.limits import MAX_EXPONENT, MAX_POWER_OF_SUM, MAX_TERMS, amount
from ..arguments.values import checked_factors, whole
from ..numbers.balls import exact

Powers = tuple[tuple[int, int], ...]  # (input number, exponent), for the inputs that appear
DIGITS = 400  # of an irrational coefficient, such as π


def read_terms(p: Any, variables: Any) -> tuple[int, dict[Powers, fmpq]]:
    """The number of inputs, and the non-zero terms, of an expression, a number or a mapping."""
    if isinstance(variables, Set):
        raise ValueError("variables sets the order of the inputs, so it must be a list, not a set")
    if isinstance(variables, str):  # names, as in "x y"
        variables = variables.replace(",", " ").split()
    elif variables is not None:
        variables = list(variables) if isinstance(variables, Iterable) else [variables]
    n, table = (_from_mapping if isinstance(p, Mapping) else _from_expression)(p, variables)
    terms = {tuple((i, int(k)) for i, k in enumerate(r) if k): c for r, c in table.items() if c}
    _check_size(len(terms), max((sum(k for _, k in powers) for powers in terms), default=0))
    return checked_factors(n), terms


def _check_size(terms: int, degree: int) -> None:
    if terms > MAX_TERMS:
        raise ValueError(f"p has up to {amount(terms)} terms; the limit is {MAX_TERMS:,}")
    if degree > MAX_EXPONENT:
        raise ValueError(f"p has degree {amount(degree)}; the limit is {MAX_EXPONENT:,}")


def _coefficient(c: Any) -> fmpq:
    irrational = hasattr(c, "evalf") and not (c.is_Rational or c.is_Float)
    try:
        return exact(c.evalf(DIGITS) if irrational else c)
    except ValueError:
        raise ValueError(f"the coefficient {c!r} is not a finite real number") from None


def _from_mapping(p: Mapping, variables: Sequence[Any] | None) -> tuple[int, dict]:
    _check_size(len(p), 0)
    lengths = {len(r) if isinstance(r, tuple) else 0 for r in p}
    lengths |= set() if variables is None else {len(variables)}
    if len(lengths) > 1 or 0 in lengths:
        raise ValueError(
            "each key of p must be a tuple with one exponent for each input, "
            "as in {(2, 1): 3.0, (0, 0): -1} for 3x²y − 1"
        )
    table = {tuple(whole("each exponent", k, 0) for k in r): _coefficient(c) for r, c in p.items()}
    return max(lengths, default=1), table


def _from_expression(p: Any, variables: Sequence[Any] | None) -> tuple[int, dict]:
    import sympy

    from .symbolic import variables_of, written_out

    if isinstance(p, sympy.Poly):
        p, variables = p.as_expr(), p.gens if variables is None else variables
    if not isinstance(p, sympy.Expr | numbers.Number):
        raise ValueError(
            f"p must be a SymPy expression, or a mapping from exponents to coefficients, not {p!r}"
        )
    p = written_out(p)
    by_name = {str(symbol): symbol for symbol in p.free_symbols}
    variables = variables_of([p]) if variables is None else variables
    variables = [str(v) if isinstance(v, sympy.Indexed) else v for v in variables]
    symbols = [by_name.get(v, sympy.Symbol(v)) if isinstance(v, str) else v for v in variables]
    if len(set(symbols)) < len(symbols) or not all(isinstance(s, sympy.Symbol) for s in symbols):
        raise ValueError(f"variables must be different symbols, not {variables!r}")
    if missing := sorted(map(str, p.free_symbols - set(symbols))):
        raise ValueError(f"p depends on {', '.join(missing)}, which variables does not list")

    n = checked_factors(max(1, len(symbols)))
    ring = fmpq_mpoly_ctx.get(("x", n), "lex")
    inputs = dict(zip(symbols, ring.gens(), strict=False))

    def check(terms: int, degree: int) -> None:
        _check_size(0, degree)
        _check_size(min(terms, math.comb(n + max(degree, 0), n)), degree)

    def multiplied_out(part: Any) -> Any:
        if part.is_Symbol:
            return inputs[part]
        if part.is_number:
            return ring.constant(_coefficient(part))
        if part.is_Add:
            return sum(map(multiplied_out, part.args))
        if part.is_Mul:
            product = ring.constant(1)
            for factor in map(multiplied_out, part.args):
                degree = int(product.total_degree() + factor.total_degree())
                check(len(product) * len(factor), degree)
                product *= factor
            return product
        if part.is_Pow and part.exp.is_Number and part.exp >= 0 and (part.exp % 1).is_zero:
            base, k = multiplied_out(part.base), int(part.exp)
            if len(base) > 1 and k > MAX_POWER_OF_SUM:
                raise ValueError(f"the limit for a power of a sum is {MAX_POWER_OF_SUM}, not {k}")
            check(math.comb(max(len(base), 1) + k - 1, k), k * int(base.total_degree()))
            return base**k
        raise ValueError(
            f"p is not a polynomial, because of {part}; for other functions, use lc.approximate"
        )

    return n, multiplied_out(p).to_dict()
