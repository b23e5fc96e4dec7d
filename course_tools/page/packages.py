"""The pinned packages: fetched by npm and pip into a cache, and checked against their hashes."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

PINS = Path(__file__).with_name("pins.toml")
_PINNED = tomllib.loads(PINS.read_text(encoding="utf-8"))
PYTHON, PLATFORM = _PINNED["python"]["version"], _PINNED["python"]["platform"]
MOST_SECONDS = 600


class Unavailable(Exception):
    """The packages cannot be had. The message says why."""


@dataclass(frozen=True)
class Package:
    """One entry of pins.toml."""

    client: str
    name: str
    version: str
    sha256: str
    module: str = ""
    on_import: str = ""

    def cached(self) -> Path | None:
        """Its file in the cache, if that is there and whole."""
        files = (cache_folder() / self.sha256).glob("*")
        return next((file for file in files if _sha256(file) == self.sha256), None)


PACKAGES = [
    Package(client, name, **pin)
    for client in ("npm", "pip")
    for name, pin in _PINNED[client].items()
]


def cache_folder() -> Path:
    """Shared by every course and build of this user."""
    return Path(os.environ.get("COURSE_CACHE") or user_cache_path("does-size-matter"))


def fetch(packages: list[Package]) -> dict[Package, Path]:
    """The file of each package. Only what the cache lacks is downloaded."""
    try:
        files = {package: package.cached() for package in packages}
        for client, command in (("npm", _npm_pack), ("pip", _pip_download)):
            if lacking := [one for one in packages if one.client == client and not files[one]]:
                _download(command(lacking), lacking)
                files |= {package: package.cached() for package in lacking}
    except OSError as error:
        raise Unavailable(f"the cache in {cache_folder()} cannot be used: {error}") from error
    if wrong := [f"{one.name} {one.version}" for one, file in files.items() if not file]:
        raise Unavailable(f"the download of {', '.join(wrong)} does not have the pinned hash")
    return {package: file for package, file in files.items() if file}


def _npm_pack(packages: list[Package]) -> list[str]:
    if not (npm := shutil.which("npm")):
        raise Unavailable("npm, which fetches Pyodide, is not installed. It comes with Node.js")
    options = ["--ignore-scripts", "--fetch-retries=0", "--fetch-timeout=60000", "--loglevel=error"]
    return [npm, "pack", *options, *(f"{one.name}@{one.version}" for one in packages)]


def _pip_download(packages: list[Package]) -> list[str]:
    options = ["--quiet", "--retries=1", "--no-deps", "--only-binary=:all:"]
    target = [f"--python-version={PYTHON}", f"--platform={PLATFORM}"]
    wanted = (f"{one.name}=={one.version}" for one in packages)
    return [sys.executable, "-m", "pip", "download", *options, *target, *wanted]


def _download(command: list[str], packages: list[Package]) -> None:
    """Run the client in an empty folder, and move what has a pinned hash into the cache."""
    client, pinned = packages[0].client, {package.sha256 for package in packages}
    cache_folder().mkdir(parents=True, exist_ok=True)
    print(f"Fetching {len(packages)} packages for Python in the page, with {client}", flush=True)
    with tempfile.TemporaryDirectory(dir=cache_folder()) as folder:
        try:
            result = subprocess.run(
                command, cwd=folder, capture_output=True, errors="replace", timeout=MOST_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise Unavailable(f"{client} did not finish in {MOST_SECONDS} seconds") from None
        if result.returncode:
            raise Unavailable(f"{client} failed, and said:\n{result.stderr.strip()[-1000:]}")
        for file in Path(folder).iterdir():
            if (sha256 := _sha256(file)) in pinned:
                (cache_folder() / sha256).mkdir(exist_ok=True)
                file.replace(cache_folder() / sha256 / file.name)


def _sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()
