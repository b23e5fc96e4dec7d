"""A user's f, whether it is for numbers, for arrays or in SymPy: what it takes, returns and does.

It is written once, and its steps can then run on other kinds of number: balls, power series and
tensors. Run on the series x + z, it gives its Taylor series at x.
"""

from collections.abc import Callable, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from inspect import signature
from typing import Any

import numpy as np

from ..arguments.boxes import Box, read_box
from .recording import NotAFormula, Operations, Recording, Step, Tape, ufunc_named

Function = Callable[[Any], Any]


@dataclass(frozen=True)
class Formula:
    """A function of `n` inputs as a list of steps, which can be run again on any kind of number.

    The values 0, …, n − 1 are the inputs, and each step adds one: a constant, or a NumPy function
    of earlier values. `results` says which values are the outputs. Every branch is a `where`.

    >>> Formula.read(lambda x, y: np.sin(x) * 2 + y, 2).steps
    (('sin', (0,)), 2.0, ('multiply', (2, 3)), ('add', (4, 1)))
    """

    n: int
    steps: tuple[Step, ...]
    results: tuple[int, ...]

    @staticmethod
    def read(f: Any, n: int, rules: Operations | None = None) -> "Formula":
        """What a function, or a SymPy expression, does to n inputs. Raises NotAFormula.

        A function that has a namesake in `rules` is replaced by it.
        """
        tape = Tape(n, rules or {})

        def run() -> Any:
            inputs = [Recording(tape, i) for i in range(n)]
            if isinstance(f, Formula) and f.n == n:
                steps = {name: partial(tape.apply, name) for name in f.names}
                return f.compile(steps, tape.of)(*inputs)
            if is_symbolic(f) or not callable(f):
                from .symbolic import run_expression

                return run_expression(f, inputs)
            return as_function(f, n)(*inputs)

        try:
            if not (outputs := tape.every_path(run)):
                raise TypeError("it returns no number")
        except Exception as error:  # if it is f's own fault, it comes up again on numbers
            cause = tape.fault or str(error).replace(Recording.__name__, "ball")
            raise NotAFormula(cause) from None
        return Formula(n, tuple(tape.steps.values()), tuple(y.index for y in outputs))

    @property
    def outputs(self) -> int:
        return len(self.results)

    @property
    def names(self) -> set[str]:
        """The functions that it uses."""
        return {step[0] for step in self.steps if isinstance(step, tuple)}

    def compile(self, operations: Operations | None, constant: Function) -> Callable[..., list]:
        """A function that lists the outputs, with these operations (None: NumPy's own)."""
        if operations is None:
            operations = {name: ufunc_named(name) for name in self.names}
        if unknown := self.names - operations.keys():
            raise NotAFormula(f"it uses {', '.join(sorted(unknown))}")
        program: list[tuple[Any, Any]] = [
            (operations[step[0]], step[1]) if isinstance(step, tuple) else (None, constant(step))
            for step in self.steps
        ]

        def run(*inputs: Any) -> list:
            values = list(inputs)
            for operation, given in program:
                values.append(operation(*[values[i] for i in given]) if operation else given)
            return [values[i] for i in self.results]

        return run

    def __call__(self, *inputs: Any) -> Any:
        """The value at numbers or arrays; a tuple if there are several outputs."""
        values = self.compile(None, float)(*inputs)
        return values[0] if len(values) == 1 else tuple(values)


def translate(function: Function, operations: Operations | None, constant: Function) -> Function:
    """Record a function of one input, and return it with these operations and constants."""
    formula = Formula.read(function, 1)
    if formula.outputs != 1 or (formula.results != (0,) and not formula.names):
        raise NotAFormula("it is not built from NumPy's elementary functions of its argument")
    run = formula.compile(operations, constant)
    return lambda z: run(z)[0]


def is_symbolic(f: Any) -> bool:
    """Whether f is a SymPy expression, or a list with one in it. This does not load SymPy."""
    parts = f if isinstance(f, list | tuple) else [f]
    return any(isinstance(getattr(part, "free_symbols", None), Set) for part in parts)


def count_inputs(f: Any) -> int:
    """How many inputs f needs, or 0 if it does not say."""
    if is_symbolic(f):
        from .symbolic import read_expression

        return len(read_expression(f)[0])
    with suppress(TypeError, ValueError):  # it has no signature
        parameters = signature(f, follow_wrapped=False).parameters.values()
        needed = (p for p in parameters if p.default is p.empty)
        return sum(p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD) for p in needed)
    return getattr(f, "nin", 0)


def box_of(f: Any, R: float | None, box: Any, n: int | None) -> Box:
    """As `read_box`, where f gives the number of inputs if nothing else does."""
    sides = read_box(R, box, n)
    return sides if n or sides[1:] else read_box(R, box, count_inputs(f) or 1)


def outputs_at(f: Callable[..., Any], x: np.ndarray) -> np.ndarray:
    """f's outputs at one point, given as NumPy's floats, whose masks act as an array's do.

    An f that fails on those is given arrays of one number, and then Python's floats.
    """
    failures = []
    for kind in (np.float64, np.atleast_1d, float):
        try:
            y = f(*map(kind, x.tolist()))
            return np.hstack(y) if isinstance(y, tuple | list) else np.asarray(y).ravel()
        except Exception as error:
            failures.append(error)
    raise failures[0]


@np.errstate(all="ignore")
def count_outputs(f: Any, box: Box) -> int:
    """How many numbers f returns. If it fails, 1: `on_points` will name the fault."""
    x, f = np.array(box) @ [0.34085, 0.65915], as_function(f, len(box))  # no special point
    with suppress(Exception):
        return max(1, len(outputs_at(f, x)))
    return 1


def as_function(f: Any, n: int) -> Callable[..., Any]:
    """f itself, or a SymPy expression as a function of n numbers."""
    if is_symbolic(f):
        from .symbolic import on_numbers

        return on_numbers(f, n)
    if not callable(f):
        raise ValueError(f"f must be a function of {n} number(s), not {f!r:.60}")
    if getattr(f, "nin", n) != n:  # np.sin(x, y) would quietly write its result into y
        raise ValueError(f"f takes {getattr(f, 'nin', n)} input(s), not {n}")
    return f
