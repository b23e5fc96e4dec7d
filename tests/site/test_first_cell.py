"""A downloaded notebook installs the library by itself, and keeps it up to date."""

import os
import subprocess
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from course_tools.site.first_cell import LATEST, first_cell
from course_tools.site.wheel import write_wheel

ROOT = Path(__file__).parents[2]
# Without its dependencies the library cannot be imported, so only its files are looked at.
LIST_SETS = """
import importlib.util, pathlib
folder = pathlib.Path(importlib.util.find_spec("lecture_code").origin).parent
print(*sorted(path.stem for path in folder.glob("problems/sets/[!_]*.py")))
"""


@pytest.fixture(scope="module")
def weeks(tmp_path_factory):
    """The wheels of two weeks. In the second, `_toc.yml` was edited to release another set."""
    wheels = []
    for week, pages in enumerate(
        [["exercises/products"], ["exercises/products", "exercises/depth"]]
    ):
        folder = tmp_path_factory.mktemp("week")
        (folder / "_toc.yml").touch()
        os.utime(folder / "_toc.yml", (time.time() + 60 * week,) * 2)
        wheels.append(write_wheel(folder, folder, pages))
        (folder / LATEST).write_text(wheels[-1].name)
    return wheels


@pytest.fixture
def student(new_environment, tmp_path):
    """`student(wheel)` runs a first cell in a new environment, with no network and no file."""
    home = tmp_path / "venv"
    quick = {"PIP_COMPILE": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    offline = os.environ | quick | {"PIP_NO_DEPS": "1", "PIP_NO_INDEX": "1", "PYTHONPATH": ""}

    def run(wheel, address="", before="", after=LIST_SETS, **settings):
        script = "\n".join([before, first_cell(wheel, address).source, after])
        options = {"cwd": tmp_path, "env": offline | settings, "capture_output": True, "text": True}
        result = subprocess.run([home / "bin/python", "-"], input=script, check=False, **options)
        return result.stdout.strip() + result.stderr

    run.packages = new_environment(home)
    return run


@contextmanager
def serving(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_with_no_address_a_later_notebook_upgrades_and_an_earlier_never_downgrades(student, weeks):
    assert student(weeks[0]) == "products"
    loaded = "import sys; sys.modules['lecture_code.problems'] = 'last week'"
    gone = "assert 'lecture_code.problems' not in sys.modules" + LIST_SETS
    assert student(weeks[1], before=loaded, after=gone) == "depth products"
    assert student(weeks[0]) == "depth products"


def test_an_earlier_notebook_gets_the_current_problems_from_the_site(student, weeks):
    assert student(weeks[0]) == "products"
    with serving(weeks[1].parent) as address:
        assert student(weeks[0], address) == "depth products"


@pytest.mark.parametrize(
    "latest", [None, "<html>Log in</html>", "does_size_matter-9-py3-none-any.whl"]
)
def test_a_site_that_fails_does_not_stop_the_notebook(latest, student, weeks, tmp_path):
    if latest:
        (tmp_path / LATEST).write_text(latest)
    with serving(tmp_path) as address:
        assert student(weeks[0], address) == "products"


def test_the_wheel_of_the_first_release_is_replaced(student, weeks):
    files = {
        "lecture_code/__init__.py": "",
        "lecture_code/problems/sets/common.py": "",
        "does_size_matter-0.1.0.dist-info/METADATA": "Name: does-size-matter\nVersion: 0.1.0\n",
    }
    files["does_size_matter-0.1.0.dist-info/RECORD"] = "".join(
        f"{name},,\n" for name in [*files, "does_size_matter-0.1.0.dist-info/RECORD"]
    )
    for name, text in files.items():
        (student.packages / name).parent.mkdir(parents=True, exist_ok=True)
        (student.packages / name).write_text(text)
    assert student(weeks[0]) == "products"


def test_an_instructors_copy_is_left_alone(student, weeks):
    assert student(weeks[0], PYTHONPATH=str(ROOT)) == ""
    assert not (student.packages / "lecture_code").exists()
    assert student(weeks[0]) == "products"
    (student.packages / "course_tools").mkdir()  # As after `pip install .`
    assert student(weeks[1]) == "products"


def test_a_failure_says_why_and_does_not_print_the_wheel(student, weeks):
    message = student(weeks[0], PIP_NO_DEPS="0")
    assert "could not be installed" in message
    assert "No matching distribution" in message
    assert len(message) < 5000


def test_the_cell_leaves_no_name_behind(weeks):
    names = {}
    exec(first_cell(weeks[0], "").source, names)
    assert set(names) == {"__builtins__"}
