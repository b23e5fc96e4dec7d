"""The judge's side: from plain arrays to marks. No student's code runs here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lecture_code.problems.cases import Case
from lecture_code.problems.mistakes import HINTS, SLIPS
from lecture_code.problems.model import Outcome, Problem, Rejected, Verdict


@dataclass(frozen=True)
class Result:
    """The verdicts on one answer, case by case."""

    problem: Problem
    cases: tuple[Case, ...]
    verdicts: tuple[Verdict, ...]

    @property
    def passed(self) -> int:
        return sum(verdict.passed for verdict in self.verdicts)

    @property
    def marks(self) -> float:
        """Each case carries an equal share of the points."""
        return round(self.problem.points * self.passed / len(self.verdicts), 2)

    @property
    def mistakes(self) -> list[str]:
        """The names of the mistakes made, commonest first."""
        counts = Counter(verdict.mistake for verdict in self.verdicts if verdict.mistake)
        return [name for name, _ in counts.most_common()]

    @property
    def hints(self) -> list[str]:
        """Advice on each mistake, then the problem's first hint if that advice is not enough."""
        hints = [HINTS[name] for name in self.mistakes if name in HINTS]
        return hints if {*self.mistakes} <= {*SLIPS} else [*hints, *self.problem.hints[:1]]


def judge(
    problem: Problem, cases: Sequence[Case], outcomes: Sequence[Outcome], seed: int | str = 0
) -> Result:
    """Mark one answer from its outcome in each case. The seed decides which points are sampled."""
    cases = [case | {"_seed": str(seed)} for case in cases]
    borrowed = next((outcome for outcome in outcomes if outcome.mistake == "borrowed"), None)
    if borrowed:
        verdicts = [Verdict("borrowed", borrowed.reason)] * len(cases)
    else:
        verdicts = [_judge_case(problem, *pair) for pair in zip(cases, outcomes, strict=True)]
        different = {tuple(array.tobytes() for array in one.arrays) for one in outcomes}
        if problem.task.parts and len(different) == 1:
            # A guess that is right in one case shows nothing.
            guess = Verdict("constant", "The answer is the same in every case.")
            verdicts = [guess if verdict.passed else verdict for verdict in verdicts]
    return Result(problem, tuple(cases), tuple(verdicts))


def _judge_case(problem: Problem, case: Case, outcome: Outcome) -> Verdict:
    if outcome.mistake:
        return Verdict(outcome.mistake, outcome.reason)
    if not all(np.isfinite(array).all() for array in outcome.arrays):
        return Verdict("not-finite", "The result holds NaN or infinity.")
    try:
        with np.errstate(all="ignore"):
            return problem.task.judge(case, outcome.arrays)
    except Rejected as rejection:
        return rejection.verdict
