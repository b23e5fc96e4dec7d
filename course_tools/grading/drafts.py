"""Which version of an answer is marked: the one that does best in its own check.

The secret cases play no part in the choice, so that trying often does not help.
"""

import pickle

from course_tools.grading.running.runner import Call, Runner
from lecture_code.problems import Outcome, Problem, Result, judge


class Drafts:
    """The calls of one answer so far. Of equals, the first in `calls` is chosen."""

    def __init__(self, problem: Problem, seed: str, runner: Runner) -> None:
        self.problem, self.seed, self.runner = problem, seed, runner
        self.cases, self.calls = problem.cases(seed), runner.calls[problem.name]
        self._results: dict[bytes, Result] = {}

    def result(self) -> Result | None:
        """The chosen version's result on the secret cases, if the answer was ever called."""
        different = {pickle.dumps(call.marking) for call in self.calls}
        if not different:
            return None
        chosen = self.calls[0] if len(different) == 1 else self._best()
        return self._judge(self.seed, chosen.marking)

    def is_right(self) -> bool:
        return (result := self.result()) is not None and result.marks == self.problem.points

    def failing(self, outcome: Outcome) -> Result:
        """The result of having this outcome in every case."""
        return self._judge(self.seed, [outcome] * len(self.cases))

    def practice_marks(self) -> float:
        """The marks of the best check, if only other cases set it apart from the marking; or 0."""
        if not self.calls:
            return 0
        best = self._best()
        practice = self._judge(best.seed, best.practice)
        pairs = zip(self.problem.cases(best.seed), practice.verdicts, strict=True)
        passed = [case for case, verdict in pairs if verdict.passed]
        again = zip(self.cases, self._judge(self.seed, best.marking).verdicts, strict=True)
        has_changed = any(case in passed and not verdict.passed for case, verdict in again)
        return 0 if has_changed else practice.marks

    def _best(self) -> Call:
        best, most = self.calls[0], (-1.0, False)
        for call in self.calls:
            result = self._judge(call.seed, call.practice)
            if (merit := (result.marks, result.mistakes != ["blank"])) > most:
                best, most = call, merit
            if result.marks == self.problem.points:
                break
        return best

    def _judge(self, seed: str, outcomes: list[Outcome]) -> Result:
        if (key := pickle.dumps((seed, outcomes))) not in self._results:
            self.runner.check_time()
            self._results[key] = judge(self.problem, self.problem.cases(seed), outcomes, seed)
        return self._results[key]
