"""Putting totals into a gradebook's cells, except those in which someone has typed another mark.

exported.json tells the two apart. For each column and id it has the `total` last exported, and the
`download` of the gradebook that this was put into, unless it replaced a typed mark there.
"""

from pathlib import Path

from course_tools.grading.export.gradebooks import Gradebook, Person, content
from course_tools.grading.folder.store import load, save
from course_tools.grading.folder.versions import fingerprint
from course_tools.grading.spreadsheets import number

FORMAT = 1
_OLD_SHEET = (
    "The sheet lacks marks that were exported before. If you imported those, start from a fresh "
    "sheet: this one would undo whatever was changed since."
)


class Cells:
    """The column of marks. `left_out` holds (why, who) for each student who is not filled in."""

    def __init__(self, book: Gradebook, source: Path, folder: Path, overwrite: bool) -> None:
        self.book, self.overwrite, self.path = book, overwrite, folder / "exported.json"
        self.column, self.filled = book.sheet.header[book.column], 0
        self.left_out, self.notices = list[tuple[str, str]](), list[str]()
        self.download = fingerprint([source.read_bytes(), str(source.stat().st_mtime_ns)])
        self.columns = load(self.path, FORMAT)["columns"] if self.path.exists() else {}
        self.earlier = self.columns.setdefault(book.key, {})

    def fill(self, person: Person, total: str) -> None:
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

    def remember(self) -> None:
        save(self.path, {"columns": self.columns}, FORMAT)
