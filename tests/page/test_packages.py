"""Getting the runtime, and doing without it. Deno asks a registry of our own, and npm is absent."""

import base64
import hashlib
import io
import json
import os
import tarfile
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from toy_course import write_toy_course

from course_tools.page.packages import MODULES, PACKAGES, Package, Unavailable, fetch

FILES = {"dist/index.js": b"export default 1", "LICENSE": b"Free."}
SHA256 = hashlib.sha256(b"export default 1Free.").hexdigest()
PACKAGE = Package("npm", "thing", "1.0.0", SHA256)


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """The one that the user's .npmrc names. `registry(files)` makes those the package `thing`."""
    handler = partial(SimpleHTTPRequestHandler, directory=str(tmp_path))
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    address = f"http://127.0.0.1:{server.server_port}/"
    (tmp_path / ".npmrc").write_text(f"registry={address}")
    for name in ("HOME", "USERPROFILE", "PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("NPM_CONFIG_REGISTRY", raising=False)
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "cache"))

    def publish(files):
        about = {"name": "thing", "version": "1.0.0", "scripts": {"postinstall": "exit 1"}}
        with tarfile.open(tmp_path / "thing.tgz", "w:gz") as archive:
            for name, content in (files | {"package.json": json.dumps(about).encode()}).items():
                member = tarfile.TarInfo(f"package/{name}")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
        hashed = base64.b64encode(hashlib.sha512((tmp_path / "thing.tgz").read_bytes()).digest())
        about["dist"] = {"tarball": f"{address}thing.tgz", "integrity": f"sha512-{hashed.decode()}"}
        listing = {"name": "thing", "dist-tags": {}, "versions": {"1.0.0": about}}
        (tmp_path / "thing").write_text(json.dumps(listing))

    with server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}).start()
        yield publish
        server.shutdown()


def test_a_package_is_fetched_once_and_again_if_it_is_damaged(registry, tmp_path):
    registry(FILES)
    file = fetch([PACKAGE]) / "thing/dist/index.js"
    (tmp_path / "thing").unlink()
    assert (fetch([PACKAGE]) / "thing/LICENSE").read_bytes() == b"Free."
    file.write_bytes(b"export def")
    with pytest.raises(Unavailable, match=r"(?s)Deno failed.*thing"):
        fetch([PACKAGE])
    registry(FILES)
    fetch([PACKAGE])
    assert file.read_bytes() == FILES["dist/index.js"]


def test_a_download_with_another_hash_is_not_kept(registry, tmp_path):
    registry(FILES | {"dist/index.js": b"export default 2"})
    with pytest.raises(Unavailable, match=r"thing 1\.0\.0 came without the pinned hash"):
        fetch([PACKAGE])
    assert not list((tmp_path / "cache").iterdir())


def test_packages_that_share_a_hash_are_whole_only_together(registry):
    registry(FILES)
    pair = [replace(PACKAGE, files=[file]) for file in FILES]
    (fetch(pair) / "thing/LICENSE").write_bytes(b"Dear.")
    assert (fetch(pair) / "thing/LICENSE").read_bytes() == b"Free."
    with pytest.raises(Unavailable, match="without the pinned hash"):
        fetch(pair[:1])


def test_every_package_has_an_exact_version_and_a_hash():
    assert len({package.sha256 for package in PACKAGES}) == len(PACKAGES) - len(MODULES) + 1
    for package in PACKAGES:
        assert len(bytes.fromhex(package.sha256)) == 32
        assert package.version.replace(".", "").isdigit()


def test_without_the_packages_the_site_has_no_buttons_and_ci_fails(registry, course, tmp_path):
    root = write_toy_course(tmp_path / "toy")
    chapter = root / "chapters/squares.md"
    chapter.write_text(
        chapter.read_text("utf-8").replace("lc.explore.taylor_terms()", "1"), "utf-8"
    )
    result = course("build", root, env=os.environ | {"CI": ""})
    assert result.returncode == 0, result.stderr
    assert "no Run or Check buttons, because Deno failed" in result.stdout
    assert "page-data" not in (root / "_build/html/chapters/squares.html").read_text("utf-8")
    assert not (root / "_build/html/_static/in-page").exists()
    result = course("build", root, env=os.environ | {"CI": "true"})
    assert result.returncode and "cannot be had: Deno failed" in result.stderr
