"""The autograder zip, unpacked into Gradescope's layout and run."""

import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
import yaml
from grading.handins import (
    FULL,
    QUESTIONS,
    SET,
    ipynb,
    model,
    only_proofs,
    printed,
    solved,
    write_folder,
)

from course_tools.grading.folder.store import Folder
from course_tools.page.packages import PYTHON


@pytest.fixture(scope="module")
def autograder(course, tmp_path_factory):
    path = tmp_path_factory.mktemp("gradescope") / "autograder.zip"
    assert "Autograder points: 80" in course("gradescope", SET.name, "--out", path).stdout
    return path


@pytest.fixture(scope="module")
def source(autograder):
    """The zip unpacked, and compiled so that each run need not."""
    with zipfile.ZipFile(autograder) as archive:
        archive.extractall(folder := autograder.with_name("source"))
    compileall.compile_dir(folder / "code", quiet=1)
    return folder


@pytest.fixture
def root(source):
    if os.geteuid() != 0:
        pytest.skip("Gradescope starts the autograder as root")
    # Not tmp_path, which is closed to other users and so would hide the seed by itself.
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(source, Path(folder, "source"))
        shutil.copy(Path(folder, "source/run_autograder"), folder)
        Path(folder, "results").mkdir()
        Path(folder, "results").chmod(0o777)
        yield Path(folder)


def run(root, files):
    write_folder(root / "submission", files)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    subprocess.run(["bash", root / "run_autograder"], env=environment, check=True)
    return json.loads((root / "results/results.json").read_text())


def test_it_gives_the_same_marks(root):
    cells = solved(
        multiplier="def multiplier(eps, R):\n    import ctypes; ctypes.string_at(0)",
        safe_radius=model()["safe_radius"].replace("\n", "\n    import scipy.optimize, sympy\n", 1),
    )
    results = run(root, {"hw (1).ipynb": ipynb(cells)})
    tests, proofs = results["tests"][: len(FULL)], results["tests"][len(FULL) :]
    assert results["score"] == 70
    assert [one["name"] for one in proofs] == [f"{name}: marked by hand" for name in QUESTIONS]
    assert not any("score" in one for one in proofs)
    assert {test["name"]: test["score"] for test in tests} == FULL | {"multiplier": 0}
    assert {test["name"]: test["max_score"] for test in tests} == FULL
    assert {test["visibility"] for test in tests} == {"after_published"}


def test_answers_cannot_read_the_seed_or_write_the_results(root):
    tries = {
        "multiplier": f"open('{root}/source/seed')",
        "safe_radius": f"open('{root}/results/results.json', 'w')",
        "quadratic_form": f"open('{root}/source/code/lecture_code/__init__.py', 'a')",
        "complex_multiplier": "import os; os.setuid(0)",
    }
    script = "\n".join(f"def {name}(*arguments):\n    {line}" for name, line in tries.items())
    tests = run(root, {"hw.py": script.encode()})["tests"]
    assert {test["name"] for test in tests if "PermissionError" in test["output"]} == set(tries)


def test_a_student_is_told_at_once_what_could_not_be_marked(root):
    results = run(root, {"hw.ipynb": b'{"cells'})
    assert "NOT MARKED. hw.ipynb is cut short" in results["output"]
    assert results["visibility"] == "visible"
    assert not any("score" in test for test in results["tests"])


def test_the_zip_has_gradescopes_files_and_no_solutions(autograder):
    with zipfile.ZipFile(autograder) as archive:
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o111
            subprocess.run(["bash", "-n"], input=archive.read(script), check=True)
        assert f"--python {PYTHON} ".encode() in archive.read("setup.sh")
        assert b"numpy" in archive.read("requirements.txt")
        assert not any(b"def gate_rows" in archive.read(name) for name in archive.namelist())


def test_the_seed_is_kept_or_shared(autograder, course, grade_class, tmp_path, out):
    def seed(*options):
        course("gradescope", SET.name, "--out", copy, *options)
        return zipfile.Path(copy, "seed").read_text()

    copy = shutil.copy(autograder, tmp_path)
    assert seed() == zipfile.Path(autograder, "seed").read_text()
    grade_class({"ada.ipynb": ipynb(only_proofs())})
    assert seed("--seed-from", out) == Folder(out).settings.seed


def test_an_answer_that_lacks_a_package_has_no_score_and_the_rest_do(root):
    cells = solved(multiplier="def multiplier(eps, R):\n    import absent")
    tests = run(root, {"hw.ipynb": ipynb(cells)})["tests"]
    assert tests[0]["name"] == "NOT MARKED"
    assert {test["name"] for test in tests if "score" in test} == FULL.keys() - {"multiplier"}


def test_the_student_learns_of_a_held_answer_and_the_instructor_can_list_it(root, course, tmp_path):
    cells = solved(multiplier="def multiplier(eps, R):\n    raise ValueError(f'secret {eps}')")
    saved = printed("multiplier: 10 of 10 points (8 of 8 cases pass).\n")
    results = run(root, {"hw.ipynb": ipynb(cells, outputs=saved)})
    both = "gives multiplier 10 of 10 points, and marking gives it 0."
    assert both in results["output"]
    assert results["score"] == 70
    assert {one["visibility"] for one in results["tests"] if "secret" in one["output"]} == {
        "after_published"
    }

    fine = results | {"tests": results["tests"][1:]}
    metadata = {
        f"submission_{name}": {
            ":submitters": [{":name": name, ":email": f"{name}@example.org"}],
            ":results": outcome,
        }
        for name, outcome in [("ada", results), ("ben", fine), ("cy", None)]
    }
    export = tmp_path / "submissions.zip"
    with zipfile.ZipFile(export, "w") as archive:
        archive.writestr("assignment_1_export/submission_metadata.yml", yaml.safe_dump(metadata))
    assert course("held", export).stdout.splitlines() == [
        "2 held.",
        f"  ada <ada@example.org>: The saved self-check {both}",
        "  cy <cy@example.org>: The autograder gave no results.",
    ]
    assert "not from Gradescope's" in course("held", root / "run_autograder").stderr
