"""The arguments that an answer is called with: their ranges, and seeded cases drawn from them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

Case = dict[str, Any]
"""Arguments by name. Values are numbers, strings and lists of them, so JSON carries them."""

Quantity = float | str
"""A number, or a Python expression in the arguments. It is both printed and evaluated."""

_FUNCTIONS = {name: getattr(math, name) for name in ("ceil", "log2", "sqrt", "comb", "factorial")}


def evaluate(quantity: Quantity, case: Case) -> Any:
    """The value of one of a problem's own quantities in a case.

    >>> evaluate("2**n - 1", {"n": 3})
    7
    """
    return eval(quantity, _FUNCTIONS | case) if isinstance(quantity, str) else quantity


def as_markdown(quantity: Quantity) -> str:
    """An expression as code, and a number in its shortest form."""
    if isinstance(quantity, str):
        return f"`{quantity}`"
    return f"{quantity:g}".replace("e-0", "e-").replace("e+0", "e").replace("-", "−")


def uniform(random: Random, low: float, high: float) -> float:
    """A number of three digits. Only `random()` is the same in every release of Python."""
    return float(f"{low + (high - low) * random.random():.3g}")


def whole(random: Random, low: int, high: int) -> int:
    """An integer from `low` to `high`, both included."""
    return low + int((high - low + 1) * random.random())


def sampler(case: Case) -> np.random.RandomState:
    """Random points for judging a case. `judge` adds the seed to it, which no answer is told."""
    return np.random.RandomState(list(repr(case).encode()))


@dataclass(frozen=True)
class Real:
    """A real argument. A range of positive numbers is drawn evenly on a logarithmic scale."""

    name: str
    low: Quantity
    high: Quantity

    def describe(self) -> str:
        return f"`{self.name}` from {as_markdown(self.low)} to {as_markdown(self.high)}"

    def ends(self, random: Random, case: Case) -> Sequence[Any]:
        return [float(f"{evaluate(end, case):.12g}") for end in (self.low, self.high)]

    def make(self, random: Random, case: Case) -> Any:
        low, high = self.ends(random, case)
        t = random.random()
        value = low * (high / low) ** t if low > 0 else low + (high - low) * t
        return min(max(float(f"{value:.3g}"), low), high)


class Whole(Real):
    """An integer argument."""

    def describe(self) -> str:
        return f"`{self.name}` an integer from {as_markdown(self.low)} to {as_markdown(self.high)}"

    def ends(self, random: Random, case: Case) -> Sequence[Any]:
        return sorted({int(evaluate(end, case)) for end in (self.low, self.high)})

    def make(self, random: Random, case: Case) -> Any:
        ends = self.ends(random, case)
        return whole(random, ends[0], ends[-1])


@dataclass(frozen=True)
class Drawn:
    """Any other argument, such as a list of coefficients, made by `make(random, case)`."""

    name: str
    description: str
    make: Callable[[Random, Case], Any]

    def describe(self) -> str:
        return f"`{self.name}` {self.description}"

    def ends(self, random: Random, case: Case) -> Sequence[Any]:
        return [self.make(random, case)]


def draw_cases(ranges: Sequence[Real | Drawn], random: Random, inside: int) -> list[Case]:
    """Every combination of the ranges' ends, then `inside` cases from within them.

    A range may depend on those before it.

    >>> draw_cases([Whole("n", 2, 3), Whole("k", 1, "n")], Random(0), inside=0)
    [{'n': 2, 'k': 1}, {'n': 2, 'k': 2}, {'n': 3, 'k': 1}, {'n': 3, 'k': 3}]
    """
    cases: list[Case] = [{}]
    for span in ranges:
        cases = [case | {span.name: end} for case in cases for end in span.ends(random, case)]
    for _ in range(inside):
        for _ in range(100):  # A repeat would count one case twice.
            case: Case = {}
            for span in ranges:
                case[span.name] = span.make(random, case)
            if case not in cases:
                break
        cases.append(case)
    return cases
