"""Copy what students may see into a folder of its own, and touch nothing else there."""

import json
from contextlib import suppress
from pathlib import Path

from course_tools.files import write_whole
from course_tools.paths import GRADED, PDF_FOLDER, PUBLISHED
from course_tools.site.build import build, settings_of
from course_tools.site.notebooks import FOLDER
from course_tools.site.wheel import wheel_in

FORMAT = 1
# What a host or a new repository puts in the folder before anything is published.
HOSTS_FILES = {".git", ".gitattributes", ".gitignore", ".DS_Store", "CNAME", "LICENSE", "README.md"}
SOURCES = ("_*.yml", "chapters/*.*", "exercises/*.*", "chapters/*/*.py", "exercises/sets/*.py")


def publish(course: Path, target: Path, out: Path | None) -> None:
    """Build the course, and make `target` an exact copy of its site."""
    target, out = target.resolve(), (out or course / "_build").resolve()
    if target.is_relative_to(out):
        raise ValueError(f"{target} is inside the build folder: choose another")
    before = _published_before(target)
    if marks := [*target.rglob(GRADED), *(out / "html").rglob(GRADED)]:
        raise ValueError(f"{marks[0].parent} holds marks, which would be published: move it away")
    _require_fresh_pdfs(course, out / "html")
    site = build(course, out)
    paths = (path for path in site.rglob("[!.]*") if path.is_file())
    files = {path.relative_to(site).as_posix(): path.read_bytes() for path in paths} | {
        ".nojekyll": b"",  # or GitHub Pages hides every folder whose name starts with _
        ".binder/runtime.txt": b"python-3.12\n",
        ".binder/requirements.txt": f"./{FOLDER}/{wheel_in(site / FOLDER).name}\n".encode(),
    }
    # Recorded first, so that a run that is interrupted can be repeated.
    _record(target, {*before, *files})
    for name in before - set(files):
        if (path := (target / name).resolve()).is_relative_to(target):
            path.unlink(missing_ok=True)
            with suppress(OSError):  # the folder goes only if it is now empty
                path.parent.rmdir()
    for name, content in files.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes(content)
    _record(target, set(files))
    print(f"Published {len(files):,} files in {target}")
    if not settings_of(course).get("html_baseurl"):
        print(
            "html.baseurl is empty in _config.yml. Set it to the site's address, so that a notebook"
            " links back to the book, and fetches your later changes to the problems by itself."
        )


def _published_before(target: Path) -> set[str]:
    """The files of the last publication. Refuses a folder that is in use for something else."""
    if (target / PUBLISHED).is_file():
        record = json.loads((target / PUBLISHED).read_bytes())
        if record["format"] > FORMAT:
            raise ValueError(f"{target} was published by a later release of `course`")
        return set(record["files"])
    if target.exists() and (others := {path.name for path in target.iterdir()} - HOSTS_FILES):
        raise ValueError(
            f"{target} already holds {min(others)}, which would be published too or overwritten: "
            "choose a new or empty folder"
        )
    return set()


def _require_fresh_pdfs(course: Path, site: Path) -> None:
    sources = [path for pattern in (*SOURCES, "lecture_*/**/*.py") for path in course.glob(pattern)]
    if (logo := course / str(settings_of(course).get("html_logo"))).is_file():
        sources.append(logo)
    newest = max(sources, key=lambda path: path.stat().st_mtime)
    for pdf in (site / PDF_FOLDER).glob("*.pdf"):
        if pdf.stat().st_mtime < newest.stat().st_mtime:
            raise ValueError(
                f"{pdf.name} is older than {newest.name}: run `course pdf` again, "
                f"or delete {pdf.parent} to publish without PDFs"
            )


def _record(target: Path, names: set[str]) -> None:
    target.mkdir(parents=True, exist_ok=True)
    record = {"format": FORMAT, "files": sorted(names)}
    write_whole(target / PUBLISHED, json.dumps(record, indent=0).encode())
