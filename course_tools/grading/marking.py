"""Marking one student's files: find the work, run it apart, and judge the arrays that come back."""

from course_tools.grading.drafts import Drafts
from course_tools.grading.held_answers import doubt
from course_tools.grading.likeness import code_likeness
from course_tools.grading.reading.work import Work, find_work
from course_tools.grading.records import Held, Marked, Record
from course_tools.grading.running.runner import Failure, Runner
from course_tools.grading.running.sandbox import Sandbox
from lecture_code.problems import ProblemSet, Result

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
    answers = [Drafts(one, seed, work, runner) for one in problem_set.problems]
    try:
        failures = _run(work, answers, runner) if work.written else []
        problems = {one.problem.name: _marked(one.result()) for one in answers}
        doubts = {one.problem.name: why for one in answers if (why := doubt(one))}
    except Held as reason:
        return Record(str(reason), work.file, {}, work.proofs, work.text)
    notes = _notes(work, failures, is_held=bool(doubts))
    code = code_likeness(work.written, list(problems))
    return Record("", work.file, problems, work.proofs, work.text, notes, doubts, code)


def _run(work: Work, answers: list[Drafts], runner: Runner) -> list[Failure]:
    """Run the cells in order, then in other ways that may help. Gives the first run's failures."""

    def run(cells: list[str], answers: list[Drafts], forgiving: bool = False) -> None:
        wanted = (one for one in answers if one.problem.name not in runner.kept_waiting)
        if cases := {one.problem.name: one.cases for one in wanted if not one.is_right()}:
            runner.run(cells, cases, forgiving)

    code = work.notebook.code
    run([cell.source for cell in code], answers)
    failures = [*runner.failures.values()]
    to_retry = [one for one in answers if one.needs_forgiving_run()]
    as_run = sorted((cell for cell in code if cell.count), key=lambda cell: cell.count)
    if as_run and as_run != [cell for cell in code if cell.count or cell.source]:
        run([cell.source for cell in as_run], answers)
    run(work.written, to_retry, forgiving=True)
    return failures


def _marked(result: Result) -> Marked:
    pairs = zip(result.cases, result.verdicts, strict=True)
    rows = [(result.problem.call_text(case), one.passed, one.message) for case, one in pairs]
    return Marked(result.marks, result.mistakes, result.hints, rows)


def _notes(work: Work, failures: list[Failure], is_held: bool) -> list[tuple[str, str]]:
    """Where each cell stopped, and why.

    A cell that ran without an error in the student's saved notebook is listed only if `is_held`.
    """
    ran_well = {cell.source for cell in work.notebook.code if cell.ran_well and not is_held}
    failures = [one for one in failures if one.cell not in ran_well]
    lines = [((one.line or one.cell).strip(), one.reason) for one in failures[:_MOST_NOTES]]
    return [(line.partition("\n")[0][:100], reason) for line, reason in lines]
