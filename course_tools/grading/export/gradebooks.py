"""What Canvas's gradebook and Moodle's worksheet share: a row for each person, and the marks."""

import re
from dataclasses import dataclass

from course_tools.grading import spreadsheets
from course_tools.grading.folder.store import Folder
from course_tools.grading.spreadsheets import Sheet, as_text, canonical, from_text, number, plain

_NO_GROUP = re.compile(r"[\s'?.–—-]*|#?n/?a|none|null|no group", re.IGNORECASE)


class Unmatched(Exception):
    """It is not certain whom a mark or a page would reach. The message says why."""


@dataclass(eq=False)
class Person:
    row: list[str]
    id: str
    name: str
    other_ids: list[str]
    group: str

    def __str__(self) -> str:
        return f"{self.name} ({self.id})"


class Gradebook:
    """Marks go in `column`, which exported.json calls `key`. Only `kept` columns are uploaded."""

    folder: Folder
    sheet: Sheet
    people: list[Person]
    column: int
    key: str
    out_of: str
    kept: list[int]
    encoding: str
    comments: int | None = None  # Moodle reads these back, so they must not be altered.

    def numbered(self, identifier: str) -> list[Person]:
        return [person for person in self.people if person.id == identifier]

    def by_any_id(self, name: str) -> list[Person]:
        """A registry's number may have leading zeros, or have lost them. The service's has none."""
        other = canonical(name)
        return self.with_group([p for p in self.people if name == p.id or other in p.other_ids])

    def with_group(self, found: list[Person]) -> list[Person]:
        """The one person who was found by an id, with the rest of their group."""
        if len(found) != 1:
            raise Unmatched("The id fits two rows." if found else "No row has this id.")
        return [one for one in self.people if one.group and one.group == found[0].group] or found

    def refusal(self, person: Person, total: str) -> tuple[str, str] | None:
        """A word and a sentence on why not even --overwrite can enter the total."""
        is_excused = plain(person.row[self.column]) == "ex"
        return ("excused", f"EX is kept. The total is {total}.") if is_excused else None

    def enter(self, person: Person, total: str) -> list[str]:
        """Put the total in its cell. Returns any notices."""
        # Both importers read a point in any language, and Moodle reads a comma only in some.
        has_comma = re.fullmatch(r"\d+,\d+", self.out_of.strip())
        person.row[self.column] = total.replace(".", ",") if has_comma else total
        return []

    def as_upload(self) -> bytes:
        def safe(row: list[str], index: int) -> str:
            is_inert = index == self.comments or row[index] == "-" or number(row[index]) is not None
            return row[index] if is_inert else as_text(from_text(row[index]))

        rows = ([safe(row, i) for i in self.kept] for row in [self.sheet.header, *self.sheet.rows])
        return spreadsheets.as_csv(rows, self.sheet.delimiter.replace("\t", ","), self.encoding)


def group_in(cell: str) -> str:
    """A group's name, or "" for what people write beside someone who has none."""
    return "" if _NO_GROUP.fullmatch(cell.strip()) else cell.strip()


def content(cell: str) -> str:
    """Both services may write a dash for nothing."""
    return "" if from_text(cell).strip() == "-" else cell.strip()
