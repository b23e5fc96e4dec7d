"""`course export`: fill in the instructor's own Canvas gradebook or Moodle worksheet."""

from collections import Counter
from pathlib import Path

from course_tools.files import write_whole
from course_tools.grading.downloads.file_names import Student
from course_tools.grading.export.canvas import Canvas, advice_on_groups
from course_tools.grading.export.cells import Cells
from course_tools.grading.export.feedback import write_feedback
from course_tools.grading.export.gradebooks import Person, Unmatched
from course_tools.grading.export.moodle import Moodle
from course_tools.grading.folder.hand_marks import HandMarks
from course_tools.grading.folder.store import Folder
from course_tools.grading.folder.totals import Standing, has_edited_marks
from course_tools.grading.pages.publish import publish
from course_tools.grading.spreadsheets import SAVE_AS, UNDECODED, number, numeral, plain, read_sheet


def export(
    results: Path,
    source: Path,
    out: Path,
    *,
    column: str | None = None,
    scale: bool | None = None,
    groups: Path | None = None,
    overwrite: bool = False,
) -> Cells:
    """Write `source` to `out` with the totals filled in, from the hand marks as they stand now."""
    with Folder(results).finished() as folder:
        _check_ready(folder, [source, groups or source], out)
        hand_marks = HandMarks(folder)
        book = _read_gradebook(source, folder, column, groups)
        factor = _factor(book.out_of, sum(folder.settings.points.values()), scale)
        done = Cells(book, source, results, overwrite)
        graded = _fill(book, hand_marks.standings, factor, done)
        publish(hand_marks)  # The feedback must agree with the totals.
        write_whole(out, book.as_upload())
        done.remember()
        done.notices += hand_marks.notices + write_feedback(book, graded)
    return done


def _check_ready(folder: Folder, read: list[Path], out: Path) -> None:
    ours = [*read, *(folder.path / name for name in ("marks.csv", "hand-marks.csv"))]
    if out.resolve() in map(Path.resolve, ours) or out.suffix.lower() != ".csv":
        raise ValueError(f"--out must name a new .csv file, and {out} is not one.")
    if has_edited_marks(folder):
        raise ValueError(
            "Something was changed in marks.csv, which is never read. Enter any marks in "
            "hand-marks.csv, and run `course merge`."
        )


def _read_gradebook(
    source: Path, folder: Folder, column: str | None, groups: Path | None
) -> Canvas | Moodle:
    def is_header(titles: list[str]) -> bool:
        named = column is not None and plain(column) in titles and len(set(titles) - {""}) > 2
        return named or "id" in titles or "identifier" in titles

    expected = (
        "Canvas's ID or Moodle's Identifier. If Moodle is in another language, name the column of "
        "grades with --column"
    )
    sheet = read_sheet(source, is_header, expected)
    if any(UNDECODED in cell for row in [sheet.header, *sheet.rows] for cell in row):
        raise ValueError(f"{source} is not in UTF-8. Download it again. Or: {SAVE_AS}")
    if sheet.columns("sis login id", "student", "lastname"):
        return Canvas(sheet, folder, column or folder.settings.set, groups)
    if groups:
        raise ValueError("--groups is for Canvas. Moodle's worksheet names the groups itself.")
    return Moodle(sheet, folder, column or "grade", downloaded=source.stat().st_mtime)


def _factor(maximum: str, points: float, scale: bool | None) -> float:
    out_of = number(maximum)
    if out_of == points or scale is False or not (maximum.strip() or scale):
        return 1
    if not out_of:
        raise ValueError(
            f"The sheet gives the column's maximum as {maximum!r}. Correct it, or add --no-scale "
            "to enter the totals as they are."
        )
    if scale:
        return out_of / points
    raise ValueError(
        f"The set is out of {numeral(points)}, and the sheet's column is out of {numeral(out_of)}. "
        "Add --scale to convert the totals, or --no-scale to enter them as they are."
    )


def _fill(
    book: Canvas | Moodle, standings: list[Standing], factor: float, done: Cells
) -> dict[Student, list[Person]]:
    """Enter each total that is surely one row's, and return whose feedback can go to whom."""
    matched: dict[Student, list[Person]] = {}
    for student in (one.student for one in standings):
        if student.origin not in ("folder", book.origin):
            raise ValueError(
                f"The submissions came from {student.origin.title()}, and the sheet is from "
                f"{book.origin.title()}. Their ids have nothing to do with each other."
            )
        try:
            matched[student] = book.people_of(student)
        except Unmatched as reason:
            done.left_out.append(("unmatched", f"{student}. {reason}"))
    claims = Counter(person for people in matched.values() for person in people)
    graded: dict[Student, list[Person]] = {}
    for one in standings:
        if one.total is None:
            if one.student in matched:
                done.left_out.append((one.status, f"{one.student}. {one.reason}"))
            continue
        if one.student.is_anonymous:  # It has no row, but Canvas can take its feedback back.
            graded[one.student] = []
        for person in matched.get(one.student, []):
            if claims[person] == 1:
                graded.setdefault(one.student, []).append(person)
                done.fill(person, numeral(one.total * factor))
            else:
                why = f"Another submission is also for {person}. Remove one of the two."
                done.left_out.append(("unmatched", f"{one.student}. {why}"))
    if absent := [person for person in book.people if person not in claims]:
        done.left_out += [("no submission", f"{person}.") for person in absent]
        done.notices += advice_on_groups(matched)
    return graded
