"""What each command for grading does and prints. `course_tools.options` describes the options."""

import math
import re
import shutil
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from course_tools.files import package_folder
from course_tools.grading import batch
from course_tools.grading.folder.hand_marks import HandMarks
from course_tools.grading.folder.store import Folder
from course_tools.grading.gradescope.bundle import held_students, write_autograder
from course_tools.grading.pages.publish import publish
from course_tools.grading.pages.rendering import Pages
from course_tools.grading.running.runner import seconds_allowed
from course_tools.grading.running.sandbox import Kind, Sandbox
from lecture_code.problems import problem_set

_MOST_LISTED = 20


def grade(
    submissions: Path, trust_submissions: bool, time_limit: int, memory_limit: int, **options: Any
) -> None:
    kind: Kind = "trust" if trust_submissions else "bubblewrap"
    private = Path("exercises"), package_folder("lecture_code").parent / "exercises"
    sandbox = Sandbox(kind, time_limit, memory_limit, private=private)
    _summarise(options["out"], batch.grade(source=submissions, sandbox=sandbox, **options))


def merge(results: Path, files: list[Path]) -> None:
    with Folder(results).finished() as folder:
        marks = HandMarks(folder, *files)
        publish(marks)
    _summarise(results, marks)


def share(
    results: Path,
    marker: str,
    questions: list[str],
    students: list[str],
    part: tuple[int, int],
    hide_names: bool,
) -> None:
    """Write a zip with a page of proofs, for one marker."""
    if not re.fullmatch(r"[\w-]{1,40}", marker):
        raise ValueError(f"{marker!r} cannot be part of a file's name. Use one word, such as ann.")
    with Folder(results).finished() as folder, tempfile.TemporaryDirectory(dir=results) as draft:
        marks, pages = HandMarks(folder), Pages(folder)
        if unknown := sorted(set(questions) - set(folder.settings.questions)):
            raise ValueError(f"{unknown[0]!r} is none of {', '.join(folder.settings.questions)}.")
        chosen = [q for q in pages.set.questions if q.name in questions or not questions]
        named = [one for one in marks.standings if one.student.id in students or not students]
        if unknown := sorted(set(students) - {one.student.id for one in named}):
            raise ValueError(f"No student in {results} has the id {unknown[0]!r}.")
        named.sort(key=lambda one: one.student.key)  # Not in the order of names.
        named = named[len(named) * (part[0] - 1) // part[1] : len(named) * part[0] // part[1]]
        # Unread work leaves after the split, so that the parts stay the same once it is mended.
        theirs = [one for one in named if students or one.record.file]
        if not (theirs and chosen):
            raise ValueError("That leaves no answers to mark.")
        publish(marks)  # Their page may name only stored revisions.
        page, context = Path(draft, "proofs.html"), {"marker": marker, "hide_names": hide_names}
        pages.write(page, "proofs.html", standings=theirs, questions=chosen, **context)
        shutil.make_archive(str(results / f"for-{marker}"), "zip", draft)
    _say(*marks.notices)
    if unread := ", ".join(str(one.student) for one in named if one not in theirs):
        _say(f"Left for you, since their work could not be read: {unread}.")
    archive, count = results / f"for-{marker}.zip", len(theirs) * len(chosen)
    print(f"Send {archive} to {marker}, who unzips it and opens proofs.html.")
    print(f"Answers in it: {count}. It also holds the rubrics and the model proofs.")


def choose(version: Path) -> None:
    """Make the files in DIR/students/KEY/VERSION the ones that count."""
    home, digest = version.resolve().parent, version.resolve().name
    if not (version.is_dir() and (home / "receipt.json").exists()):
        raise ValueError(f"{version} is not a version of anyone's work. The report lists those.")
    with Folder(home.parent.parent).locked() as folder:
        receipt = folder.receipts[home.name]
        if digest not in receipt.versions:
            raise ValueError(f"{digest} is not a version of the work of {receipt.student}.")
        folder.save_settings(finished=False)
        folder.save_receipt(replace(receipt, current=receipt.versions[digest], rivals=()))
    _say(f"That is now the work of {receipt.student}. Run `course grade` to mark it.")


def export(results: Path, sheet: Path, out: Path | None, **options: Any) -> None:
    from course_tools.grading.export import upload  # The other commands start sooner without it.

    out = out or results / "upload.csv"
    done = upload.export(results, sheet, out, **options)
    _say(f"{done.filled} filled in under {done.column!r}, {len(done.left_out)} left out.")
    _say(*(f"  {why}: {who}" for why, who in sorted(done.left_out)), *done.notices)
    print(f"The file to upload is {out}.")
    if (feedback := results / "feedback.zip").exists():
        print(f"After it, upload the feedback, which is in {feedback}.")


def gradescope(
    set_name: str, out: Path | None, seed_from: Path | None, time_limit: int, memory_limit: int
) -> None:
    out = out or Path(f"{set_name}-autograder.zip")
    sandbox = Sandbox("unprivileged", time_limit, memory_limit)
    write_autograder(set_name, out, sandbox, seed_from)
    problems, minutes = problem_set(set_name), math.ceil(seconds_allowed(sandbox) / 60) + 1
    print(f"Upload {out}, and keep it private: it holds the seed.")
    print(f"Autograder points: {sum(problem.points for problem in problems.problems)}")
    print(f"Give it at least {minutes} minutes, and more than {memory_limit} MB of memory.")
    for question in problems.questions:
        print(f"Mark by hand: {question.name}, {question.points} points")


def held(export: Path) -> None:
    students = sorted(held_students(export))
    _say(f"{len(students)} held.", *(f"  {line}" for line in students))


def _summarise(out: Path, marks: HandMarks) -> None:
    counts = Counter(one.status for one in marks.standings)
    print(f"{counts['graded']} graded, {counts['pending']} pending, {counts['held']} held.")
    held = [one for one in marks.standings if one.status == "held"]
    _say(*(f"  held: {one.student.name}. {one.reason}" for one in held[:_MOST_LISTED]))
    if len(held) > _MOST_LISTED:
        print(f"  The report lists {len(held) - _MOST_LISTED} more.")
    _say(*marks.notices)
    print(f"The report is {out / 'report.html'}, and the marks are in marks.csv beside it.")
    if counts["pending"]:
        print("Next: mark the proofs, from the report or in hand-marks.csv, and `course merge`.")


def _say(*lines: str) -> None:
    """Print lines that hold students' words, without any sign that a terminal would obey."""
    for line in lines:
        print("".join(letter if letter.isprintable() else " " for letter in line))
