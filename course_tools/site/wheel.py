"""The students' wheel: the library and the released problem sets, with no instructor's tool."""

import time
from collections.abc import Collection
from importlib.metadata import metadata, requires
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from course_tools.files import library_folders

DISTRIBUTION = "does-size-matter"
SETS = "lecture_code/problems/sets"


def write_wheel(folder: Path, root: Path, pages: Collection[str]) -> Path:
    """Build the wheel into `folder`, with the sets that are among the `pages` of the course.

    Its version ends in the time of the last edit, so that pip takes any change for an upgrade.
    """
    # Imported late, when the build has put the course's own library on the path.
    from lecture_code.problems.sets import FOLDER, SET_NAMES

    installed, (library, engine, figures) = metadata(DISTRIBUTION), library_folders()
    released = [FOLDER / f"{name}.py" for name in SET_NAMES if f"exercises/{name}" in pages]
    shared_by_sets = FOLDER.glob("_[!_]*.py")
    places = {path: f"{SETS}/{path.name}" for path in (*released, *shared_by_sets)}
    places |= {path: f"lecture_code/explore/{path.name}" for path in figures.glob("[!.]*.py")}
    modules = engine.rglob("[!.]*.py")
    places |= {path: path.relative_to(engine.parent).as_posix() for path in modules}
    sources = [*library.rglob("*.py"), *places, *root.glob("_toc.yml")]
    edited = time.gmtime(max(path.stat().st_mtime for path in sources))
    project = {
        "name": DISTRIBUTION,
        "version": f"{installed['Version']}.post{time.strftime('%Y%m%d%H%M%S', edited)}",
        "description": installed["Summary"],
        "license": installed["License-Expression"],
        "requires-python": installed["Requires-Python"],
        "dependencies": [need for need in requires(DISTRIBUTION) or () if "extra ==" not in need],
    }
    contents = {
        "ignore-vcs": True,
        "packages": [library.name],
        "exclude": [".*", f"{SETS}/*", f"!{SETS}/__init__.py"],
        "force-include": {str(path): place for path, place in places.items()},
    }
    builder = WheelBuilder(
        str(library.parent), config={"project": project, "tool": {"hatch": {"build": contents}}}
    )
    return Path(next(builder.build(directory=str(folder), versions=["standard"])))


def wheel_in(folder: Path) -> Path:
    """The wheel that `write_wheel` put there."""
    return next(folder.glob("*.whl"))
