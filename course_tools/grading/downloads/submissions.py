"""The files handed in: a folder, a Canvas download or a Moodle download, zipped or not."""

import os
import re
import time
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple
from zipfile import BadZipFile, ZipFile

from course_tools.grading.downloads.file_names import Student, owners
from course_tools.grading.records import Held

MOST_BYTES = 256 * 2**20
MOST_FILES = 200

_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "site-packages"}
# zipfile raises RuntimeError for a password, and for a compression that it does not know.
_UNREADABLE = (OSError, EOFError, RuntimeError, ValueError, BadZipFile, zlib.error)


class Entry(NamedTuple):
    """A file, or a folder if its path ends in a slash. `time` is when it was last changed."""

    path: str
    opener: Callable[[], IO[bytes]]
    time: float


@dataclass(slots=True)
class Submission:
    """`serial` is larger for work that Canvas or Moodle took in later, and 0 if nothing says.

    `upload` is the name that Canvas's download gave the notebook, or else some other file. The work
    had been handed in by the `time`, which is never in the future, as a zip's dates may be.
    """

    student: Student
    entries: list[Entry] = field(default_factory=list)
    serial: int = 0
    upload: str = ""
    time: float = 0


def read_files(entries: Iterable[Entry]) -> dict[str, bytes]:
    """The files by name, with the student's own zips unpacked."""
    files: dict[str, bytes] = {}
    for entry in entries:
        try:
            is_zip = entry.path.lower().endswith(".zip")
            for one in _members(ZipFile(BytesIO(_read(entry, files)))) if is_zip else [entry]:
                if not one.path.endswith("/"):
                    files[_free_name(one.path, files)] = _read(one, files)
        except _UNREADABLE as error:
            raise Held(f"{entry.path} cannot be read: {error}.") from error
    return files


@contextmanager
def open_submissions(source: Path, leave_out: Path) -> Iterator[list[Submission]]:
    """Every student in a folder or zip. The folder `leave_out` is not searched."""
    if source.is_dir():
        yield _by_student(list(walk(source, leave_out.resolve())), is_zipped=False)
        return
    try:
        archive = ZipFile(source, metadata_encoding="utf-8")
    except BadZipFile:
        raise ValueError(f"{source} is neither a folder nor a complete zip file.") from None
    except UnicodeDecodeError:
        raise ValueError(f"The names in {source} are not UTF-8. Unzip it first.") from None
    with archive:
        yield _by_student(_unwrapped(list(_members(archive)), source.stem), is_zipped=True)


def _read(entry: Entry, files: dict[str, bytes]) -> bytes:
    room = MOST_BYTES - sum(map(len, files.values()))
    with entry.opener() as stream:
        content = stream.read(room + 1)
    if len(content) > room or len(files) >= MOST_FILES:
        raise Held(f"The submission is over {MOST_BYTES >> 20} MB or {MOST_FILES} files.")
    return content


def stored_name(path: str) -> str:
    """The name under which a student's file is kept: short, safe, and with no folder."""
    return re.sub(r"[^\w .()+,=-]", "_", PurePosixPath(path).name)[-60:].strip(" .") or "file"


def _free_name(path: str, taken: dict[str, bytes]) -> str:
    name = stored_name(path)
    while name.casefold() in map(str.casefold, taken):
        name = f"{len(taken)}-{name}"
    return name


def _is_clutter(path: str) -> bool:
    """Whether the system made it. Windows adds a Zone.Identifier to each file from the web."""
    is_hidden = any(part.startswith(".") or part in _CLUTTER for part in path.split("/"))
    return is_hidden or path.endswith("Zone.Identifier")


def _members(archive: ZipFile) -> Iterator[Entry]:
    for member in archive.infolist():
        path = re.sub(r"^(\.*/)+", "", member.filename.replace("\\", "/"))
        if path and not _is_clutter(path):
            dated = time.mktime((*member.date_time, 0, 0, -1))
            yield Entry(path, partial(archive.open, member), dated)


def walk(folder: Path, leave_out: Path | None = None, prefix: str = "") -> Iterator[Entry]:
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if _is_clutter(path.name) or path.resolve() == leave_out:
            continue
        name = prefix + os.fsencode(path.name).decode(errors="backslashreplace")
        entry = Entry(name, partial(_open_plain_file, path), path.lstat().st_mtime)
        if path.is_symlink() or not path.is_dir():
            yield entry
        elif os.access(path, os.R_OK | os.X_OK):
            yield entry._replace(path=f"{name}/")
            yield from walk(path, leave_out, f"{name}/")
        else:  # Opening this fails, so the student is held.
            yield entry._replace(path=f"{name}/the folder")


def _open_plain_file(path: Path) -> IO[bytes]:
    # A link could point at the solutions, or at another student's work.
    if path.is_symlink() or not path.is_file():
        raise OSError("it is a link, or not an ordinary file")
    return path.open("rb")


def _unwrapped(entries: list[Entry], stem: str) -> list[Entry]:
    """Zipping a folder puts the whole class inside that folder: take it out."""
    tops = {entry.path.partition("/")[0] for entry in entries}
    inner = [one._replace(path=rest) for one in entries if (rest := one.path.partition("/")[2])]
    if len(tops) != 1 or not inner or owners([entries[0].path])[0].student.origin == "moodle":
        return entries
    code = [one.path for one in inner if one.path.endswith((".ipynb", ".py"))]
    found = {owned.student for owned in owners(code)}
    is_class = tops == {stem} or len(found) > 1 or any(one.origin != "folder" for one in found)
    return inner if is_class else entries


def _by_student(entries: list[Entry], is_zipped: bool) -> list[Submission]:
    found = owners([unicodedata.normalize("NFC", entry.path) for entry in entries])
    submissions: dict[str, Submission] = {}
    for entry, owned in zip(entries, found, strict=True):
        submission = submissions.setdefault(owned.student.id, Submission(owned.student))
        if submission.student.origin == "folder":
            submission.student = owned.student
        if owned.file and not owned.file.endswith("/"):
            submission.entries.append(entry._replace(path=owned.file))
            submission.time = min(max(submission.time, entry.time), time.time())
            # Moodle dates each file in a zip. Copying or unzipping may date it anew.
            is_dated = is_zipped and owned.student.origin == "moodle"
            serial = int(entry.time) if is_dated else owned.upload
            submission.serial = max(submission.serial, serial)
            if owned.upload and not submission.upload.endswith(".ipynb"):
                submission.upload = entry.path
    return list(submissions.values())
