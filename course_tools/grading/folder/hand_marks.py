"""The hand marks: for proofs, and overrides of automatic marks.

The folder keeps each one's history. hand-marks.csv is a view of it for markers to edit, and is
merged as any other copy is.
"""

from collections import defaultdict
from functools import cached_property
from itertools import product
from pathlib import Path
from unicodedata import normalize

from course_tools.files import write_whole
from course_tools.grading.folder.mark_sheets import FORMAT, MarkSheet, Place, Row
from course_tools.grading.folder.revisions import UNNAMED, Award, Entry, History, Source
from course_tools.grading.folder.store import Folder, load, save
from course_tools.grading.folder.totals import Standing
from course_tools.grading.spreadsheets import numeral


class HandMarks:
    """The marks with the sheet and any other `copies` merged in. Nothing is written until `save`.

    With `drop_marks` the marks become those of the sheet as it stands.
    """

    def __init__(self, folder: Folder, *copies: Path, drop_marks: bool = False) -> None:
        self.folder, self.copies = folder, copies
        self.path, self.stored = folder.path / "hand-marks.csv", folder.students / "hand-marks.json"
        self.histories: dict[Place, History] = defaultdict(History)
        self.conflicts, self.notices = list[str](), list[str]()

        if self.stored.exists():
            for key, question, revisions in load(self.stored)["marks"]:
                self.histories[key, question] = History.from_json(revisions)
        else:  # Before format 3, the folder kept only each sheet that it had read.
            for copy in folder.copies(self.path.stem).values():
                self._take_whole(MarkSheet(copy).rows, UNNAMED)
        before = self._marks()
        self.sheet = MarkSheet(self.path if self.path.exists() else None)
        if drop_marks:
            self._take_whole(self._checked(self.sheet), Source("whole"))
        else:
            self._merge(self.path, self._checked(self.sheet))
        for copy in copies:
            self._merge(copy, self._checked(MarkSheet(copy)))
        if self.conflicts:
            raise ValueError(
                "\n  ".join(["Nothing was changed. Copies of the marks disagree:", *self.conflicts])
                + f"\nFor each, put the mark and comment that should count in {self.path}, type "
                "settled under recheck on that row, and run this command again."
            )
        self._report(before, self._marks())

    @cached_property
    def standings(self) -> list[Standing]:
        """Where every student stands, in order of name."""
        receipts = self.folder.receipts.values()
        found = (Standing(self.folder, receipt, self.histories) for receipt in receipts)
        return sorted(found, key=lambda one: normalize("NFKD", str(one.student)).casefold())

    def save(self) -> None:
        """Store the histories. Then write the sheet, with the proofs' rows first."""
        settings, rows = self.folder.settings, {}
        questions = dict.fromkeys([*settings.questions, *settings.points])
        for question, one in product(questions, self.standings):
            student, hand, history = one.student, one.by_hand[question], one.histories[question]
            rows[student.key, question] = [
                *(student.name, student.id, question, numeral(settings.points[question])),
                *(numeral(hand.award.mark), hand.comment, hand.note),
                *(student.key, one.receipt.digest, str(FORMAT), history.latest.name),
            ]
        content = self.sheet.rewritten(rows)
        is_as_written = self.path.exists() and self.path.read_bytes() == content
        if self.path.exists() and not is_as_written:
            try:
                self.path.open("ab").close()
            except PermissionError:  # On Windows, a spreadsheet locks the file that it has open.
                raise ValueError(f"Close {self.path}, and run this command again.") from None
            self.folder.keep_copy(self.path, self.path.stem)
        for copy in self.copies:
            self.folder.keep_copy(copy, "merged")
        used = [(*at, one.revisions) for at, one in self.histories.items() if one.revisions[1:]]
        save(self.stored, {"marks": used})
        if not is_as_written:
            write_whole(self.path, content)

    def _checked(self, sheet: MarkSheet) -> list[Row]:
        for row in sheet.rows:
            if fault := row.fault(self.folder, was_marked=row.place in self.histories):
                raise ValueError(f"{row.where}: {fault}")
        return sheet.rows

    def _take_whole(self, rows: list[Row], source: Source) -> None:
        given = defaultdict[Place, list[Entry]](list)
        for row in rows:
            given[row.place].append(row.entry(self.folder, self.histories[row.place]))
        for place, history in self.histories.items():
            if (entry := _together(given[place])) != history.latest.entry:
                for one in given[place] or [entry]:
                    history.add(entry, one, source)

    def _merge(self, path: Path, rows: list[Row]) -> None:
        given = defaultdict[Place, list[Entry]](list)
        for row in sorted(rows, key=lambda row: not row.source.settles):
            entry = row.entry(self.folder, history := self.histories[row.place])
            if entry != Entry() or path == self.path:  # Another marker's blanks are to be expected.
                given[row.place].append(entry)
            try:
                history.merge(entry, row.source)
            except ValueError as conflict:
                self.conflicts.append(f"{self._name(row.place)}: {conflict} in {row.where}")
        now = {place: self.histories[place].latest.entry for place in given}
        behind = (at for at in now if repr(now[at][:2]) != repr(_together(given[at])[:2]))
        kept = {place: str(now[place].award) for place in behind}
        self._tell(f"{path.name} was out of date. These are kept", kept)

    def _marks(self) -> dict[Place, str]:
        awards = {place: one.latest.entry.award for place, one in self.histories.items()}
        return {place: str(award) for place, award in awards.items() if award.mark is not None}

    def _report(self, before: dict[Place, str], now: dict[Place, str]) -> None:
        others = set(self.folder.path.glob(f"{self.path.stem}*")) - {self.path}
        for other in sorted(one for one in others if not any(map(one.samefile, self.copies))):
            self.notices.append(f"{other.name} is not read. Give it to `course merge`, as CSV.")
        if self.copies:
            self.notices.append(f"New hand marks: {len(now.keys() - before.keys())}.")
        changed = (place for place in before if before[place] != now.get(place))
        self._tell("Marks changed", {p: f"{before[p]} to {now.get(p, 'no mark')}" for p in changed})
        absent = (row for row in self.sheet.rows if row.place[0] not in self.folder.receipts)
        if names := ", ".join(sorted({row["student"] for row in absent if row["mark"]})):
            self.notices.append(f"Hand marks kept for students with no submission: {names}.")

    def _tell(self, what: str, marks: dict[Place, str]) -> None:
        if listed := [f"{self._name(place)} ({marks[place]})" for place in marks]:
            more = f", and {len(listed) - 10} more" * (len(listed) > 10)
            self.notices.append(f"{what}: {', '.join(listed[:10])}{more}.")

    def _name(self, place: Place) -> str:
        receipt = self.folder.receipts.get(place[0])
        return f"{place[1]} for {receipt.student.name if receipt else place[0]}"


def _together(entries: list[Entry]) -> Entry:
    """Where a sheet has several rows for one answer, any of them may have each part."""
    award = next((one.award for one in entries if one.award != Award()), Award())
    comment = next((one.comment for one in entries if one.comment), "")
    return Entry(award, comment, next((one.note for one in entries if one.note), ""))
