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
        hand_marks, pages = HandMarks(folder), Pages(folder)
        if unknown := sorted(set(questions) - set(folder.settings.questions)):
            raise ValueError(f"{unknown[0]!r} is none of {', '.join(folder.settings.questions)}.")
        chosen = [q for q in pages.set.questions if q.name in questions or not questions]
        named = [one for one in hand_marks.standings if one.student.id in students or not students]
        if unknown := sorted(set(students) - {one.student.id for one in named}):
            raise ValueError(f"No student in {results} has the id {unknown[0]!r}.")
        named.sort(key=lambda one: one.student.key)  # Not in the order of names.
        named = named[len(named) * (part[0] - 1) // part[1] : len(named) * part[0] // part[1]]
        # Unread work leaves after the split, so that the parts stay the same once it is mended.
        theirs = [one for one in named if students or one.record.file]
        if not (theirs and chosen):
            raise ValueError("That leaves no answers to mark.")
        notices = publish(hand_marks).notices  # The page may name only stored revisions.
        if unread := ", ".join(str(one.student) for one in named if one not in theirs):
            notices.append(f"Left for you, since their work could not be read: {unread}.")
        page, context = Path(draft, "proofs.html"), {"marker": marker, "hide_names": hide_names}
        pages.write(page, "proofs.html", standings=theirs, questions=chosen, **context)
        archive = shutil.make_archive(str(results / f"for-{marker}"), "zip", draft)
    return results / Path(archive).name, len(theirs) * len(chosen), notices
