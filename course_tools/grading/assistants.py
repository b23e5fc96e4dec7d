"""`course share` and `course merge`: sending proofs out to be marked, and taking the marks back."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from course_tools.grading.folder.hand_marks import HandMarks
from course_tools.grading.folder.store import Folder
from course_tools.grading.pages.publish import Summary, publish
from course_tools.grading.pages.rendering import Pages


def merge(results: Path, copies: Sequence[Path]) -> Summary:
    """Merge these files with hand-marks.csv, and write the totals and the pages again."""
    with Folder(results).finished() as folder:
        return publish(HandMarks(folder, *copies))


def share(
    results: Path,
    marker: str,
    *,
    questions: Sequence[str] = (),
    students: Sequence[str] = (),
    part: tuple[int, int] = (1, 1),
    hide_names: bool = False,
) -> tuple[Path, int, list[str]]:
    """Write the zip for one marker. Returns it, the number of answers in it, and notices."""
    if not re.fullmatch(r"[\w-]{1,40}", marker):
        raise ValueError(f"{marker!r} cannot be part of a file's name. Use one word, such as ann.")
    with Folder(results).finished() as folder, tempfile.TemporaryDirectory(dir=results) as draft:
        pages, by_id = Pages(folder), {one.student.id: key for key, one in folder.receipts.items()}
        if unknown := sorted(set(questions) - set(folder.settings.questions)):
            raise ValueError(f"{unknown[0]!r} is none of {', '.join(folder.settings.questions)}.")
        if unknown := sorted(set(students) - set(by_id)):
            raise ValueError(f"No student in {results} has the id {unknown[0]!r}.")
        keys = sorted({by_id[one] for one in students or by_id})  # Not in the order of names.
        keys = keys[len(keys) * (part[0] - 1) // part[1] : len(keys) * part[0] // part[1]]
        # These leave after the split, so that the parts stay the same once their work is mended.
        unread = [key for key in keys if not (students or folder.record(key).file)]
        chosen = [q for q in pages.set.questions if q.name in questions or not questions]
        if keys == unread or not chosen:
            raise ValueError("That leaves no answers to mark.")
        standings, notices = publish(HandMarks(folder))  # The page may name only stored revisions.
        by_key = {one.student.key: one for one in standings}
        theirs = [by_key[key] for key in keys if key not in unread]
        if names := ", ".join(str(by_key[key].student) for key in unread):
            notices.append(f"Left for you, since their work could not be read: {names}.")
        page, context = Path(draft, "proofs.html"), {"marker": marker, "hide_names": hide_names}
        pages.write(page, "proofs.html", standings=theirs, questions=chosen, **context)
        archive = shutil.make_archive(str(results / f"for-{marker}"), "zip", draft)
    return results / Path(archive).name, len(theirs) * len(chosen), notices
