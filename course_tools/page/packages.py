"""The pinned packages: fetched by Deno and pip into a cache, and checked against their hashes."""

import hashlib
import os
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from deno import find_deno_bin
from platformdirs import user_cache_path

_PINNED = tomllib.loads(Path(__file__).with_name("pins.toml").read_text(encoding="utf-8"))
PYTHON, PLATFORM = _PINNED["python"]["version"], _PINNED["python"]["platform"]
MOST_SECONDS = 600


class Unavailable(Exception):
    """The packages cannot be had. The message says why."""


@dataclass(frozen=True)
class Package:
    """One entry of pins.toml: the `files` that we take from it, and their hash."""

    registry: str
    name: str
    version: str
    sha256: str
    files: Sequence[str] = ("dist/index.js", "LICENSE")
    on_import: bool = False

    def paths(self) -> list[Path]:
        """Where its files are, within the folder that `fetch` gives."""
        return [Path(self.name if self.registry == "npm" else "wheels", one) for one in self.files]


MODULES = [
    Package("npm", name, sha256=_PINNED["modules"]["sha256"], **pin)
    for name, pin in _PINNED["modules"]["npm"].items()
]
WHEELS = [Package("pypi", name, **pin) for name, pin in _PINNED["pypi"].items()]
PYODIDE = Package("npm", "pyodide", **_PINNED["npm"]["pyodide"])
PACKAGES = [PYODIDE, *WHEELS, *MODULES]


def fetch(packages: Sequence[Package] = PACKAGES) -> Path:
    """A folder that holds the packages' files, such as `pyodide/pyodide.mjs` and `wheels/*.whl`.

    It is in a cache that all this user's courses share. Only what that lacks is downloaded.
    """
    cache = Path(os.environ.get("COURSE_CACHE") or user_cache_path("does-size-matter")).absolute()
    folder = cache / hashlib.sha256(repr(packages).encode()).hexdigest()[:16]
    try:
        if lacking := _lacking(packages, folder):
            print(f"Fetching {len(lacking)} packages: Pyodide, and what goes with it", flush=True)
            cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                _download(lacking, Path(scratch), folder)
    except OSError as error:
        raise Unavailable(f"the cache in {cache} cannot be filled: {error}") from error
    return folder


def _lacking(packages: Sequence[Package], folder: Path) -> list[Package]:
    """Those that are not whole in the folder. A hash covers the files that share it, in order."""
    found = {one.sha256: hashlib.sha256() for one in packages}
    for one in packages:
        for path in filter(Path.is_file, map(folder.joinpath, one.paths())):
            found[one.sha256].update(path.read_bytes())
    return [one for one in packages if found[one.sha256].hexdigest() != one.sha256]


def _download(packages: list[Package], scratch: Path, folder: Path) -> None:
    """Run the clients in `scratch`, and if all has its pinned hash, put it in `folder`."""
    came = scratch / "node_modules"
    if npm := [f"npm:{one.name}@{one.version}" for one in packages if one.registry == "npm"]:
        (scratch / "package.json").write_text("{}")
        _run("Deno", [find_deno_bin(), "install", "--quiet", *npm], scratch)
    if wheels := [f"{one.name}=={one.version}" for one in packages if one.registry == "pypi"]:
        options = ["--quiet", "--retries=1", "--no-deps", "--only-binary=:all:"]
        target = [f"--python-version={PYTHON}", f"--platform={PLATFORM}", f"--dest={came}/wheels"]
        _run("pip", [sys.executable, "-m", "pip", "download", *options, *target, *wheels], scratch)
    if wrong := ", ".join(f"{one.name} {one.version}" for one in _lacking(packages, came)):
        raise Unavailable(f"{wrong} came without the pinned hash")
    for path in (path for one in packages for path in one.paths()):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (came / path).replace(folder / path)


def _run(client: str, command: list[str], folder: Path) -> None:
    # Deno would not otherwise trust the certificates that an institution adds to the system's.
    settings = {"DENO_TLS_CA_STORE": "system,mozilla", **os.environ}
    settings |= {"DENO_DIR": str(folder / "deno"), "DENO_NO_UPDATE_CHECK": "1", "NO_COLOR": "1"}
    try:
        subprocess.run(
            command, cwd=folder, env=settings, capture_output=True, timeout=MOST_SECONDS, check=True
        )
    except subprocess.TimeoutExpired:
        raise Unavailable(f"{client} did not finish in {MOST_SECONDS} seconds") from None
    except subprocess.CalledProcessError as error:
        said = error.stderr.decode(errors="replace").strip()[-1000:]
        raise Unavailable(f"{client} failed, and said:\n{said}") from None
