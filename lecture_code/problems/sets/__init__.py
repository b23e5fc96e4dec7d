"""Finding the problem sets. Each is a module that defines `SET`, loaded when first asked for."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from lecture_code.problems.model import Problem, ProblemSet

# A copy of the course keeps the sets in exercises/. A wheel has them beside this file.
_IN_THE_COURSE = Path(__file__).resolve().parents[3] / "exercises" / "sets"
FOLDER = _IN_THE_COURSE if _IN_THE_COURSE.is_dir() else Path(__file__).resolve().parent
SET_NAMES = tuple(sorted(path.stem for path in FOLDER.glob("[!_.]*.py")))
__path__ = [str(FOLDER)]


def problem_set(name: str) -> ProblemSet:
    """The problem set of this name.

    >>> problem_set("multiplication").problems[0].name
    'multiplier'
    """
    if name not in SET_NAMES:
        raise ValueError(f"There is no problem set {name!r}. The sets are {', '.join(SET_NAMES)}.")
    return import_module(f"{__name__}.{name}").SET


def every_problem() -> Iterator[Problem]:
    return (problem for name in SET_NAMES for problem in problem_set(name).problems)


def find_problem(name: str) -> Problem | None:
    """The problem whose function has this name, in whichever set it is."""
    return next((problem for problem in every_problem() if problem.name == name), None)
