"""Gradescope: the autograder zip, which holds our own marking code, and the list of who is held."""

import re
import zipfile
from collections.abc import Iterator
from importlib.metadata import requires
from io import BytesIO
from pathlib import Path

import yaml

from course_tools.files import write_whole
from course_tools.grading.folder.store import Folder, new_seed
from course_tools.grading.gradescope.autograder import HELD
from course_tools.grading.running.sandbox import COURSE, Sandbox
from course_tools.page.packages import PYTHON
from course_tools.problems.checking import checked_set


def write_autograder(set_name: str, out: Path, sandbox: Sandbox, seed_from: Path | None) -> None:
    """Write the zip. It keeps the seed of the zip that it replaces, unless given a folder's."""
    checked_set(set_name)
    seed = _kept_seed(out) if out.exists() else new_seed()
    if seed_from:
        seed = Folder(seed_from).settings.seed
    needs = [line for line in requires("does-size-matter") or [] if not re.search(";.*extra", line)]
    here, job = Path(__file__).parent, f"{set_name} {sandbox.seconds:g} {sandbox.megabytes}"
    files = {
        "setup.sh": (here / "setup.sh").read_text().replace("@PYTHON@", PYTHON),
        "run_autograder": (here / "run_autograder").read_text().replace("@JOB@", job),
        "requirements.txt": "\n".join([*needs, "psutil", ""]),
        "seed": seed,
    }
    for place, folder in (COURSE | {"course_tools": here.parents[1]}).items():
        for path in sorted(folder.rglob("[!.]*.py")):
            files[f"code/{place}/{path.relative_to(folder).as_posix()}"] = path.read_text("utf-8")
    with zipfile.ZipFile(content := BytesIO(), "w") as archive:
        for name, text in files.items():
            member = zipfile.ZipInfo(name)
            mode = 0o600 if name == "seed" else 0o755 if text.startswith("#!") else 0o644
            member.create_system, member.external_attr = 3, (0o100000 | mode) << 16
            archive.writestr(member, text, zipfile.ZIP_DEFLATED)
    write_whole(out, content.getvalue())


def _kept_seed(path: Path) -> str:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.read("seed").decode()
    except (zipfile.BadZipFile, KeyError, IsADirectoryError):
        raise ValueError(f"{path} exists, and is not an autograder. Name a new .zip.") from None


def held_students(export: Path) -> Iterator[str]:
    """A line for each student who is held, from Export Submissions' zip or its metadata file."""
    try:
        for submission in yaml.safe_load(_metadata(export)).values():
            rows = (submission.get(":results") or {}).get("tests") or []
            reasons = [row["output"] for row in rows if row.get("name") == HELD]
            for reason in reasons if rows else ["The autograder gave no results."]:
                why = reason.removeprefix(f"{HELD}. ").partition(" The autograder's total")[0]
                for one in submission[":submitters"]:
                    yield f"{one.get(':name')} <{one.get(':email')}>: {why}"
    except (yaml.YAMLError, AttributeError, LookupError, TypeError):
        raise ValueError(
            f"{export} is not from Gradescope's Export Submissions. Give that zip, or the "
            "submission_metadata.yml in it."
        ) from None


def _metadata(export: Path) -> bytes:
    if not zipfile.is_zipfile(export):
        return export.read_bytes()
    with zipfile.ZipFile(export) as archive:
        names = [name for name in archive.namelist() if name.endswith("submission_metadata.yml")]
        return archive.read(min(names, key=len, default=""))
