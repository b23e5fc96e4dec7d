"""The net under the marking: an answer that may have worked for its author is held, not failed."""

import re
import sys

from course_tools.grading.reading.statements import defines
from course_tools.grading.reading.work import Work
from course_tools.grading.records import Marked
from course_tools.grading.running.runner import Run
from lecture_code.problems import Problem
from lecture_code.problems.selfcheck import marks_shown

_UNDEFINED = re.compile(r"NameError: name '(\w+)'")
_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '([\w.]+)'")
# What an older Python makes of a newer one's grammar, modules, functions and arguments.
_IF_TOO_OLD = ("SyntaxError", "ImportError", "AttributeError", "TypeError")
_GRAMMAR_OF_3_12 = re.compile(r"""(?i)\b(fr?|rf)["']|^\s*(type \w+.*=|(def|class) \w+\[)""")


def doubt(
    problem: Problem, marked: Marked, work: Work, runs: list[Run], files: dict[str, bytes]
) -> str:
    """Why this answer is held, with both results; or "".

    A student on Gradescope reads this at once, so it repeats nothing that their code has said:
    that could be the cases.
    """
    if marked.marks == problem.points:
        return ""
    name, saved = problem.name, work.notebook
    errors, sentences = _errors_behind(name, runs), []
    lacked = {module for reason, _ in errors for module in _NO_MODULE.findall(reason)}
    if lacked:
        named = [one for one in lacked if any(one.encode() in file for file in files.values())]
        modules = ", ".join(sorted(named)) or "a package"
        sentences.append(f"{name} needs {modules}, which is not installed here.")
    elif any(_may_need_newer_python(reason, line, work) for reason, line in errors):
        theirs = "Python {}.{}".format(*saved.python) if saved.python else "a newer one"
        here = "{}.{}".format(*sys.version_info)
        sentences.append(f"{name} fails under Python {here}, and may work under {theirs}.")
    shown = marks_shown(saved.output).get(name, 0)
    if shown > marked.marks and (sentences or not marked.marks or _cannot_run(name, runs)):
        sentences.append(
            f"The saved self-check gives {'it' if sentences else name} {shown:g} of "
            f"{problem.points} points, and marking gives it {marked.marks:g}."
        )
    return " ".join(sentences)


def _cannot_run(name: str, runs: list[Run]) -> bool:
    """Whether some draft fails to run at all. The marks may then be those of a poorer one."""
    calls = [outcomes for run in runs[:1] for outcomes in run.calls[name]]
    return any({one.mistake for one in call} <= {"exception", "timeout", "crash"} for call in calls)


def _errors_behind(name: str, runs: list[Run]) -> set[tuple[str, str]]:
    """Each (error, line) of an answer, and of the statements that should have defined its names."""
    calls = [outcomes for run in runs for outcomes in run.calls[name]]
    errors = {(one.reason, "") for call in calls for one in call if one.mistake == "exception"}
    failures = runs[-1].failures.values() if runs else []
    while True:
        lacked = {found for reason, _ in errors for found in _UNDEFINED.findall(reason)}
        causes = {
            (failure.reason, failure.line)
            for failure in failures
            if any(defines(failure.cell, one) for one in {name, *lacked})
            or ((lacked or not calls) and failure.cell.endswith("import *"))
        }
        if causes <= errors:
            return errors
        errors |= causes


def _may_need_newer_python(reason: str, line: str, work: Work) -> bool:
    kind, saved = reason.partition(":")[0], work.notebook
    if kind not in _IF_TOO_OLD or kind in saved.output:  # The student had that error too.
        return False
    if saved.python:
        return saved.python > sys.version_info[:2]
    is_new = "f-string" in reason or bool(_GRAMMAR_OF_3_12.search(line))
    return kind == "SyntaxError" and is_new and sys.version_info < (3, 12)
