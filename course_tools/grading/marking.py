"""Marking one student's files: find the work, run it apart, and judge the arrays that come back."""

from course_tools.grading.drafts import Drafts
from course_tools.grading.held_answers import doubt
from course_tools.grading.likeness import code_likeness
from course_tools.grading.reading.statements import defines
from course_tools.grading.reading.work import Work, files_beside, find_work
from course_tools.grading.records import Held, Marked, Record
from course_tools.grading.running.runner import Run, Runner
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
    runner = Runner(sandbox, problem_set.name, beside := files_beside(work, files))
    answers = {one.name: Drafts(one, seed, runner.check_time) for one in problem_set.problems}
    problems, doubts = {}, {}
    try:
        runs = _run(work, answers, runner, has_files=bool(beside))
        for name, drafts in answers.items():
            result = drafts.result()
            if result is None or result.mistakes == ["blank"]:
                result = drafts.failing(_why_unanswered(name, work, runs, result is not None))
            problems[name] = _marked(result)
            if reason_to_hold := doubt(result, drafts, work, runs, beside, sandbox):
                doubts[name] = reason_to_hold
    except Held as reason:
        return Record(str(reason), work.file, {}, work.proofs, work.text)
    notes = _notes(work, runs[0], also_new=bool(doubts)) if runs else []
    code = code_likeness(work.written, list(answers))
    return Record("", work.file, problems, work.proofs, work.text, notes, doubts, code)


def _run(work: Work, answers: dict[str, Drafts], runner: Runner, has_files: bool) -> list[Run]:
    """Run the cells from top to bottom, then in other ways for the answers that may gain by it."""
    runs: list[Run] = []

    def run(cells: list[str], names: list[str], forgiving: bool = False) -> None:
        waited = {name for earlier in runs for name in earlier.kept_waiting}
        wanted = [name for name in names if name not in waited and not answers[name].is_right()]
        if wanted and work.written:
            cases = {name: answers[name].cases for name in wanted}
            runs.append(runner.run(cells, cases, forgiving))
            for name in wanted:
                answers[name].add(runs[-1].calls[name])

    run([cell.source for cell in work.notebook.code], [*answers])
    ran = [cell for cell in work.notebook.code if cell.count]
    as_run = sorted(ran, key=lambda cell: cell.count or 0)
    if as_run and as_run != [cell for cell in work.notebook.code if cell.count or cell.source]:
        run([cell.source for cell in as_run], [*answers])
    if runs:
        spoilt = [name for name in answers if _may_be_spoilt(name, work, runs[0], has_files)]
        run(work.written, spoilt, forgiving=True)
    return runs


def _may_be_spoilt(name: str, work: Work, run: Run, has_files: bool) -> bool:
    """Whether a mishap may have cost an answer marks. If not, its own check has shown them."""
    if any(one.arrays for call in run.calls[name] for one in call.marking):
        return bool(run.failures) or name not in run.checked
    return has_files or any(defines(one, name) or f"def {name}(" in one for one in work.written)


def _why_unanswered(name: str, work: Work, runs: list[Run], was_called: bool) -> Outcome:
    """What became of an answer that gave nothing."""
    for failure in reversed([*runs[-1].failures.values()] if runs else []):
        if defines(failure.cell, name):
            at = f", at: {failure.line}" if failure.line else ""
            is_syntax = failure.reason.startswith(("SyntaxError", "IndentationError", "TabError"))
            return Outcome((), "syntax" if is_syntax else failure.mistake, failure.reason + at)
    stubs = [one.is_stub for one in work.rescued + work.statements if defines(one.source, name)]
    if stubs and all(stubs):
        return Outcome((), "blank", f"{name} has not been written.")
    if was_called:
        return Outcome((), "blank", f"{name} returns nothing.")
    return Outcome((), "missing", f"There is no function called {name}.")


def _marked(result: Result) -> Marked:
    pairs = zip(result.cases, result.verdicts, strict=True)
    rows = [(result.problem.call_text(case), one.passed, one.message) for case, one in pairs]
    return Marked(result.marks, result.mistakes, result.hints, rows)


def _notes(work: Work, run: Run, also_new: bool) -> list[tuple[str, str]]:
    """Where each cell stopped, and why. Errors that the student did not have are `also_new`."""
    ran_well = {cell.source for cell in work.notebook.code if cell.ran_well and not also_new}
    failures = [one for one in run.failures.values() if one.cell not in ran_well]
    lines = [((one.line or one.cell).strip(), one.reason) for one in failures[:_MOST_NOTES]]
    return [(line.partition("\n")[0][:100], reason) for line, reason in lines]
