"""What a problem set is made of, and what passes between a student's code and the judge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from lecture_code.problems.cases import Case, Drawn, Real, draw_cases

Array = NDArray[np.float64]
Level = Literal["warm-up", "core", "hard"]


@dataclass(frozen=True)
class Outcome:
    """What an answer gave for one case: plain arrays, or the name of a mistake and a reason.

    A network's arrays are W1, b1, W2, b2, and so on. The judge trusts none of this.
    """

    arrays: tuple[Array, ...] = ()
    mistake: str | None = None
    reason: str = ""


@dataclass(frozen=True)
class Sketch:
    """A curve for the self-check to draw, with a band about zero and a point to mark."""

    x: Array
    y: Array
    x_label: str
    y_label: str
    band: float | None = None
    point: tuple[float, float] | None = None
    point_label: str = "your answer"
    band_label: str = "tolerance"
    ticks: tuple[int, ...] | None = None
    """The ticks of both axes, when these show whole numbers."""


@dataclass(frozen=True)
class Verdict:
    """The judgement of one case. It passed unless a mistake is named."""

    mistake: str | None
    message: str
    error: float | None = None
    tolerance: float | None = None
    worst_point: tuple[float, ...] | None = None
    draw: Callable[[], Sketch] | None = None

    @property
    def passed(self) -> bool:
        return self.mistake is None


class Rejected(Exception):
    """Raised to fail a case whose result cannot or need not be measured."""

    def __init__(self, mistake: str, message: str) -> None:
        super().__init__(message)
        self.verdict = Verdict(mistake, message)


class Specification(Protocol):
    """What an answer must return, and how that is judged."""

    @property
    def parts(self) -> tuple[str, ...] | None:
        """The names of the values to return, or None for a network's layers."""

    def rules(self) -> str:
        """What `judge` requires, in Markdown, for the problem's statement."""

    def judge(self, case: Case, arrays: Sequence[Array]) -> Verdict:
        """The verdict on arrays that are finite, but may have any shape. May raise `Rejected`."""


@dataclass(frozen=True)
class Problem:
    """A function for the student to write, marked automatically."""

    name: str
    arguments: tuple[str, ...]
    title: str
    level: Level
    points: int
    statement: str
    ranges: tuple[Real | Drawn, ...]
    task: Specification
    hint: str | Sequence[str]
    """Plain text: one hint, or its stages from a nudge to the formula."""
    inside: int = 4
    """How many cases are drawn from within the ranges."""

    @property
    def hints(self) -> tuple[str, ...]:
        """The hint's stages. A failed check shows the first, and the notebook folds them all."""
        return tuple(filter(None, [self.hint] if isinstance(self.hint, str) else self.hint))

    def cases(self, seed: int | str) -> list[Case]:
        """The ends of the ranges, then `inside` seeded cases, with arguments in calling order."""
        drawn = draw_cases(self.ranges, Random(f"{seed}/{self.name}"), self.inside)
        return [{name: case[name] for name in self.arguments} for case in drawn]

    def call_text(self, case: Case) -> str:
        """The call that repeats a case, such as `multiplier(eps=0.1, R=20.0)`."""
        return f"{self.name}({', '.join(f'{name}={case[name]!r}' for name in self.arguments)})"


@dataclass(frozen=True)
class Question:
    """A proof for the student to write, marked by hand against a rubric."""

    name: str
    title: str
    level: Level
    points: int
    statement: str


@dataclass(frozen=True)
class ProblemSet:
    """One assignment. `items` are in the order in which students meet them."""

    name: str
    title: str
    introduction: str
    items: tuple[Problem | Question, ...]

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(item for item in self.items if isinstance(item, Problem))

    @property
    def questions(self) -> tuple[Question, ...]:
        return tuple(item for item in self.items if isinstance(item, Question))

    @property
    def points(self) -> int:
        return sum(item.points for item in self.items)
