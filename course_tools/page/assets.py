"""The files that the site carries for running cells, in folders named after their contents.

So a browser may keep them for ever, and never mixes those of two publications.
"""

import os
import shutil
import zipfile
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.errors import SphinxError

from course_tools.files import digest, remove_other_caches
from course_tools.page.packages import MODULES, PYODIDE, WHEELS, Package, Unavailable, fetch
from course_tools.site import notebooks
from course_tools.site.wheel import wheel_in

HERE = Path(__file__).parent
FOLDER = "_static/in-page"
PYODIDE_NOTICE = f"""\
Pyodide {PYODIDE.version}, unchanged, under the Mozilla Public License 2.0. It includes CPython,
under the Python Software Foundation License. Source and licence: https://github.com/pyodide/pyodide
"""


def write_assets(assets: dict[str, Any], app: Sphinx, _: Any) -> None:
    """Write them, and put their addresses in `assets`."""
    if app.builder.name != "html":
        return
    site = Path(app.outdir)
    try:
        assets |= _write_all(site, fetch())
    except Unavailable as reason:
        if os.environ.get("CI"):
            raise SphinxError(f"Python for the page cannot be had: {reason}") from None
        shutil.rmtree(site / FOLDER, ignore_errors=True)
        print(f"This site will have no Run or Check buttons, because {reason}", flush=True)


def _write_all(site: Path, cache: Path) -> dict[str, Any]:
    ours, library = _write_scripts(site), wheel_in(site / notebooks.FOLDER)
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
