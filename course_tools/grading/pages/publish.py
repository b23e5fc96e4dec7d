"""Writing all that follows from the records and the hand marks: the sheets and the pages."""

import shutil

from course_tools.grading.folder.hand_marks import HandMarks
from course_tools.grading.folder.totals import has_edited_marks, write_marks
from course_tools.grading.pages.formulas import typesetting_notices
from course_tools.grading.pages.rendering import Pages
from course_tools.grading.pages.report import survey


def publish(hand_marks: HandMarks) -> None:
    """Write everything afresh, and add to the notices. So any command mends an interruption."""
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
    counts = survey(standings)
    pages.write(out / "report.html", "report.html", standings=standings, **counts)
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
