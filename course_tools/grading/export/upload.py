"""`course export`: fill in the instructor's own Canvas gradebook or Moodle worksheet.

A mark that someone has typed there is kept, and exported.json tells those from ours. For each
column and id it has the `total` last exported, and the `download` of the gradebook that this was
put into, unless it replaced a typed mark there.
"""

from collections import Counter
from pathlib import Path

from course_tools.files import write_whole
from course_tools.grading.downloads.file_names import Student
from course_tools.grading.export.canvas import Canvas, advice_on_groups
from course_tools.grading.export.feedback import write_feedback
from course_tools.grading.export.gradebooks import Person, Unmatched, content
from course_tools.grading.export.moodle import Moodle
from course_tools.grading.folder.hand_marks import HandMarks
from course_tools.grading.folder.store import Folder, load, save
from course_tools.grading.folder.totals import Standing, has_edited_marks
from course_tools.grading.folder.versions import fingerprint
from course_tools.grading.pages.publish import publish
from course_tools.grading.spreadsheets import SAVE_AS, UNDECODED, number, numeral, plain, read_sheet

FORMAT = 1
_OLD_SHEET = (
    "The sheet lacks marks that were exported before. If you imported those, start from a fresh "
    "sheet: this one would undo whatever was changed since."
)


class Cells:
    """The column of marks. `left_out` holds (why, who) for each student who is not filled in."""

    def __init__(self, book: Canvas | Moodle, source: Path, overwrite: bool) -> None:
        self.book, self.overwrite, self.path = book, overwrite, book.folder.path / "exported.json"
        self.column, self.filled = book.sheet.header[book.column], 0
        self.left_out, self.notices = list[tuple[str, str]](), list[str]()
        self.download = fingerprint([source.read_bytes(), str(source.stat().st_mtime_ns)])
        self.columns = load(self.path, FORMAT)["columns"] if self.path.exists() else {}
        self.earlier = self.columns.setdefault(book.key, {})

    def fill(self, standings: list[Standing], factor: float) -> dict[Student, list[Person]]:
        """Enter each total that is surely one row's, and return whose feedback can go to whom."""
        matched: dict[Student, list[Person]] = {}
        for student in (one.student for one in standings):
            if student.origin not in ("folder", self.book.origin):
                raise ValueError(
                    f"The submissions came from {student.origin.title()}, and the sheet is from "
                    f"{self.book.origin.title()}. Their ids have nothing to do with each other."
                )
            try:
                matched[student] = self.book.people_of(student)
            except Unmatched as reason:
                self.left_out.append(("unmatched", f"{student}. {reason}"))
        claims = Counter(person for people in matched.values() for person in people)
        graded: dict[Student, list[Person]] = {}
        for one in standings:
            if one.total is None:
                if one.student in matched:
                    self.left_out.append((one.status, f"{one.student}. {one.reason}"))
                continue
            if one.student.is_anonymous:  # It has no row, but Canvas can take its feedback back.
                graded[one.student] = []
            for person in matched.get(one.student, []):
                if claims[person] == 1:
                    graded.setdefault(one.student, []).append(person)
                    self._enter(person, numeral(one.total * factor))
                else:
                    why = f"Another submission is also for {person}. Remove one of the two."
                    self.left_out.append(("unmatched", f"{one.student}. {why}"))
        if absent := [person for person in self.book.people if person not in claims]:
            self.left_out += [("no submission", f"{person}.") for person in absent]
            self.notices += advice_on_groups(matched)
        return graded

    def _enter(self, person: Person, total: str) -> None:
        present, earlier = content(person.row[self.book.column]), self.earlier.get(person.id, {})
        exported = earlier.get("total", "")
        is_exported = exported and number(present) == number(exported)
        is_typed = bool(present) and not is_exported and earlier.get("download") != self.download
        if number(present) != float(total):
            refusal = self.book.refusal(person, total)
            if is_typed and not (refusal or self.overwrite):
                since = f", not the {exported} last exported" if exported else ""
                why = f"The sheet has {present}{since}. --overwrite replaces it with {total}."
                refusal = "already marked", why
            if refusal:
                self.left_out.append((refusal[0], f"{person}. {refusal[1]}"))
                return
            if is_typed:
                self.notices.append(f"Overwritten: {person} had {present}, and now has {total}.")
            elif exported and not present and _OLD_SHEET not in self.notices:
                self.notices.append(_OLD_SHEET)
            self.notices += self.book.enter(person, total)
        self.earlier[person.id] = {"total": total, "download": None if is_typed else self.download}
        self.filled += 1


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
    inputs = source, groups or source, results / "marks.csv", results / "hand-marks.csv"
    if out.resolve() in map(Path.resolve, inputs) or out.suffix.lower() != ".csv":
        raise ValueError(f"--out must name a new .csv file, and {out} is not one.")
    with Folder(results).finished() as folder:
        if has_edited_marks(folder):
            raise ValueError(
                "Something was changed in marks.csv, which is never read. Enter any marks in "
                "hand-marks.csv, and run `course merge`."
            )
        hand_marks = HandMarks(folder)
        book = _read_gradebook(source, folder, column, groups)
        factor = _factor(book.out_of, sum(folder.settings.points.values()), scale)
        done = Cells(book, source, overwrite)
        graded = done.fill(hand_marks.standings, factor)
        publish(hand_marks)  # The feedback must agree with the totals.
        write_whole(out, book.as_upload())
        save(done.path, {"columns": done.columns}, FORMAT)
        done.notices += hand_marks.notices + write_feedback(book, graded)
    return done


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
