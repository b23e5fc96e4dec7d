"""Canvas's gradebook, the rows that each submission belongs to, and the names of its feedback."""

import re
from collections import Counter
from pathlib import Path
from unicodedata import normalize

from course_tools.grading.downloads.file_names import Student, letters
from course_tools.grading.export.gradebooks import Gradebook, Person, Unmatched, group_in
from course_tools.grading.folder.store import Folder
from course_tools.grading.spreadsheets import Sheet, canonical, plain, read_sheet

_NAMES, _OTHER_IDS = ("student", "lastname", "firstname"), ("sis user id", "sis login id")
_FIXED = (*_NAMES, *_OTHER_IDS, "id", "section", "integration id", "root account")


class Canvas(Gradebook):
    # Canvas compares its first cell exactly, so a byte-order mark can make it refuse the file.
    origin, encoding = "canvas", "utf-8"

    def __init__(self, sheet: Sheet, folder: Folder, assignment: str, roster: Path | None) -> None:
        if (user := sheet.column("id")) is None:
            raise ValueError("A Canvas gradebook needs its column ID. Download it again.")
        names, others, fixed = (sheet.columns(*titles) for titles in (_NAMES, _OTHER_IDS, _FIXED))
        maxima = (row for row in sheet.rows if "points possible" in map(plain, row))
        points = next(maxima, [""] * len(sheet.header))
        titles = {
            index: title
            for index, title in enumerate(sheet.header)
            if title.strip() and index not in fixed and plain(points[index]) != "(read only)"
        }
        self.folder, self.sheet, self.column = folder, sheet, _column(titles, plain(assignment))
        # A title ends with the assignment's id, which outlasts a change of name.
        self.key = titles[self.column].rpartition("(")[2].strip(") ")
        # Canvas would set every other assignment back to what it was on the day of the download.
        self.kept, self.out_of = [*fixed, self.column], points[self.column]
        groups, self.people = _groups(roster) if roster else {}, []
        for row in sheet.rows:
            if id_ := canonical(row[user]):
                name = ", ".join(row[i].strip() for i in names)
                other_ids = [canonical(row[i]) for i in others]
                self.people.append(Person(row, id_, name, other_ids, groups.get(id_, "")))
        self.uploads = Counter(one.last_upload.serial for one in folder.receipts.values())

    def people_of(self, student: Student) -> list[Person]:
        """Everyone who gets the mark for this submission."""
        if student.origin == "folder":
            return self.by_any_id(student.id)
        if student.is_anonymous:
            raise Unmatched(
                "The download was anonymous, and a gradebook does not hold its ids. Turn off "
                "anonymous grading, download again, and grade that into the same folder."
            )
        # lab_2_101_9001_hw.py reads in two ways (see file_names.py). A person's name settles it.
        stem, _, number = student.name.rpartition("_")
        for name, identifier in [(student.name, student.id), (stem, number)]:
            if (found := self.numbered(identifier)) and _is_named(found[0], name):
                return self.with_group(found)
        # Otherwise, if each file's own name starts with a number, that may be the upload's, and
        # what was taken for the upload's may be the user's.
        upload = self.folder.receipts[student.key].last_upload
        paths = self.folder.paths(student.key, upload.digest)
        starts = [re.match(r"\d+(?=[_.])", path.name) for path in paths]
        if starts and all(starts):
            if not upload.serial:
                raise Unmatched("The file's name may be misread. Grade its download again.")
            if found := self.numbered(str(upload.serial)):
                return self.with_group(found)
            if not number.isdecimal() and all(int(one[0]) > upload.serial for one in starts if one):
                raise Unmatched("The file's name can be read in two ways. Enter the mark yourself.")
        return self.with_group(self.numbered(student.id))

    def feedback_name(self, student: Student, people: list[Person], label: str) -> str:
        """Canvas reads a name's first two numbers as a user and a file that this user handed in."""
        version = self.folder.receipts[student.key].last_upload
        if student.origin != "canvas" or not version.serial:
            raise Unmatched("Canvas needs the number of a file uploaded there, and none is known.")
        if self.uploads[version.serial] > 1:
            raise Unmatched("The file is a group's, and Canvas would show every member this page.")
        # Folders before format 3 did not keep the upload's name.
        file = "".join(path.name for path in self.folder.paths(student.key, version.digest)[:1])
        upload = version.upload or f"{student.name}_{student.id}_{version.serial}_{file}"
        if anonymous := re.match(r"(?:LATE_)?(anon_[^_]+_\d+)_", upload):
            return f"{anonymous[1]}_feedback.html"
        ids = "|".join(re.escape(person.id) for person in people)
        if numbers := re.search(rf"_({ids})_\d+_", upload):
            return f"{label}{numbers[0]}feedback.html"
        raise Unmatched("Canvas's latest file was uploaded by someone else.")


def advice_on_groups(matched: dict[Student, list[Person]]) -> list[str]:
    """A notice, if some files are not named for their uploader, and no roster gives the group."""
    teams = "; ".join(
        f"{student.name} (handed in by {person})"
        for student, (person, *_) in matched.items()
        if student.origin == "canvas" and not person.group
        if not _is_named(person, student.name, student.name.rpartition("_")[0])
    )
    advice = (
        f"These look like groups, whose other members are unmatched: {teams}. To give every member "
        "the mark, download the group set's roster from Canvas's People page, and add --groups "
        "ROSTER.csv."
    )
    return [advice] if teams else []


def _is_named(person: Person, *names: str) -> bool:
    """Whether a file is named for this person, in either order, and not for their group."""
    return any(sorted(letters(name)) == sorted(letters(person.name)) for name in names)


def _column(titles: dict[int, str], wanted: str) -> int:
    """Canvas ends each assignment's title with its id in brackets."""
    exact = [i for i, t in titles.items() if wanted in (plain(t), plain(t).rpartition(" (")[0])]
    found = exact or [index for index, title in titles.items() if wanted in plain(title)]
    if len(found) != 1:
        raise ValueError(
            f"{len(found)} assignments in the gradebook fit {wanted!r}. Choose one with --column: "
            f"{', '.join(map(repr, titles.values())) or 'there are none, so add one in Canvas'}."
        )
    return found[0]


def _groups(roster: Path) -> dict[str, str]:
    """Each user's group, from a group set's roster or any sheet of ID and Group."""
    pairs = [("canvas_user_id", "group_name"), ("id", "group")]
    expected = "canvas_user_id and group_name, or ID and Group"
    sheet = read_sheet(roster, lambda row: any(set(pair) <= set(row) for pair in pairs), expected)
    user, group = next(map(sheet.titles.index, p) for p in pairs if set(p) <= set(sheet.titles))
    groups: dict[str, str] = {}
    for row in sheet.rows:
        identifier, name = canonical(row[user]), plain(normalize("NFKC", group_in(row[group])))
        if identifier and name and groups.setdefault(identifier, name) != name:
            raise ValueError(f"{roster} puts the user {identifier} in two groups.")
    return groups
