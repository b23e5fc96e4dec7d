"""Where each student stands, from their record and the hand marks; and marks.csv."""

from functools import lru_cache, partial
from pathlib import Path

from course_tools.files import write_whole
from course_tools.grading.folder.mark_sheets import CONFIRM, Place
from course_tools.grading.folder.revisions import Entry, History, Source
from course_tools.grading.folder.store import Folder
from course_tools.grading.folder.versions import Receipt, contents_of, fingerprint
from course_tools.grading.reading.proofs import with_macros
from course_tools.grading.reading.work import find_work
from course_tools.grading.records import Record
from course_tools.grading.spreadsheets import as_csv, as_text, numeral
from lecture_code.problems import problem_set

_TWO_VERSIONS = "There are different versions of the work, and nothing shows which came last."
_MARKS_AND_COPY = "marks.csv", "students/marks-as-written.csv"


class Standing:
    """One student's `marks`, in the set's order, with None for each that does not count yet.

    The `status` is graded, pending or held. Only the first has a `total`, and the rest a `reason`.
    """

    def __init__(self, folder: Folder, receipt: Receipt, histories: dict[Place, History]) -> None:
        self.folder, self.receipt, self.student = folder, receipt, receipt.student
        self.histories = {one: histories[self.student.key, one] for one in folder.settings.points}
        record, self.by_hand, self.marks = self.record, {}, dict[str, float | None]()
        for name, history in self.histories.items():
            automatic = record.problems[name].marks if name in record.problems else None
            hand = self.by_hand[name] = self._hand_mark(name, history, automatic)
            if hand.award.mark is None:
                self.marks[name] = None if name in record.doubts else automatic
            else:
                self.marks[name] = None if hand.is_stale else hand.award.mark
        self.status, self.reason = self._status(record)
        total = round(sum(filter(None, self.marks.values())), 2)
        self.total = total if self.status == "graded" else None

    @property
    def record(self) -> Record:
        """It is read each time, since a whole class's pictures would not fit in memory."""
        return self.folder.record(self.student.key)

    def _status(self, record: Record) -> tuple[str, str]:
        if self.receipt.rivals:
            return "held", _TWO_VERSIONS
        if not (waiting := [name for name, mark in self.marks.items() if mark is None]):
            return "graded", ""
        doubts = [record.doubts[name] for name in waiting if name in record.doubts]
        if reason := " ".join([record.held, *doubts]).strip():
            return "held", reason
        stale = ", ".join(name for name in waiting if self.by_hand[name].is_stale)
        unmarked = ", ".join(name for name in waiting if not self.by_hand[name].is_stale)
        lists = {"Not yet marked": unmarked, "Changed since it was marked": stale}
        return "pending", " ".join(f"{label}: {names}." for label, names in lists.items() if names)

    def _hand_mark(self, question: str, history: History, automatic: float | None) -> Entry:
        """The latest entry, with a note if its points, or what its marker saw, have changed."""
        entry, changes, digest = history.latest.entry, [], self.receipt.digest
        if (award := entry.award).mark is not None:
            shown = partial(self._shown, question)
            if not any(one == digest or shown(one) == shown(digest) for one in history.works()):
                changes.append("The work changed after this mark." if award.work else "")
            elif award.work != digest:  # The marker would see the same, so the mark moves on.
                entry = entry._replace(award=award._replace(work=digest))
                history.add(entry, entry, Source("carried"))
            if award.out_of != (now := self.folder.settings.points[question]):
                changes.append(f"This mark was out of {award.out_of:g}, and is now out of {now}.")
        if changes and automatic is not None:
            changes.append(f"The automatic mark is now {numeral(automatic)}.")
        note = " ".join(filter(None, [*changes, CONFIRM * bool(changes), entry.note]))
        return entry._replace(note=note)

    def _shown(self, question: str, digest: str) -> str:
        """A fingerprint of a version's proof, its other text and pictures, and its attachments."""
        if not (paths := self.folder.paths(self.student.key, digest)):
            return digest
        record, texts = _writing(self.folder.settings.set, tuple(paths)), []
        if proof := record.proofs.get(question):
            texts = [" ".join(text.split()) for text in (proof, *record.text, *with_macros(record))]
        files = contents_of(path.read_bytes() for path in record.attachments(paths, question))
        return fingerprint([files, *texts])


@lru_cache(maxsize=4)
def _writing(set_name: str, paths: tuple[Path, ...]) -> Record:
    """Read afresh, so that two versions are never compared as different releases read them."""
    try:
        work = find_work(problem_set(set_name), {path.name: path.read_bytes() for path in paths})
    except Exception:  # Work that cannot be read is held, and its marker has only the files.
        return Record()
    return Record(file=work.file, proofs=work.proofs, text=work.text)


def write_marks(folder: Folder, standings: list[Standing]) -> None:
    rows = [["student", "student_id", "status", *folder.settings.points, "total"]]
    for one in standings:
        who = [as_text(one.student.name), as_text(one.student.id), one.status]
        rows.append([*who, *map(numeral, [*one.marks.values(), one.total])])
    for name in _MARKS_AND_COPY:
        write_whole(folder.path / name, as_csv(rows))


def has_edited_marks(folder: Folder) -> bool:
    """Whether someone saved over marks.csv, which is only ever written and not read."""
    path, written = (folder.path / name for name in _MARKS_AND_COPY)
    return path.exists() and written.exists() and path.read_bytes() != written.read_bytes()
