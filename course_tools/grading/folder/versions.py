"""Every version of a student's work, and which of them was handed in last.

No download says when work was handed in. Canvas numbers its uploads in order, a later Moodle
download shows a later state, and a file's date is a time by which it existed. That is the evidence.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256

from course_tools.grading.downloads.file_names import Origin, Student
from course_tools.grading.downloads.submissions import Submission, read_files
from course_tools.grading.records import Held


def fingerprint(parts: Iterable[str | bytes]) -> str:
    """A short hash. The letter keeps spreadsheets from reading it as a number."""
    state = sha256()
    for part in parts:
        state.update(sha256(part.encode() if isinstance(part, str) else part).digest())
    return "w" + state.hexdigest()[:12]


@dataclass(frozen=True, slots=True)
class Version:
    """One arrival of a student's files. `serial`, `time` and `upload` are as in `Submission`.

    `digest` stands for the files and names their folder, and `contents` has a fingerprint of each.
    `unreadable` says why none came.
    """

    digest: str
    origin: Origin
    serial: int = 0
    time: float = 0
    contents: str = ""
    unreadable: str = ""
    upload: str = ""

    def __str__(self) -> str:
        route = "a folder" if self.origin == "folder" else self.origin.title()
        date = f", dated {datetime.fromtimestamp(self.time):%Y-%m-%d %H:%M}" if self.time else ""
        return f"from {route}{date}"

    def is_same_as(self, other: "Version") -> bool:
        return (self.digest, self.origin) == (other.digest, other.origin)


def contents_of(files: Iterable[bytes]) -> str:
    return " ".join(sorted(fingerprint([content]) for content in files))


def read_version(submission: Submission) -> tuple[Version, dict[str, bytes]]:
    try:
        files, unreadable = read_files(submission.entries), ""
    except Held as reason:
        files, unreadable = {}, str(reason)
    digest = fingerprint([unreadable, *(part for one in sorted(files.items()) for part in one)])
    route = submission.student.origin, submission.serial, submission.time
    contents = contents_of(files.values()) or digest
    return Version(digest, *route, contents, unreadable, submission.upload), files


@dataclass(frozen=True, slots=True)
class Receipt:
    """`current` is the version that is marked. The `rivals` may be later, and hold the student.

    `aliases` are the other (name, id) pairs under which the student's work has come. `on_time`
    has the contents of each version that Canvas has delivered without calling it late.
    """

    student: Student
    current: Version
    seen: tuple[Version, ...]
    rivals: tuple[Version, ...] = ()
    aliases: tuple[tuple[str, str], ...] = ()
    on_time: tuple[str, ...] = ()

    @property
    def digest(self) -> str:
        return self.current.digest

    @property
    def versions(self) -> dict[str, Version]:
        """The latest arrival of each different set of files, by its digest."""
        return {one.digest: one for one in self.seen}

    @property
    def labels(self) -> tuple[tuple[str, str], ...]:
        return ((self.student.name, self.student.id), *self.aliases)

    @property
    def is_late(self) -> bool:
        """Whether the work that counts came through Canvas, and only ever late."""
        uploaded = {one.contents for one in self.seen if one.origin == "canvas"}
        return self.current.contents in uploaded.difference(self.on_time)

    @property
    def last_upload(self) -> Version:
        """The work that Canvas has, though work that came by e-mail may be what counts."""
        return max(reversed(self.seen), key=lambda one: (one.origin == "canvas", one.serial))

    def adding(self, new: Version) -> "Receipt":
        """The receipt once these files have come too."""
        is_first = not any(one.is_same_as(new) for one in self.seen)
        if self._is_old_news(new):

            def renewed(one: Version) -> Version:
                is_renewed = one.is_same_as(new) and new.serial >= one.serial
                return replace(one, serial=new.serial, upload=new.upload) if is_renewed else one

            seen = (new, *self.seen) if is_first else tuple(map(renewed, self.seen))
            return replace(self, current=renewed(self.current), seen=seen)
        seen = (*(one for one in self.seen if not one.is_same_as(new)), new)
        rivals = tuple(one for one in self.rivals if not self._follows(new, one))
        if self._follows(new, self.current):
            return replace(self, current=new, seen=seen, rivals=rivals)
        return replace(self, seen=seen, rivals=(*rivals, new))

    def _is_old_news(self, new: Version) -> bool:
        """Whether the route has already brought this version, or one that came after it."""
        route = [one for one in self.seen if one.origin == new.origin]
        if any(0 < new.serial < one.serial for one in route):
            return True
        same = next((one for one in route if one.digest == new.digest), None)
        if same is None:
            return False
        if new.serial and same.serial:
            return new.serial == same.serial or (new.origin == "moodle" and _is_last(same, route))
        return new.time <= same.time or _is_last(same, route)

    def _follows(self, new: Version, old: Version) -> bool:
        """Whether `new` may take the place of `old` without anyone's being asked."""
        if new.digest == old.digest or new.contents == old.contents:
            return True
        if new.origin == "folder" and set(new.contents.split()) < set(old.contents.split()):
            return True  # The instructor has picked one of two notebooks.
        if new.origin == old.origin and new.serial and old.serial:
            return new.serial >= old.serial
        # Files that come back may only have been copied. A download may hold work of any age.
        is_comparable = new.digest not in self.versions and new.origin in (old.origin, "folder")
        return is_comparable and new.time >= old.time


def _is_last(version: Version, route: list[Version]) -> bool:
    return version == max(
        reversed(route), key=lambda one: one.serial if version.serial else one.time
    )
