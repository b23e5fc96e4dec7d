"""Marking one student's files: find the work, run it apart, and judge the arrays that come back."""

from collections.abc import Iterable

from course_tools.grading.drafts import Drafts
from course_tools.grading.held_answers import SYNTAX_ERRORS, doubt
from course_tools.grading.likeness import code_likeness
from course_tools.grading.reading.statements import defines
from course_tools.grading.reading.work import Work, find_work
from course_tools.grading.records import Held, Marked, Record
from course_tools.grading.running.runner import Failure, Runner
from course_tools.grading.running.sandbox import Sandbox
from lecture_code.problems import Outcome, ProblemSet, Result

_MOST_NOTES = 10


def mark_files(
    problem_set: ProblemSet, seed: str, files: dict[str, bytes], sandbox: Sandbox
) -> Record:
    """Mark one submission. The student's process is given the cases, and never the seed."""
    try:
        work = find_work(problem_set, files)
    except Held as reason:
        return Record(held=str(reason))
    runner = Runner(sandbox, problem_set.name, work.beside)
    answers = {one.name: Drafts(one, seed, runner) for one in problem_set.problems}
    problems, doubts = {}, {}
    try:
        failures = _run(work, answers, runner) if work.written else []
        for name, drafts in answers.items():
            result = drafts.result()
            if result is None or result.mistakes == ["blank"]:
                result = drafts.failing(_why_unanswered(name, work, runner, result is not None))
            problems[name] = _marked(result)
            if reason_to_hold := doubt(result, drafts, work, runner):
                doubts[name] = reason_to_hold
    except Held as reason:
        return Record(str(reason), work.file, {}, work.proofs, work.text)
    notes = _notes(work, failures, also_new=bool(doubts))
    code = code_likeness(work.written, list(answers))
    return Record("", work.file, problems, work.proofs, work.text, notes, doubts, code)


def _run(work: Work, answers: dict[str, Drafts], runner: Runner) -> list[Failure]:
    """Run the cells in order, then in other ways that may help. Gives the first run's failures."""

    def run(cells: list[str], names: Iterable[str], forgiving: bool = False) -> None:
        wanted = (answers[name] for name in names if name not in runner.kept_waiting)
        if cases := {one.problem.name: one.cases for one in wanted if not one.is_right()}:
            runner.run(cells, cases, forgiving)

    code = work.notebook.code
    run([cell.source for cell in code], answers)
    failures = [*runner.failures.values()]
    spoilt = [name for name in answers if _may_be_spoilt(name, work, runner)]
    as_run = sorted((cell for cell in code if cell.count), key=lambda cell: cell.count)
    if as_run and as_run != [cell for cell in code if cell.count or cell.source]:
        run([cell.source for cell in as_run], answers)
    run(work.written, spoilt, forgiving=True)
    return failures


def _may_be_spoilt(name: str, work: Work, runner: Runner) -> bool:
    """Whether a mishap may have cost an answer marks. If not, its own check has shown them."""
    if any(one.arrays for call in runner.calls[name] for one in call.marking):
        return bool(runner.failures) or not any(call.by_check for call in runner.calls[name])
    is_written = any(defines(one, name) or f"def {name}(" in one for one in work.written)
    return is_written or bool(work.beside)


def _why_unanswered(name: str, work: Work, runner: Runner, was_called: bool) -> Outcome:
    """What became of an answer that gave nothing."""
    for failure in reversed(runner.failures.values()):
        if defines(failure.cell, name):
            at = f", at: {failure.line}" if failure.line else ""
            mistake = "syntax" if failure.kind in SYNTAX_ERRORS else failure.mistake
            return Outcome((), mistake, failure.reason + at)
    stubs = [one.is_stub for one in work.rescued + work.statements if defines(one.source, name)]
    if was_called or (stubs and all(stubs)):
        return Outcome((), "blank", f"{name} has not been written.")
    return Outcome((), "missing", f"There is no function called {name}.")


def _marked(result: Result) -> Marked:
    pairs = zip(result.cases, result.verdicts, strict=True)
    rows = [(result.problem.call_text(case), one.passed, one.message) for case, one in pairs]
    return Marked(result.marks, result.mistakes, result.hints, rows)


def _notes(work: Work, failures: list[Failure], also_new: bool) -> list[tuple[str, str]]:
    """Where each cell stopped, and why. Errors that the student did not have are `also_new`."""
    ran_well = {cell.source for cell in work.notebook.code if cell.ran_well and not also_new}
    failures = [one for one in failures if one.cell not in ran_well]
    lines = [((one.line or one.cell).strip(), one.reason) for one in failures[:_MOST_NOTES]]
    return [(line.partition("\n")[0][:100], reason) for line, reason in lines]
