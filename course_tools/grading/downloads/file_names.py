"""Whose a file is, from its name in a Canvas download, a Moodle download or a plain folder."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, NamedTuple

Origin = Literal["canvas", "moodle", "folder"]

# Moodle gives no number to the students who are in no group.
_MOODLE = re.compile(
    r"(?P<name>[^/]*?)(_(?P<id>\d+))?_assignsubmission_[a-z]+[_/]*(?P<file>.*)", re.S
)
_CANVAS_FILE = r"_((?P<upload>[1-9]\d*)_(?P<file>.+)|(?P<page>(text|link)\.html))"
_CANVAS_AFTER_NAME = rf"(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*){_CANVAS_FILE}"
_CANVAS = re.compile(rf"(?P<name>[^/]+?){_CANVAS_AFTER_NAME}", re.S)
_CANVAS_GROUP = re.compile(rf"(?P<name>[^/]+?_\d+){_CANVAS_AFTER_NAME}", re.S)
_CANVAS_ANONYMOUS = re.compile(
    rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^\W_]+){_CANVAS_FILE}", re.S
)
_DATE = re.compile(
    r"""[^/]+? _ (?: (19|20)\d\d _ (0?\d|1[012]) _ [0-3]?\d(?!\d)
                   | [0-3]?\d _ [0-3]?\d _ 20\d\d(?!\d)
                   | 20\d\d[01]\d[0-3]\d _ \d{1,6} _ )""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Student:
    """A student, or a group that hands in together.

    `id` is Canvas's user id, Moodle's number for a participant or a group, or the name of a file
    or sub-folder. `key` is safe in a path and in a spreadsheet, and outlasts a change of id.
    """

    name: str
    id: str
    origin: Origin
    late: bool = False
    key: str = ""

    @property
    def is_anonymous(self) -> bool:
        return (self.origin, self.name) == ("canvas", "anon")

    @property
    def page(self) -> str:
        """The name of the student's page of feedback."""
        name = re.sub(r"[\W_]+", "-", self.name).strip("-")[:40] or "student"
        return f"{name}-{self.key}.html"

    def __str__(self) -> str:
        return self.name if self.id == self.name else f"{self.name} ({self.id})"


class Owned(NamedTuple):
    """A file as its owner named it. `upload` is Canvas's number for it, or 0."""

    student: Student
    file: str
    upload: int = 0


def letters(name: str) -> str:
    """A name as Canvas writes it in a file's name.

    >>> letters("O'Example, Zoë")
    'oexamplezoë'
    """
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def owners(paths: list[str]) -> list[Owned]:
    """The owner of each path. Some names can be read in two ways, and the others tell which."""
    readings = [_readings(path) for path in paths]
    certain = {(one[0].student.name, one[0].student.id) for one in readings if len(one) == 2}
    for one in readings:
        one.sort(key=lambda owned: (owned.student.name, owned.student.id) not in certain)
    while disputed := _disputed([one[0] for one in readings]):
        # Those with the most other readings give way first. A plain name is never disputed.
        most = max(len(readings[index]) for index in disputed)
        for index in disputed:
            if len(readings[index]) == most:
                del readings[index][0]
    return [one[0] for one in readings]


def _disputed(files: list[Owned]) -> list[int]:
    """Canvas gives one id one name, so ada_7_1_hw.py and bob_7_1_hw.py are not both its names."""
    canvas = {i: one.student for i, one in enumerate(files) if one.student.origin == "canvas"}
    names = defaultdict(set)
    for student in canvas.values():
        names[student.id].add(student.name)
    return [index for index, student in canvas.items() if len(names[student.id]) > 1]


def _readings(path: str) -> list[Owned]:
    """The ways to read a path, likeliest first."""
    if match := _MOODLE.fullmatch(path):
        student = Student(match["name"], match["id"] or match["name"], "moodle")
        return [Owned(student, match["file"])]
    top, slash, file = path.partition("/")
    name = top if slash else re.sub(r"( ?\(\d+\))?(\.ipynb|\.py)?(\.\w+)?$", "", top, count=1)
    plain = Owned(Student(name, name, "folder"), file if slash else top)
    if match := _CANVAS_ANONYMOUS.fullmatch(path):
        return [_from_canvas(match), plain]
    if _DATE.match(path) or not (match := _CANVAS.fullmatch(path)):
        return [plain]
    person, group = _from_canvas(match), _CANVAS_GROUP.fullmatch(path)
    if not group or group["name"] != f"{person.student.name}_{person.student.id}":
        return [person, plain]
    # lab_2_101_9001_hw.py is from user 101 of the group lab_2, or is user 2's 9001_hw.py.
    # Groups have small numbers. If this guess is wrong, the gradebook shows it at export.
    if int(person.student.id) < 100:
        return [_from_canvas(group), person, plain]
    return [person, _from_canvas(group), plain]


def _from_canvas(match: re.Match[str]) -> Owned:
    student = Student(match["name"], match["id"], "canvas", late=bool(match["late"]))
    return Owned(student, match["file"] or match["page"], int(match["upload"] or 0))
