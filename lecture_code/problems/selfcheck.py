"""The student's self-check: the marking itself, on practice cases, with its reasons shown."""

import re
import sys
import textwrap
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from lecture_code.problems.answers import run_case
from lecture_code.problems.mistakes import HINTS
from lecture_code.problems.model import Outcome, Problem
from lecture_code.problems.results import Result, judge
from lecture_code.problems.sets import SET_NAMES, every_problem, find_problem, problem_set

TIME_LIMIT = 20
"""Seconds of processor time that marking gives an answer, on all its cases, by default."""

# Saved notebooks hold this line, and marking reads it: every release must print it in this form.
_HEADLINE = re.compile(r"\b(\w+): (\d+(?:\.\d+)?) of \d+ points \(\d+ of \d+ cases pass\)\.")
_BLANK = Outcome(mistake="blank")


class CannotCheck(ValueError):
    """`check` was not given an answer. A notebook shows the message, with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class Checked:
    """What `check` found. It has been printed already, so a notebook does not show it again."""

    def __init__(self, results: list[Result]) -> None:
        self.results = results
        self.marks = round(sum(result.marks for result in results), 2)
        self.points = sum(result.problem.points for result in results)

    def __bool__(self) -> bool:
        return self.marks == self.points

    def __repr__(self) -> str:
        return f"<{self.marks:g} of {self.points} points>"

    def _ipython_display_(self) -> None:
        pass


def check(answer: Callable[..., Any] | str, *, seed: int | str = 0) -> Checked:
    """Mark an answer, as in `check(multiplier)`, by the rules that the instructor uses.

    Prints the error and the worst point in each case, and a hint; in a notebook it also draws the
    worst case. Another `seed` gives other cases. Given the name of a problem set, it totals the
    marks of all the answers defined so far.

    >>> check("multiplication")  # doctest: +ELLIPSIS
    multiplier: not attempted yet (10 points).
    ...
    <0 of ... points>
    """
    return check_in(sys._getframe(1).f_globals, answer, seed)


def check_in(namespace: Mapping[str, Any], answer: Any, seed: int | str) -> Checked:
    """`check`, for the notebook that has these global variables."""
    results = [attempt(*pair, seed) for pair in answers_meant(namespace, answer)]
    print(total(answer, results) if isinstance(answer, str) else report(results[0]))
    if callable(answer) and _in_notebook():
        _show_picture(results[0])
    return Checked(results)


def attempt(problem: Problem, function: Callable[..., Any] | None, seed: int | str = 0) -> Result:
    """Run an answer on the practice cases, and judge it. Prints a warning if it is slow."""
    cases, started = problem.cases(seed), time.process_time()
    outcomes = [_BLANK if function is None else run_case(problem, function, one) for one in cases]
    if (seconds := time.process_time() - started) > TIME_LIMIT / 4:
        print(
            f"Warning: {problem.name} took {seconds:.0f} seconds. Make it quicker. Marking may run "
            f"on a slower\ncomputer, with a time limit of {TIME_LIMIT} seconds for all the cases."
        )
    return judge(problem, cases, outcomes, seed)


def total(set_name: str, results: list[Result]) -> str:
    """The marks of each answer in a set, and their sum, as plain text."""
    checked = Checked(results)
    by_hand = problem_set(set_name).points - checked.points
    return "\n".join(map(_headline, results)) + (
        f"\n\nMarked automatically: {checked.marks:g} of {checked.points} points."
        f"\nThe written questions, marked by hand, carry {by_hand} more."
    )


def answers_meant(namespace: Mapping[str, Any], answer: Any) -> list[tuple[Problem, Any]]:
    """The problems that `check(answer)` marks, each with its function if it has one."""
    if isinstance(answer, str) and answer in SET_NAMES:
        problems = problem_set(answer).problems
        return [(problem, namespace.get(problem.name)) for problem in problems]
    if not callable(answer):
        raise CannotCheck(
            "check needs the function itself, as in lc.check(multiplier), or the name of a problem "
            f"set ({', '.join(SET_NAMES)}); it was given a {type(answer).__name__}."
        )
    # A lambda, a partial or a decorated function has the problem's name only as a variable.
    given = getattr(answer, "__name__", "")
    for name in [given, *(name for name, value in namespace.items() if value is answer)]:
        if problem := find_problem(name):
            return [(problem, answer)]
    near = get_close_matches(given, [problem.name for problem in every_problem()], n=1)
    guess = f" Did you mean {near[0]}?" if near else ""
    raise CannotCheck(
        f"No problem is called {given!r}: an answer must keep its given name.{guess} If the "
        "problem is new, run the notebook from its first cell, to bring lecture_code up to date."
    )


def _show_picture(result: Result) -> None:
    from IPython.display import display

    with suppress(Exception):  # The verdict is printed, and a wild result may be past drawing.
        from lecture_code.problems.pictures import picture

        if drawing := picture(result):
            data, metadata = drawing._repr_mimebundle_()
            display(data, metadata=metadata, raw=True)


def marks_shown(output: str) -> dict[str, float]:
    """The most marks that any self-check in this printed text gave each answer."""
    found = sorted((float(marks), name) for name, marks in _HEADLINE.findall(output))
    return {name: marks for marks, name in found}


def _headline(result: Result) -> str:
    if result.mistakes == ["blank"]:
        return f"{result.problem.name}: not attempted yet ({result.problem.points} points)."
    marks = f"{result.marks:g} of {result.problem.points} points"
    return f"{result.problem.name}: {marks} ({result.passed} of {len(result.cases)} cases pass)."


def report(result: Result) -> str:
    """The marks, the hints and the verdict on each case, as plain text."""
    if result.mistakes == ["blank"]:
        return _headline(result)
    lines, rows = [], list(enumerate(zip(result.cases, result.verdicts, strict=True), 1))
    if not result.passed and len({verdict.message for verdict in result.verdicts}) == 1:
        lines, rows = ["Every case fails in the same way. The first:"], rows[:1]
    first_failure = next((number for number, (_, verdict) in rows if not verdict.passed), None)
    for number, (case, verdict) in rows:
        call = result.problem.call_text(case)
        # The first failing call is given whole, if it is of a size that can be pasted into a cell.
        call = textwrap.shorten(call, 1200 if number == first_failure else 80, placeholder=" …)")
        lines.append(f"{'✓' if verdict.passed else '✗'} {number:>2}. {call}")
        lines.append(f"      {verdict.message}")
    hints = ""
    for hint in result.hints:
        # Two hints can pull opposite ways, so each names its cases.
        numbers = [str(n) for n, (_, verdict) in rows if HINTS.get(verdict.mistake or "") == hint]
        cases = f" for case{'s' * (len(numbers) > 1)} {', '.join(numbers)}"
        label = "Hint" + cases * (0 < len(numbers) < len(rows))
        hints += textwrap.fill(f"{label}: {hint}", 88, break_on_hyphens=False) + "\n\n"
    if hints and len(result.problem.hints) > 1:
        hints += "More hints are folded beneath the problem's statement.\n\n"
    return f"{_headline(result)}\n{hints}" + "\n".join(lines)


def _in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")
