"""The student's side: call an answer on a case, and reduce what it gives to plain arrays."""

import copy
import dis
import traceback
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lecture_code.problems.cases import Case
from lecture_code.problems.conduct import Watch
from lecture_code.problems.model import Array, Outcome, Problem, Rejected

MOST_NUMBERS = 200_000
"""No answer that keeps to its budget comes near this many numbers in one case."""


def run_case(problem: Problem, answer: Callable[..., Any], case: Case) -> Outcome:
    """Call `answer` with the case's arguments, by position. Its errors become outcomes."""
    arguments, watch = copy.deepcopy(list(case.values())), Watch()
    try:
        with np.errstate(all="ignore"), watch:
            result = answer(*arguments)
        if result is None or result is Ellipsis:
            mistake = "blank" if _is_empty(answer) else "no-return"
            outcome = Outcome(mistake=mistake, reason=f"{problem.name} returns nothing.")
        else:
            outcome = Outcome(_arrays(result, problem.task.parts))
    except Rejected as rejection:
        outcome = Outcome(mistake="wrong-form", reason=str(rejection))
    except (Exception, SystemExit) as error:
        reason, line = describe(error)
        outcome = Outcome(mistake="exception", reason=f"{reason}, at: {line}" if line else reason)
    if watch.borrowed:
        return Outcome(outcome.arrays, "borrowed", f"The answer uses {watch.borrowed}.")
    if watch.started_a_process:
        return Outcome(mistake="process", reason="The answer uses multiprocessing or a subprocess.")
    return outcome


def _is_empty(answer: Any) -> bool:
    """Whether the function's body does nothing at all, like the `...` that students are given."""
    code, idle = getattr(answer, "__code__", None), ("RESUME", "NOP", "LOAD_CONST", "RETURN_")
    return code is not None and all(one.opname.startswith(idle) for one in dis.Bytecode(code))


def describe(error: BaseException) -> tuple[str, str]:
    """An error's message, and the line that led to it, in the code that its catcher ran."""
    frames = traceback.extract_tb(error.__traceback__, limit=2)[1:]
    message, line = str(error), frames[0].line if frames else ""
    if isinstance(error, SyntaxError):
        message, line = str(error.msg), error.text
    return f"{type(error).__name__}: {message[:300]}", (line or "").strip()[:200]


def _arrays(result: Any, names: Sequence[str] | None) -> tuple[Array, ...]:
    """The parts of a result that have these names; or with no names, W1, b1, W2, b2 and so on."""
    if names is None:
        layers = getattr(result, "layers", result)
        if not _is_list(layers) or not all(_is_list(pair) and len(pair) == 2 for pair in layers):
            raise _unexpected("a list of pairs (W, b)", result)
        names = [f"{letter}{k + 1}" for k in range(len(layers)) for letter in "Wb"]
        result = [part for pair in layers for part in pair]
    elif len(names) == 1:
        result = [result]
    elif not (_is_list(result) or np.ndim(result) > 0) or len(result) != len(names):
        raise _unexpected(f"({', '.join(names)})", result)
    arrays = tuple(map(_real_array, names, result))
    if sum(array.size + 1 for array in arrays) > MOST_NUMBERS:
        raise Rejected("wrong-form", f"The result holds more than {MOST_NUMBERS:,} numbers.")
    return arrays


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple)


def _unexpected(form: str, result: Any) -> Rejected:
    kind = type(result).__name__ + (f" with {len(result)} items" if _is_list(result) else "")
    return Rejected("wrong-form", f"Expected {form}, and got a value of type {kind}.")


def _real_array(name: str, value: Any) -> Array:
    try:
        array = np.asarray(value)
        if array.size > MOST_NUMBERS:
            raise ValueError(f"it holds more than {MOST_NUMBERS:,} numbers")
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its entries are {array.dtype.name}")
        return np.array(array, dtype=np.float64)
    except Exception as error:  # Converting a student's object runs the student's code.
        why = str(error)[:200]
        raise Rejected("wrong-form", f"{name} is not an array of real numbers: {why}") from error
