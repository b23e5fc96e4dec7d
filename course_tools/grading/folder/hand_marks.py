"""hand-marks.csv: the instructor's marks for proofs, and overrides of automatic marks.

Rows are matched on `key` and `question`, and the name and id beside them must be that student's.
Nothing that the instructor typed is ever removed, be it a row or a column of their own. Rows with
nothing typed in them are most of a large sheet, and are not kept in memory.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from course_tools.files import write_whole
from course_tools.grading.downloads.file_names import Student
from course_tools.grading.folder.lost_marks import check_nothing_is_lost, open_hand_marks
from course_tools.grading.folder.store import Folder, Settings
from course_tools.grading.spreadsheets import (
    SAVE_AS,
    UNDECODED,
    as_csv,
    as_text,
    canonical,
    from_text,
    may_be_resaved,
    number,
    numeral,
    plain,
)

FORMAT = 1
COLUMNS = (
    *("student", "student_id", "question", "out_of", "mark", "comment"),
    *("recheck", "key", "work", "format"),
)
_TYPED = ("mark", "comment", "recheck")


@dataclass(frozen=True)
class HandMark:
    """`mark` is None where none was given. A `stale` mark was for other work or points."""

    mark: float | None
    comment: str
    stale: bool


class HandMarks:
    """The sheet as it stands. A cell that cannot be understood raises, and nothing is changed."""

    def __init__(self, folder: Folder, settings: Settings, drop_marks: bool = False) -> None:
        self.folder, self.settings = folder, settings
        self.path = folder.path / "hand-marks.csv"
        self.labels = {receipt.student.key: receipt.labels for receipt in folder.receipts()}
        self.rows: dict[str, dict[str, list[str]]] = {name: {} for name in settings.points}
        self.works: dict[Student, dict[str, str]] = {}  # What `get` was asked, which `save` lists.
        self.untouched = 0  # The sum of the hashes of the rows that are not kept.
        self.changed = False
        self._read()
        names = {key: labels[0][0] for key, labels in self.labels.items()}
        self.is_edited = drop_marks or check_nothing_is_lost(folder, self.path, names)

    def _read(self) -> None:
        self.sheet, rows = open_hand_marks(self.path)
        header, titles = self.sheet.header, [plain(cell) for cell in self.sheet.header]
        if twice := next((title for title in COLUMNS if titles.count(title) > 1), None):
            raise ValueError(f"{self.path} has two columns called {twice}. Rename one.")
        missing = [title for title in COLUMNS if title not in titles]
        header += missing
        self.at = {title: (titles + missing).index(title) for title in COLUMNS}
        ours = {index for title, index in self.at.items() if title not in _TYPED}
        for line, row in rows:
            row += [""] * (len(titles) - len(row))
            row[len(titles) : len(titles)] = [""] * len(missing)
            try:
                if self._is_entry(row):
                    if not any(cell.strip() for i, cell in enumerate(row) if i not in ours):
                        given = self._cell(row, "work"), self._out_of(row)
                        self.untouched += hash((*self._place(row), *given))
                        continue
                    self._index(row)
            except ValueError as error:
                raise ValueError(f"{self.path}, row {line}: {error}") from None
            self.sheet.rows.append(row)
        self.sheet.square_up()

    def _cell(self, row: list[str], title: str) -> str:
        return row[self.at[title]].strip()

    def _place(self, row: list[str]) -> tuple[str, str]:
        return plain(self._cell(row, "key")), plain(self._cell(row, "question"))

    def _out_of(self, row: list[str]) -> float:
        """The points that the marker saw. The set may have other points by now."""
        return number(self._cell(row, "out_of")) or self.settings.points[self._place(row)[1]]

    def _is_entry(self, row: list[str]) -> bool:
        """Whether the row is for one student and one question of the set."""
        key, question = self._place(row)
        mark, version = self._cell(row, "mark"), self._cell(row, "format")
        if (key, question) == ("key", "question"):  # Two markers' sheets, one pasted under another.
            return False
        if UNDECODED in self._cell(row, "comment"):
            raise ValueError(f"the comment is not in UTF-8. {SAVE_AS}")
        if not (key or question or (mark and self._cell(row, "work"))):
            return False  # A note or a sum of the instructor's own.
        if (number(version) or 0) > FORMAT:
            raise ValueError(f"its format is {version}, from a later release. Upgrade to read it.")
        if not (key[:1] == "s" and len(key) == 13):
            raise ValueError(
                f"the key is {key!r}. Copy it from another row of that student, and check that no "
                "cell has slipped into the next column and no quotation mark is left open."
            )
        if mark and question not in self.rows:
            raise ValueError(
                f"{question!r} is none of {', '.join(self.rows)}. If you took it out of the set, "
                "delete its rows, and run `course grade` with --drop-marks."
            )
        if key in self.labels:
            self._check_owner(key, self._cell(row, "student"), self._cell(row, "student_id"))
        return question in self.rows

    def _check_owner(self, key: str, *label: str) -> None:
        for part, cell in enumerate(label):
            own = [one[part] for one in self.labels[key]]
            if not cell or cell in own or canonical(cell) in map(canonical, own):
                continue
            everyones = (one[part] for labels in self.labels.values() for one in labels)
            if cell in everyones or not any(may_be_resaved(cell, one) for one in own):
                raise ValueError(
                    f"it names {cell!r}, and its key is that of {own[0]!r}. Some columns may have "
                    "been sorted without the others, which gives marks to the wrong students. Undo "
                    f"that, or put back the latest copy from {self.folder.path / 'history'}."
                )

    def _index(self, row: list[str]) -> None:
        (key, question), mark = self._place(row), self._cell(row, "mark")
        points, value = max(self.settings.points[question], self._out_of(row)), number(mark)
        if mark and (value is None or not 0 <= value <= points):
            raise ValueError(f"the mark {mark!r} is not a number from 0 to {numeral(points)}.")
        other = self.rows[question].setdefault(key, row)
        if mark and number(self._cell(other, "mark")) not in (None, value):
            raise ValueError(f"an earlier row gives this student another mark for {question}.")
        if mark and not self._cell(other, "mark"):
            self.rows[question][key] = row
        # Of two rows for one answer, either may have the comment.
        kept, comment = self.rows[question][key], self.at["comment"]
        if not kept[comment].strip():
            kept[comment] = self._cell(other, "comment") or row[comment]

    def get(self, student: Student, question: str, work: str, automatic: float | None) -> HandMark:
        """The entry for a piece of work, given its fingerprint and any automatic mark."""
        self.works.setdefault(student, {})[question] = work
        if (row := self.rows[question].get(student.key)) is None:
            return HandMark(None, "", False)
        mark, marked_work = number(self._cell(row, "mark")), plain(self._cell(row, "work"))
        points, out_of, changes = self.settings.points[question], self._out_of(row), []
        if marked_work not in ("", work):
            changes.append("The work changed after this mark.")
        if out_of != points:
            changes.append(f"This mark was out of {numeral(out_of)}, and is now out of {points}.")
        if mark is not None and changes:
            if automatic is not None:
                changes.append(f"The automatic mark is now {numeral(automatic)}.")
            row[self.at["recheck"]] = " ".join([*changes, "Delete this note to confirm the mark."])
        self.changed |= bool(changes) or not marked_work or self._cell(row, "format") != str(FORMAT)
        self._label(row, student, question, work)
        stale = mark is not None and bool(self._cell(row, "recheck"))
        return HandMark(mark, from_text(self._cell(row, "comment")), stale)

    def _label(self, row: list[str], student: Student, question: str, work: str) -> list[str]:
        ours = {"question": question, "key": student.key, "work": work, "format": str(FORMAT)}
        ours |= {"student": as_text(student.name), "student_id": as_text(student.id)}
        for title, cell in (ours | {"out_of": numeral(self.settings.points[question])}).items():
            row[self.at[title]] = cell
        return row

    def notices(self) -> Iterator[str]:
        """Of marks that count for nobody. Excel's default is to save them as .xlsx."""
        for other in sorted(set(self.folder.path.glob(f"{self.path.stem}*")) - {self.path}):
            yield f"{other.name} is not read. Marks belong in {self.path.name}."
        rows = (r for one in self.rows.values() for key, r in one.items() if key not in self.labels)
        if names := sorted({self._cell(row, "student") for row in rows if self._cell(row, "mark")}):
            yield f"Hand marks kept for students with no submission: {', '.join(names)}."

    def save(self) -> None:
        """Write the sheet if it lacks a row for any work that `get` was asked about."""
        is_new = not self.path.exists()
        if not is_new:  # Even if unchanged: a marker may yet save an older sheet over it.
            self.folder.keep_copy(self.path)
        untouched = sum(
            hash((student.key, question, work, self.settings.points[question]))
            for student, works in self.works.items()
            for question, work in works.items()
            if student.key not in self.rows[question]
        )
        if self.changed or untouched != self.untouched:
            rows = ([as_text(from_text(cell)) for cell in row] for row in self._ordered())
            write_whole(self.path, as_csv(chain([self.sheet.header], rows), self.sheet.delimiter))
        if is_new and self.folder.copies(self.path):  # Or the dropped marks would be missed again.
            self.folder.keep_copy(self.path)

    def _ordered(self) -> Iterator[list[str]]:
        """Proofs first, with the students in the order of the pages; then every other row."""
        for question in dict.fromkeys([*self.settings.questions, *self.settings.points]):
            for student, works in self.works.items():
                row = self.rows[question].get(student.key) or [""] * len(self.sheet.header)
                yield self._label(row, student, question, works[question])
        placed = {student.key for student in self.works}
        for row in self.sheet.rows:
            key, question = self._place(row)
            if key not in placed or self.rows.get(question, {}).get(key) is not row:
                yield row
