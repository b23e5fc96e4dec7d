"""Why an answer is held for the instructor: it may have lost marks by no fault of its own."""

import re
import sys

from course_tools.grading.drafts import SYNTAX_ERRORS, Drafts
from course_tools.grading.reading.notebooks import Notebook
from course_tools.grading.reading.statements import defines
from course_tools.grading.records import TRIED_AGAIN
from course_tools.grading.running.runner import Failure, Runner
from lecture_code.problems.selfcheck import marks_shown

_UNDEFINED = re.compile(r"NameError: name '(\w+)'")
_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '([\w.]+)'")
# What an older Python makes of a newer one's grammar, modules, functions and arguments.
_IF_TOO_OLD = ("SyntaxError", "ImportError", "AttributeError", "TypeError")
_GRAMMAR_OF_3_12 = re.compile(r"""(?i)\b(fr?|rf)["']|^\s*(type \w+.*=|(def|class) \w+\[)""")
# Errors that mean the same in every Python. Any other may come from a limit of Pyodide.
_SLIPS = {*SYNTAX_ERRORS, "NameError", "UnboundLocalError", "ZeroDivisionError", "IndexError"}
_SLIPS |= {"KeyError", "AssertionError", "EOFError", "SystemExit"}
_SLIPS |= {"AttributeError", "TypeError", "ValueError"}
# But NumPy's refusals of 32-bit integers are among those last, and say so in these words.
_OF_32_BITS = re.compile(r"int32|C long|ssize_t|index-sized|too big|Maximum allowed")


def doubt(drafts: Drafts) -> str:
    """Why this answer is held; or "".

    A student on Gradescope reads this at once, so it repeats nothing that their code has said:
    that could be the cases.
    """
    name, points, marks = drafts.problem.name, drafts.problem.points, drafts.result().marks
    if marks == points:
        return ""
    if {name, ""} & drafts.runner.kept_waiting:
        return f"{name}, or a cell before it, took too long by the clock. {TRIED_AGAIN}"
    sentences = [f"{name} {cause}."] if (cause := _cause(drafts)) else []
    shown = marks_shown(drafts.work.notebook.output).get(name, 0)
    if shown > marks and (sentences or shown > drafts.practice_marks()):
        sentences.append(
            f"The saved self-check gives {'it' if sentences else name} {shown:g} of "
            f"{points} points, and marking gives it {marks:g}."
        )
    return " ".join(sentences)


def _cause(drafts: Drafts) -> str:
    """What the sandbox lacks that would explain the errors behind an answer; or ""."""
    name, saved, runner = drafts.problem.name, drafts.work.notebook, drafts.runner
    texts = [content.decode(errors="replace") for content in drafts.work.beside.values()]
    is_attempted = drafts.result().mistakes not in (["blank"], ["missing"])
    is_attempted = is_attempted or any(f"def {name}(" in text for text in texts)
    errors = _errors_behind(name, runner, of_any_statement=is_attempted)
    in_pyodide = runner.sandbox.kind == "pyodide"
    if modules := {module for one in errors for module in _NO_MODULE.findall(one.reason)}:
        texts += [cell.source for cell in saved.cells]
        named = sorted(one for one in modules if any(one in text for text in texts))
        lacked = "Pyodide lacks" if in_pyodide else "is not installed here"
        return f"needs {', '.join(named) or 'a package'}, which {lacked}"
    if "shell" in runner.lacks and any(one.kind == "FileNotFoundError" for one in errors):
        return "lacks a file, which may come from a shell command, and marking runs none"
    if in_pyodide:
        if any(_OF_32_BITS.search(one.reason) for one in errors):
            return "may have failed only because Pyodide has 32-bit integers"
        if any(_may_be_pyodides(one, saved, "plots" in runner.lacks) for one in errors):
            limits = "no threads, no plots, and less speed and memory"
            return f"met an error that may be due to Pyodide, which has {limits}"
    elif any(_may_need_newer_python(one, saved) for one in _errors_behind(name, runner, False)):
        theirs = "Python {}.{}".format(*saved.python) if saved.python else "a newer one"
        return "fails under Python {}.{}, and may work under ".format(*sys.version_info) + theirs
    return ""


def _errors_behind(name: str, runner: Runner, of_any_statement: bool) -> set[Failure]:
    """The errors of an answer, and of the statements that should have defined the names it lacks.

    Any other statement may have been meant to change a variable, unless it only imports a package.
    """
    calls = [call.practice + call.marking for call in runner.calls[name]]
    failed = [one for call in calls for one in call if not one.arrays and one.mistake != "blank"]
    errors = {Failure("", "", one.mistake, one.reason) for one in failed if one.mistake}
    while True:
        lacked = {found for one in errors for found in _UNDEFINED.findall(one.reason)}
        causes = {
            failure
            for failure in runner.failures.values()
            if any(defines(failure.cell, one) for one in {name, *lacked})
            or ((lacked or not calls) and failure.cell.endswith("import *"))
            or (of_any_statement and not _only_imports(failure))
        }
        if causes <= errors:
            return errors
        errors |= causes


def _only_imports(failure: Failure) -> bool:
    """Whether the statement is an import, and names the package that it failed to find."""
    module, statement = _NO_MODULE.match(failure.reason), failure.cell
    return bool(module and statement.startswith(("import ", "from ")) and module[1] in statement)


def _may_be_pyodides(error: Failure, saved: Notebook, has_plots: bool) -> bool:
    """Any error may be, unless it is a slip or the student had it too under another Python.

    Plotting returns stand-ins there, so after a plot even a slip or a wrong form may be.
    """
    if error.reason.partition(", at: ")[0] in saved.output and not saved.is_from_page:
        return False
    has_stopped = error.mistake in ("exception", "timeout", "crash")
    return has_plots or (has_stopped and error.kind not in _SLIPS)


def _may_need_newer_python(error: Failure, saved: Notebook) -> bool:
    if error.kind not in _IF_TOO_OLD or error.kind in saved.output:  # The student had it too.
        return False
    if saved.python:
        return saved.python > sys.version_info[:2]
    is_new = "f-string" in error.reason or bool(_GRAMMAR_OF_3_12.search(error.line))
    return error.kind == "SyntaxError" and is_new and sys.version_info < (3, 12)
