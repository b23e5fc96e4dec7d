"""The judge of the problems in exercises/sets. It serves both the self-check and the marking."""

from lecture_code.problems.answers import run_case
from lecture_code.problems.cases import Case
from lecture_code.problems.model import Outcome, Problem, ProblemSet, Question, Verdict
from lecture_code.problems.results import Result, judge
from lecture_code.problems.selfcheck import check
from lecture_code.problems.sets import SET_NAMES, problem_set

__all__ = [
    "SET_NAMES",
    "Case",
    "Outcome",
    "Problem",
    "ProblemSet",
    "Question",
    "Result",
    "Verdict",
    "check",
    "judge",
    "problem_set",
    "run_case",
]
