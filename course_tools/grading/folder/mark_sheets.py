"""A sheet of hand marks: hand-marks.csv, a copy of it, or a file from a page of proofs."""

import re
from dataclasses import dataclass
from pathlib import Path

from course_tools.grading import spreadsheets
from course_tools.grading.folder.revisions import Award, Entry, History, Source
from course_tools.grading.folder.store import Folder
from course_tools.grading.spreadsheets import as_text, canonical, from_text, number, plain

FORMAT = 2
"""Format 2 added `as_written`, and its `work` always names a version of the student's files."""
COLUMNS = (
    *("student", "student_id", "question", "out_of", "mark", "comment"),
    *("recheck", "key", "work", "format", "as_written"),
)
CONFIRM = "Delete this note to confirm the mark."

_OUR_NOTE = re.compile(rf"((The work changed|This mark was out|The automatic mark).*)?{CONFIRM}")

Place = tuple[str, str]
"""A student's key, and a question."""


@dataclass(frozen=True)
class Row:
    """Our `cells` are by title, and those in the instructor's own columns by position."""

    where: str
    cells: dict[str | int, str]

    def __getitem__(self, title: str) -> str:
        return re.sub(r"\r+\n?", "\n", self.cells.get(title, "")).strip()

    @property
    def place(self) -> Place:
        return plain(self["key"]), plain(self["question"])

    @property
    def source(self) -> Source:
        if not (found := re.fullmatch(r"(v\w+)(?: (\w+) (\d+))?|", plain(self["as_written"]))):
            raise ValueError(f"{self.where}: as_written was changed. Undo that.")
        revision, page, time = found.groups("")
        return Source(revision, page, int(time or 0), plain(self["recheck"]) == "settled")

    def fault(self, folder: Folder, was_marked: bool) -> str:
        """Why the row cannot be taken, if so. An answer that `was_marked` may be of a past set."""
        (key, question), points, receipts = self.place, folder.settings.points, folder.receipts
        mark, out_of, most = number(self["mark"]), number(self["out_of"]), points.get(question, 0)
        if spreadsheets.UNDECODED in self["comment"]:
            return f"the comment is not in UTF-8. {spreadsheets.SAVE_AS}"
        if (number(self["format"]) or 0) > FORMAT:
            return f"its format is {self['format']}, from a later release. Upgrade to read it."
        if not re.fullmatch(r"s\w{12}", key):
            return (
                f"the key is {key!r}. Copy it from another row of that student, and check that no "
                "cell has slipped into the next column and no quotation mark is left open."
            )
        if self["mark"] and self["out_of"] and out_of is None:
            return "out_of was changed. Undo that."
        if self["mark"] and (mark is None or not 0 <= mark <= max(most, out_of or 0)):
            return f"the mark {self['mark']!r} is not a number from 0 to {out_of or most:g}."
        if self["mark"] and question not in points and not was_marked:
            return f"{question!r} is none of {', '.join(points)}."
        receipt = receipts.get(key)
        if self.source.page and not (receipt and plain(self["work"]) in receipt.versions):
            return "it marks work that this folder does not hold."
        for part, cell in enumerate([self["student"], self["student_id"]]):
            own = [one[part] for one in receipt.labels] if receipt else [cell]
            if not cell or canonical(cell) in map(canonical, own):
                continue
            everyones = (one[part] for other in receipts.values() for one in other.labels)
            if cell in everyones or not any(spreadsheets.may_be_resaved(cell, one) for one in own):
                return (
                    f"it names {cell!r}, and its key is that of {own[0]!r}. Some columns may have "
                    "been sorted without the others, which gives marks to the wrong students. Undo "
                    "that. Or delete the sheet, and lose only what was typed since the last run."
                )
        return ""

    def entry(self, folder: Folder, history: History) -> Entry:
        """What the row says now. A column that is gone says what it did when it was written."""
        (key, question), base = self.place, history.base(self.source)[0]
        award, is_noted = Award(), CONFIRM in self["recheck"]
        if (mark := number(self["mark"])) is not None:
            ticks = base.award.criteria if round(mark, 2) == base.award.mark else ""
            ticks = plain(self["criteria_met"]) if self.source.page else ticks
            out_of = number(self["out_of"]) or folder.settings.points.get(question, 0)
            current = folder.receipts[key].digest if key in folder.receipts else ""
            work = plain(self["work"]) or current
            work = folder.old_works.get(key, {}).get(work, work)
            award = Award(round(mark, 2), "" if is_noted else work, out_of, ticks)
        if award.mark == base.award.mark and (is_noted or "recheck" not in self.cells):
            award = base.award
        comment = self["comment"] if "comment" in self.cells else base.comment
        note = _OUR_NOTE.sub("", self["recheck"]) if "recheck" in self.cells else base.note
        return Entry(award, comment, "" if self.source.settles else note.strip())


class MarkSheet:
    """`rows` are each for one student and question. `notes` are the instructor's own rows."""

    def __init__(self, path: Path | None) -> None:
        sheet, needed = spreadsheets.Sheet([], []), ("key", "question", "mark")
        if path:
            expected = f"the columns {', '.join(needed)}"
            sheet = spreadsheets.read_sheet(path, set(needed).issubset, expected)
        titles = [plain(cell).replace(" ", "_") for cell in sheet.header]
        if twice := next((title for title in COLUMNS if titles.count(title) > 1), None):
            raise ValueError(f"{path} has two columns called {twice}. Rename one.")
        columns = [t if t in (*COLUMNS, "criteria_met") else i for i, t in enumerate(titles)]
        self.header = dict(zip(columns, sheet.header, strict=True)) | {t: t for t in COLUMNS}
        self.delimiter, self.rows, self.notes = sheet.delimiter, list[Row](), list[Row]()
        for line, cells in zip(sheet.lines, sheet.rows, strict=True):
            row = Row(f"{path}, row {line}", dict(zip(columns, map(from_text, cells), strict=True)))
            if row.place != ("key", "question"):  # The header of a sheet that was pasted in.
                is_entry = any(row.place) or (row["mark"] and row["work"])
                (self.rows if is_entry else self.notes).append(row)

    def rewritten(self, ours: dict[Place, list[str]]) -> bytes:
        """The sheet with these rows first. All else that was typed in it stays."""
        rows: dict[Place, dict[str | int, str]] = {
            place: dict(zip(COLUMNS, cells, strict=True)) for place, cells in ours.items()
        }
        for row in self.rows:
            own = {i: cell for i, cell in row.cells.items() if isinstance(i, int) and cell.strip()}
            if own or row["mark"] or row["comment"]:
                kept = rows.setdefault(row.place, row.cells)
                for i, cell in own.items():  # A row that was pasted in joins the first.
                    kept[i] = "; ".join(dict.fromkeys([kept.get(i) or cell, cell]))
        table = [self.header, *rows.values(), *(row.cells for row in self.notes)]
        lines = ([as_text(row.get(column, "")) for column in self.header] for row in table)
        return spreadsheets.as_csv(lines, self.delimiter)
