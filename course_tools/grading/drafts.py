"""Which version of an answer is marked: the one that does best in its own check.

The secret cases play no part in the choice, so that trying often does not help.
"""

import pickle

from course_tools.grading.reading.statements import defines
from course_tools.grading.reading.work import Work
from course_tools.grading.running.runner import Call, Runner
from lecture_code.problems import Outcome, Problem, Result, judge

SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")


class Drafts:
    """The versions of one answer that have been called so far. Of equals, the first is chosen."""

    def __init__(self, problem: Problem, seed: str, work: Work, runner: Runner) -> None:
        self.problem, self.seed, self.work, self.runner = problem, seed, work, runner
        self.cases, self.calls = problem.cases(seed), runner.calls[problem.name]
        self._results: dict[bytes, Result] = {}

    def result(self) -> Result:
        """The chosen version's result on the secret cases. If it gave nothing, each says why."""
        if self.calls:
            all_agree = len({pickle.dumps(call.marking) for call in self.calls}) == 1
            chosen = self.calls[0] if all_agree else self._best()
            result = self._judge(self.seed, chosen.marking)
            if result.mistakes != ["blank"]:
                return result
        return self._judge(self.seed, [self._why_unanswered()] * len(self.cases))

    def is_right(self) -> bool:
        return bool(self.calls) and self.result().marks == self.problem.points

    def needs_forgiving_run(self) -> bool:
        """Whether the answer might do better if the code were run a statement at a time."""
        if any(one.arrays for call in self.calls for one in call.marking):
            return bool(self.runner.failures) or not any(call.by_check for call in self.calls)
        name = self.problem.name
        is_written = any(defines(one, name) or f"def {name}(" in one for one in self.work.written)
        return is_written or bool(self.work.beside)

    def practice_marks(self) -> float:
        """The best check's marks; or 0 if a case that it passed then failed in the marking."""
        if not self.calls:
            return 0
        best = self._best()
        practice = self._judge(best.seed, best.practice)
        pairs = zip(self.problem.cases(best.seed), practice.verdicts, strict=True)
        passed = [case for case, verdict in pairs if verdict.passed]
        again = zip(self.cases, self._judge(self.seed, best.marking).verdicts, strict=True)
        has_changed = any(case in passed and not verdict.passed for case, verdict in again)
        return 0 if has_changed else practice.marks

    def _why_unanswered(self) -> Outcome:
        name, statements = self.problem.name, self.work.rescued + self.work.statements
        for failure in reversed(self.runner.failures.values()):
            if defines(failure.cell, name):
                at = f", at: {failure.line}" if failure.line else ""
                mistake = "syntax" if failure.kind in SYNTAX_ERRORS else failure.mistake
                return Outcome((), mistake, failure.reason + at)
        stubs = [one.is_stub for one in statements if defines(one.source, name)]
        if self.calls or (stubs and all(stubs)):
            return Outcome((), "blank", f"{name} has not been written.")
        return Outcome((), "missing", f"There is no function called {name}.")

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
