"""The files that the site carries for running cells, in folders named after their contents.

So a browser may keep them for ever, and never mixes those of two publications.
"""

import hashlib
import shutil
import tarfile
import zipfile
from pathlib import Path
from typing import Any

from course_tools.files import digest, remove_other_caches
from course_tools.page.packages import PACKAGES, PINS, Package, fetch

HERE = Path(__file__).parent
FOLDER = "_static/in-page"
PYODIDE = "pyodide.tar.gzip"  # Some hosts would undo a file that ends in .gz or .tgz.
PYODIDE_NOTICE = """\
Pyodide {version}, unchanged, under the Mozilla Public License 2.0. It includes CPython, under the
Python Software Foundation License. Source and licence: https://github.com/pyodide/pyodide
"""


def write_assets(site: Path, library: Path) -> dict[str, Any]:
    """Write them, and say where they are in the site. Raises `Unavailable`."""
    theirs, ours = _write_packages(site), _write_scripts(site)

    def entry(path: Path) -> dict[str, Any]:
        return {"url": path.relative_to(site).as_posix(), "size": path.stat().st_size}

    def wheel(package: Package) -> dict[str, Any]:
        return entry(next((theirs / package.name).glob("*.whl")))

    own = entry(library)
    own["url"] += "?v=" + hashlib.sha256(library.read_bytes()).hexdigest()[:16]
    wheels = [package for package in PACKAGES if package.client == "pip"]
    return {
        "scripts": ours.relative_to(site).as_posix(),
        "imports": {
            one.name: entry(theirs / one.name / "index.js")["url"] for one in PACKAGES if one.module
        },
        "runtime": {
            "pyodide": entry(theirs / "pyodide" / PYODIDE),
            "kernel": entry(ours / "kernel.zip"),
            "wheels": [*(wheel(one) for one in wheels if not one.on_import), own],
            "onImport": {one.on_import: wheel(one) for one in wheels if one.on_import},
        },
    }


def _write_packages(site: Path) -> Path:
    name = hashlib.sha256(PINS.read_bytes() + Path(__file__).read_bytes()).hexdigest()[:16]
    folder = site / FOLDER / "packages" / name
    if not folder.exists():
        draft = folder.with_name("draft")
        shutil.rmtree(draft, ignore_errors=True)
        for package, file in fetch(PACKAGES).items():
            (draft / package.name).mkdir(parents=True)
            _take(package, file, draft / package.name)
        draft.rename(folder)
    remove_other_caches(folder)
    return folder


def _take(package: Package, file: Path, folder: Path) -> None:
    """Put what the site needs of a package in `folder`."""
    if package.client == "pip":
        shutil.copy(file, folder)
    elif package.module:
        with tarfile.open(file) as archive:
            for name, member in {"index.js": package.module, "LICENSE.txt": "LICENSE"}.items():
                (folder / name).write_bytes(archive.extractfile(f"package/{member}").read())  # type: ignore[union-attr]
    else:
        shutil.copy(file, folder / PYODIDE)  # still compressed, since a plain host would not do it
        (folder / "NOTICE.txt").write_text(PYODIDE_NOTICE.format(version=package.version), "utf-8")


def _write_scripts(site: Path) -> Path:
    folder = site / FOLDER / "scripts" / digest(HERE)
    shutil.copytree(HERE / "static", folder, dirs_exist_ok=True)
    with zipfile.ZipFile(folder / "kernel.zip", "w") as archive:
        for path in sorted((HERE / "kernel").glob("*.py")):
            name = path.name if path.stem == "sitecustomize" else f"_page_kernel/{path.name}"
            archive.writestr(zipfile.ZipInfo(name), path.read_bytes())
    remove_other_caches(folder)
    return folder
