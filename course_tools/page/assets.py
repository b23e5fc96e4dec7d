"""The files that the site carries for running cells, in folders named after their contents.

So a browser may keep them for ever, and never mixes those of two publications.
"""

import shutil
import zipfile
from pathlib import Path
from typing import Any

from course_tools.files import digest, remove_other_caches
from course_tools.page.packages import MODULES, PYODIDE, WHEELS, Package, fetch

HERE = Path(__file__).parent
FOLDER = "_static/in-page"
PYODIDE_NOTICE = f"""\
Pyodide {PYODIDE.version}, unchanged, under the Mozilla Public License 2.0. It includes CPython,
under the Python Software Foundation License. Source and licence: https://github.com/pyodide/pyodide
"""


def write_assets(site: Path, library: Path) -> dict[str, Any]:
    """Write them, and say where they are in the site. Raises `Unavailable`."""
    cache, ours = fetch(), _write_scripts(site)
    theirs = site / FOLDER / "packages" / cache.name

    def entry(path: Path, query: str = "") -> dict[str, Any]:
        return {"url": path.relative_to(site).as_posix() + query, "size": path.stat().st_size}

    def copied(package: Package) -> list[dict[str, Any]]:
        folder = theirs / package.name  # No file stays under dist/, which many repositories ignore.
        folder.mkdir(parents=True, exist_ok=True)
        return [entry(Path(shutil.copy2(cache / path, folder))) for path in package.paths()]

    own = [entry(library, f"?v={digest(library)}"), entry(ours / "kernel.zip")]
    runtime = {
        "pyodide": copied(PYODIDE),
        "archives": own + [copied(one)[0] for one in WHEELS if not one.on_import],
        "onImport": {one.name: copied(one)[0] for one in WHEELS if one.on_import},
    }
    imports = {one.name: copied(one)[0]["url"] for one in MODULES}
    (theirs / "pyodide/NOTICE.txt").write_text(PYODIDE_NOTICE, "utf-8")
    remove_other_caches(theirs)
    return {"scripts": ours.relative_to(site).as_posix(), "runtime": runtime, "imports": imports}


def _write_scripts(site: Path) -> Path:
    folder = site / FOLDER / "scripts" / digest(HERE)
    shutil.copytree(HERE / "static", folder, dirs_exist_ok=True)
    with zipfile.ZipFile(folder / "kernel.zip", "w") as archive:
        for path in sorted((HERE / "kernel").glob("*.py")):
            archive.writestr(zipfile.ZipInfo(f"_page_kernel/{path.name}"), path.read_bytes())
    remove_other_caches(folder)
    return folder
