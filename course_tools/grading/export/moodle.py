"""Moodle's worksheet, the rows that each submission belongs to, and the names of its feedback."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from unicodedata import normalize

from course_tools.grading.downloads.file_names import Student, letters
from course_tools.grading.export.gradebooks import Gradebook, Person, Unmatched, content, group_in
from course_tools.grading.folder.store import Folder
from course_tools.grading.spreadsheets import Sheet, canonical, number, plain

_DATE = re.compile(r"^'?-$|20\d\d")
_NO = {"no", "non", "nein", "não", "nee", "nej", "nei", "nie", "ne", "nem", "nu", "ei", "hayır"}
_NO |= {"нет", "ні", "όχι", "いいえ", "否", "아니오", "아니요", "لا", "לא", "tidak", "không"}


class Moodle(Gradebook):
    """Headers are translated, so a column without its English one is known by its place."""

    origin, key, encoding = "moodle", "moodle", "utf-8-sig"

    def __init__(self, sheet: Sheet, folder: Folder, column: str, downloaded: float) -> None:
        self.folder, self.sheet = folder, sheet
        self.downloaded = datetime.fromtimestamp(int(downloaded), UTC).isoformat()
        self.kept = [index for index, title in enumerate(sheet.titles) if title]
        self.identifiers, grade = self._find("identifier", self.kept[0]), sheet.column(column)
        if grade is None or grade == self.identifiers:
            raise ValueError(f"Name the column of grades with --column: {', '.join(sheet.header)}.")
        self.column, self.comments = grade, self._find("feedback comments", self.kept[-1])
        maximum = self._find("maximum grade", grade + 1)
        maxima = (row[maximum].strip() for row in sheet.rows if maximum != grade)
        self.out_of = next(filter(None, maxima), "")
        if "scale" in sheet.titles or "\n" in self.out_of:
            raise ValueError(
                f"The assignment is graded on a scale ({', '.join(self.out_of.splitlines())}), and "
                "Moodle would skip every total. Set its grade type to Point, and download the "
                "worksheet again."
            )
        self.people = list(self._people())
        self.has_groups = any(person.group for person in self.people)
        # The dates are in the last column in which everyone has a year or a dash.
        dated = (i for i in self.kept if all(_DATE.search(one.row[i]) for one in self.people))
        titled = sheet.columns("last modified (grade)")
        self.dates = max(titled or (i for i in dated if i > maximum), default=None)

    def _find(self, title: str, otherwise: int) -> int:
        return min(self.sheet.columns(title), default=min(otherwise, len(self.sheet.header) - 1))

    def _people(self) -> Iterator[Person]:
        sheet, between = self.sheet, range(self.identifiers + 1, self.column)
        name, group = self._find("full name", between.start), sheet.column("group")
        if group is None and "identifier" not in sheet.titles:  # It is the last to name some work.
            names = {_bare(receipt.student.name) for receipt in self.folder.receipts.values()}
            holding = (i for i in between for row in sheet.rows if _bare(row[i]) in names)
            group = max((i for i in holding if i > name), default=None)
        others = sheet.columns("email address", "id number", "username") or between
        for row in sheet.rows:
            if digits := re.search(r"\d+$", row[self.identifiers].strip()):
                other_ids = [canonical(row[i]) for i in others]
                team = "" if group is None else group_in(row[group])
                yield Person(row, canonical(digits[0]), row[name].strip(), other_ids, team)

    def refusal(self, person: Person, total: str) -> tuple[str, str] | None:
        # A marking workflow puts one more column before the locks. The last may hold comments.
        guessed = person.row[:-1][self.column + 2 : self.column + 4]
        locks = [person.row[i] for i in self.sheet.columns("grade can be changed")] or guessed
        if any(plain(cell) in _NO for cell in locks):
            return "locked", f"Moodle lets nobody change it to {total}."
        if (most := number(self.out_of)) is not None and float(total) > most:
            return "too high", f"Moodle would skip {total}, over its maximum."
        return super().refusal(person, total)

    def enter(self, person: Person, total: str) -> list[str]:
        notices = []
        # Moodle has a date for a row once anyone has opened it for marking.
        if self.dates is not None and (date := content(person.row[self.dates])):
            # It skips a row that changed after that date, and reads only English ones.
            if not re.match(r"[A-Z][a-z]+day\b", date):
                person.row[self.dates] = self.downloaded
            if total == "0" and not content(person.row[self.column]):  # To PHP, null == 0.
                notices.append(f"Moodle may take the 0 of {person} for no change. Check it.")
        return notices + super().enter(person, total)

    def people_of(self, student: Student) -> list[Person]:
        """Everyone who gets the mark for this submission."""
        if self.has_groups:
            return self._group_of(student)
        if student.origin == "folder":
            return self.by_any_id(student.id)
        [person] = self.with_group(self.numbered(student.id))
        if not self._shares_name(student, person):
            raise Unmatched(
                f"That number is {person.name}'s. If this is a group, the worksheet needs its "
                "Group column: download it again, with that column shown."
            )
        return [person]

    def _group_of(self, student: Student) -> list[Person]:
        """Participants and groups are numbered apart, so a number alone proves nothing."""
        name, numbered = _bare(student.name), self.numbered(student.id)
        members = [one for one in self.people if one.group and _bare(one.group) == name]
        stems = {path.name.partition(".")[0] for path in self.folder.paths(student.key)}
        is_by_hand = student.origin == "folder" or student.id in stems
        if is_by_hand and any(person not in members for person in numbered):
            raise Unmatched(
                f"Work named {student.id} may be a group's, or that of {numbered[0]}. Name it for "
                "its group, and grade it again."
            )
        if len({person.group for person in members}) > 1:
            raise Unmatched("The name fits two groups.")
        if members or student.origin == "folder":
            return members or self.by_any_id(student.id)
        # Older releases of Moodle give each member a folder, called "Group-Full name".
        for person in numbered:
            if name == _bare(person.name) or name.startswith(_bare(f"{person.group}-")):
                return [person]
        raise Unmatched("No row has this group.")

    def _shares_name(self, student: Student, person: Person) -> bool:
        """Where Moodle hides identities, a folder has the word that opens the row's identifier."""
        opening = re.sub(r"\d", "", person.row[self.identifiers])
        ours, theirs = student.name.split(), f"{person.name} {opening}".split()
        return any(set(map(letters, ours)) & set(map(letters, theirs)))

    def feedback_name(self, student: Student, people: list[Person], label: str) -> str:
        """Some releases read a group's number as a participant's, and others the reverse."""
        # Without a Group column, groups show only in that no name is that of its number's row.
        students = (receipt.student for receipt in self.folder.receipts.values())
        listed = [one for one in students if one.origin == "moodle"]
        fits = (self._shares_name(one, row) for one in listed for row in self.numbered(one.id))
        if student.origin == "folder" and (self.has_groups or (listed and not any(fits))):
            raise Unmatched("Moodle may need a group's number, which only its own download gives.")
        owner = people[0].id if student.origin == "folder" else student.id
        if not owner.isdecimal():
            raise Unmatched("Moodle gives this group no number.")
        if others := [one for one in self.numbered(owner) if one not in people]:
            raise Unmatched(f"Some releases of Moodle would give this group's page to {others[0]}.")
        return f"{label}_{owner}_assignsubmission_file_feedback.html"


def _bare(name: str) -> str:
    """A name without what Moodle takes out of a folder's name.

    >>> _bare("R&D: team_2") == _bare("Ramp;D team 2")
    True
    """
    name = normalize("NFC", name).casefold().replace("amp;", "")
    return re.sub(r"""[\s_&<>"`|':\\/*?]""", "", name)
