"""The output folder of one assignment: its settings, and each student's files and record."""

import json
import secrets
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from course_tools.files import write_whole
from course_tools.grading.downloads.file_names import Student
from course_tools.grading.folder.versions import Receipt, Version, contents_of, fingerprint
from course_tools.grading.records import Marked, Record
from course_tools.paths import GRADED
from lecture_code.problems import problem_set

FORMAT = 3
"""Format 2 added the versions and aliases of a receipt, and the doubts of a record. Format 3 added
the hand marks' revisions, which versions came on time and under what name, the sandbox that was
used, and the fingerprint of a record's code."""

_OLD_WORKS = "proofs-before-format-3.json"


@dataclass(frozen=True)
class Settings:
    """`points` are by name, in the set's order. `finished` is false until all is marked."""

    set: str
    seed: str
    points: dict[str, float]
    questions: list[str]
    finished: bool = False
    solutions: str | None = None
    sandbox: str = ""


def new_seed() -> str:
    return secrets.token_hex(16)


class Folder:
    """Its settings and receipts are read only once, so lock it before asking for them."""

    def __init__(self, path: Path) -> None:
        self.path, self.students = path, path / "students"

    @property
    def is_started(self) -> bool:
        return (self.path / GRADED).exists()

    @contextmanager
    def locked(self) -> Iterator[Self]:
        """Keep other runs out. The system lifts the lock however this one ends."""
        if any(self.path.glob("[!.]*")) and not self.is_started:
            raise ValueError(
                f"{self.path} is not empty, and has no {GRADED}. Name a new folder, or "
                "put that file back: it holds the seed."
            )
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.path / ".lock", timeout=0):
                yield self
        except Timeout:
            message = f"Another `course` command is using {self.path}. Wait until it has finished."
            raise ValueError(message) from None

    @contextmanager
    def finished(self) -> Iterator[Self]:
        """Lock a folder that has been marked with the set as it now is, and refuse any other."""
        with self.locked() if self.is_started else nullcontext():  # No lock is left elsewhere.
            if not self.settings.finished:
                message = f"The marking in {self.path} did not finish. Run `course grade` again."
                raise ValueError(message)
            problems = problem_set(self.settings.set)
            if self.settings.points != {item.name: item.points for item in problems.items}:
                raise ValueError(
                    f"The set {problems.name} has other problems or points than when it was "
                    "marked. Run `course grade` again, or name with --course the copy that it was "
                    "marked from."
                )
            yield self

    @cached_property
    def settings(self) -> Settings:
        if not self.is_started:
            raise ValueError(f"{self.path} was not written by `course grade`: no {GRADED}.")
        return Settings(**load(self.path / GRADED))

    def save_settings(self, finished: bool) -> None:
        if not self.is_started and not (ignore := self.path / ".gitignore").exists():
            ignore.write_text("# Marks, rubrics and the seed stay out of git.\n*\n")
        if self.old_works:  # They can be worked out only before any new work comes.
            save(self.students / _OLD_WORKS, {"works": self.old_works})
        save(self.path / GRADED, asdict(self.settings) | {"finished": finished})

    @cached_property
    def old_works(self) -> dict[str, dict[str, str]]:
        """By student, the version for each fingerprint that older sheets have under `work`.

        Before format 3 a mark was given to the words of a proof, and not to a version.
        """
        if (self.students / _OLD_WORKS).exists():
            return dict(load(self.students / _OLD_WORKS)["works"])
        stored = json.loads((self.path / GRADED).read_bytes()) if self.is_started else {}
        if stored.get("format", FORMAT) >= 3:
            return {}
        works = {}
        for key, receipt in self.receipts.items():
            marked, came = (self.students / key / f"{at}.json" for at in ("record", "receipt"))
            # After an interrupted run, a record may be of earlier work.
            is_newer = marked.exists() and marked.stat().st_mtime >= came.stat().st_mtime
            if stored["finished"] or is_newer:
                proofs = filter(None, self.record(key).proofs.values())
                works[key] = {fingerprint(proof.split()): receipt.digest for proof in proofs}
        return works

    @cached_property
    def receipts(self) -> dict[str, Receipt]:
        """Every student's, by key."""
        paths = sorted(self.students.glob("*/receipt.json"))
        return {path.parent.name: self._read_receipt(path) for path in paths}

    def _read_receipt(self, path: Path) -> Receipt:
        fields = load(path)
        student = Student(**fields["student"] | {"key": path.parent.name})
        if "current" in fields:
            current = Version(**fields["current"])
            seen, rivals = (tuple(Version(**v) for v in fields[at]) for at in ("seen", "rivals"))
        else:  # Format 1 has only the order of grading. Later work may have come by e-mail.
            replaced = [Version(one, student.origin) for one in fields.get("replaced", ())]
            digest, origin = fields["digest"], "folder" if replaced else student.origin
            contents = contents_of(one.read_bytes() for one in self.paths(student.key, digest))
            time, unreadable = path.stat().st_mtime, fields["unreadable"]
            current = Version(digest, origin, time=time, contents=contents, unreadable=unreadable)
            seen, rivals = (*replaced, current), ()
        # Before format 3, only the last upload was known to be late.
        uploads = [one.contents for one in seen if one.origin == "canvas"]
        on_time = fields.get("on_time", set(uploads) - set(uploads[-1:] if student.late else []))
        aliases = tuple(map(tuple, fields.get("aliases", ())))
        return Receipt(student, current, seen, rivals, aliases, tuple(sorted(on_time)))

    def save_receipt(self, receipt: Receipt) -> None:
        if receipt != self.receipts.get(key := receipt.student.key):
            save(self.students / key / "receipt.json", asdict(receipt))
            self.receipts[key] = receipt

    def paths(self, key: str, digest: str = "") -> list[Path]:
        """The files of a version: by default, of the one that counts."""
        version = self.students / key / (digest or self.receipts[key].digest)
        return sorted(path for path in version.glob("[!.]*") if path.is_file())

    def choice(self, receipt: Receipt, version: Version) -> str:
        """The command that makes a version the one that counts."""
        path = self.students / receipt.student.key / version.digest
        return f"course choose {shlex.quote(str(path))}"

    def save_files(self, key: str, digest: str, files: dict[str, bytes]) -> None:
        version = self.students / key / digest
        version.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            if not (version / name).exists() or (version / name).read_bytes() != content:
                (version / name).write_bytes(content)

    def record(self, key: str) -> Record:
        fields = load(self.students / key / "record.json")
        problems = {name: Marked(**marked) for name, marked in fields.pop("problems").items()}
        return Record(problems=problems, **fields)

    def save_record(self, key: str, record: Record) -> None:
        save(self.students / key / "record.json", asdict(record))

    def copies(self, name: str) -> dict[int, Path]:
        """The copies of a sheet in history/ by their numbers, oldest first."""
        paths = (self.path / "history").glob(f"{name}-*.csv")
        endings = ((path.stem.removeprefix(f"{name}-"), path) for path in paths)
        return dict(sorted((int(end), path) for end, path in endings if end.isdecimal()))

    def keep_copy(self, path: Path, name: str) -> Path:
        """Copy a sheet into history/, unless the latest copy of that name is the same."""
        last = max(copies := self.copies(name), default=0)
        if last and path.read_bytes() == copies[last].read_bytes():
            return copies[last]
        (self.path / "history").mkdir(exist_ok=True)
        return Path(shutil.copy2(path, self.path / f"history/{name}-{last + 1}.csv"))


def load(path: Path, latest: int = FORMAT) -> dict[str, Any]:
    """The fields of one of our JSON files, in any format up to the `latest`."""
    try:
        fields = json.loads(path.read_bytes())
        version = fields.pop("format")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged. Put back a copy of it.") from error
    if version not in range(1, latest + 1):
        raise ValueError(f"{path} has format {version}, from a later release. Upgrade to read it.")
    return dict(fields)


def save(path: Path, fields: dict[str, Any], version: int = FORMAT) -> None:
    write_whole(path, json.dumps({"format": version} | fields, ensure_ascii=False).encode())
