"""Writing all that follows from the records and the hand marks: the sheets and the pages."""

import re
import shutil
from collections import Counter, defaultdict
from typing import Any

from course_tools.grading.folder.hand_marks import HandMarks
from course_tools.grading.folder.totals import Standing, has_edited_marks, write_marks
from course_tools.grading.folder.versions import contents_of
from course_tools.grading.likeness import proof_likeness
from course_tools.grading.pages.formulas import typesetting_notices
from course_tools.grading.pages.rendering import Pages
from lecture_code.problems.mistakes import HINTS


def publish(hand_marks: HandMarks) -> None:
    """Write every sheet and page afresh, and add to `hand_marks.notices`.

    Every command ends with this, so the next one mends whatever an interrupted one left.
    """
    folder, standings, out = hand_marks.folder, hand_marks.standings, hand_marks.folder.path
    pages, notices = Pages(folder), hand_marks.notices
    notices += typesetting_notices()
    hand_marks.save()
    if has_edited_marks(folder):
        kept = folder.keep_copy(out / "marks.csv", "marks")
        notices.append(f"marks.csv had been edited, and is kept as {kept}. Use hand-marks.csv.")
    write_marks(folder, standings)

    for page in out.glob(f"feedback/*-s{'[0-9a-f]' * 12}.html"):
        page.unlink()
    for one in standings:
        pages.write(out / "feedback" / one.student.page, "feedback.html", standing=one)
    for name in ("files", "pictures"):  # The second is from before format 3.
        shutil.rmtree(out / "proofs" / name, ignore_errors=True)
    for question in pages.set.questions:
        page = out / f"proofs/{question.name}.html"
        pages.write(page, "proofs.html", standings=standings, questions=[question])
    counts = _survey(standings)
    pages.write(out / "report.html", "report.html", standings=standings, advice=HINTS, **counts)
    folder.save_settings(finished=True)

    if pages.set.questions and not pages.rubrics:
        notices.append("The proof pages have no rubrics. Name their folder with --solutions.")
    for name, rubric in pages.rubrics.items():
        ticked = filter(None, (one.by_hand[name].award.criteria for one in standings))
        if not all(map(rubric.met, ticked)):
            notices.append(
                f"The rubric of {name} has changed. Earlier marks stand, without their ticks."
            )
    if counts["alike"]:
        notices.append("Some students' work is the same. The report says whose.")


def _survey(standings: list[Standing]) -> dict[str, Any]:
    """For the report: problems `untried`, `mistakes`, `automatic` totals, and work `alike`."""
    untried, mistakes, automatic = Counter[str](), Counter[tuple[str, str]](), []
    groups = defaultdict(list)  # By a question, or "" for the code, and the work's fingerprint.
    for one in standings:
        record = one.record
        groups["", record.code].append(one)
        for name, proof in record.proofs.items():
            # "See the attached PDF" is a copy only if the PDF is.
            files = [] if re.search(r"[$\\]|;base64,", proof) else one.folder.paths(one.student.key)
            attached = contents_of(path.read_bytes() for path in record.attachments(files, name))
            groups[name, proof and proof_likeness(proof, one.student) + attached].append(one)
        for name, marked in record.problems.items():
            if name in record.doubts or not marked.mistakes:
                continue
            if name in record.tried:
                mistakes[name, marked.mistakes[0]] += 1
            else:
                untried[name] += 1
        marks = [one.marks[name] for name in one.marks if name not in one.folder.settings.questions]
        if None not in marks:
            automatic.append(sum(filter(None, marks)))
    alike = [(item, group) for (item, likeness), group in groups.items() if likeness and group[1:]]
    return {"untried": untried, "mistakes": mistakes, "automatic": automatic, "alike": alike}
