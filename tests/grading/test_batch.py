"""`course grade` on whole classes: its files, the kept seed, and runs that go wrong."""

import multiprocessing
import os
import re
import shlex
import signal
import subprocess
import sys
import time

import pytest
from grading.handins import (
    NAMES,
    QUESTIONS,
    ROOT,
    SET,
    code,
    enter,
    ipynb,
    marks,
    only_proofs,
    read_rows,
    solved,
    write_folder,
    write_zip,
)

from course_tools.grading import batch
from course_tools.grading.export.upload import export
from course_tools.grading.folder.store import Folder

QUICK = ipynb(only_proofs())


@pytest.fixture
def pool():
    """Here the marking is done in processes, as it really is."""


def test_a_moodle_download_from_start_to_finish(course, sandbox, tmp_path, out):
    names = {"1": "Zoë Ångström", "2": "李雷", "3": "=1+1", "4": "مثال"}
    works = [ipynb(solved()), QUICK, QUICK, QUICK[:99]]
    paths = [f"{name}_{number}_assignsubmission_file/hw.ipynb" for number, name in names.items()]
    source = write_zip(tmp_path / "moodle.zip", dict(zip(paths, works, strict=True)))
    result = course("grade", SET.name, source, "--out", out)
    assert "0 graded, 3 pending, 1 held" in result.stdout
    assert "4/4" in result.stderr
    rows = marks(out)
    items = [item.name for item in SET.items]
    assert list(rows["1"]) == ["student", "student_id", "status", *items, "total"]
    assert {i: row["student"] for i, row in rows.items()} == names | {"3": "'=1+1"}
    assert [rows["1"][name] for name in ("multiplier", "exact_gate", "total")] == ["10", "", ""]
    assert {rows["4"][name] for name in [*items, "total"]} == {""}
    assert "'=1+1" in {row["student"] for row in read_rows(out / "hand-marks.csv")}
    assert len(list(out.glob("feedback/*.html"))) == 4

    enter(out, "1", exact_gate="7.5", one_neuron="0")
    course("grade", SET.name, source, "--out", out)
    assert (marks(out)["1"]["status"], marks(out)["1"]["total"]) == ("graded", "87.5")


def test_the_guide_can_be_followed(course, sandbox, out):
    guide = (ROOT / "docs/grading.md").read_text(encoding="utf-8")
    grade, export = (
        [str(out) if word == "marked" else word for word in shlex.split(line)]
        for line in re.findall(r"^course (.*example-class.*)$", guide, re.MULTILINE)
    )
    assert course(*grade, cwd=ROOT).stdout.splitlines()[0] in guide
    assert max(float(row[name] or 0) for row in marks(out).values() for name in NAMES) < 10
    enter(out, "101", exact_gate="2", one_neuron="0")
    assert course(*export, cwd=ROOT).stdout.splitlines()[0] in guide


def test_the_seed_is_kept_and_differs_between_folders(grade_class, out, tmp_path):
    files = {"ada.ipynb": ipynb(solved(multiplier="def multiplier(eps, R):\n    return 1 / 0"))}

    def result():
        grade_class(files)
        (key,) = Folder(out).receipts
        record = Folder(out).record(key)
        (out / "students" / key / "record.json").unlink()
        return record

    first = result()
    assert result() == first
    out.rename(tmp_path / "earlier")
    assert result() != first


def test_a_second_run_marks_only_what_changed(grade_class, out):
    grade_class({"ada.ipynb": QUICK, "ben.ipynb": QUICK})
    before = {path: path.stat().st_mtime_ns for path in out.glob("students/*/record.json")}
    grade_class({"ada.ipynb": QUICK, "ben.ipynb": ipynb(only_proofs("Better."))})
    assert sum(path.stat().st_mtime_ns != then for path, then in before.items()) == 1


@pytest.mark.skipif(multiprocessing.get_all_start_methods()[0] != "fork", reason="patches by fork")
@pytest.mark.parametrize("fail", [lambda: 1 / 0, lambda: os._exit(1)], ids=["raises", "dies"])
def test_a_failing_judge_holds_one_student(fail, grade_class, out, monkeypatch):
    mark_files = batch.mark_files
    monkeypatch.setattr(
        batch, "mark_files", lambda *a: fail() if "c.ipynb" in a[2] else mark_files(*a)
    )
    files = {f"{name}.ipynb": QUICK for name in "abcde"}
    grade_class(files)
    assert [row["status"][0] for row in marks(out).values()] == list("pphpp")
    monkeypatch.undo()
    grade_class(files)
    assert marks(out)["c"]["status"] == "pending"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_loses_nothing(how, grade_class, tmp_path, out):
    grade_class({"ada.ipynb": QUICK})
    enter(out, "ada", exact_gate="4", one_neuron="5")
    sheet = (out / "hand-marks.csv").read_bytes()
    started = tmp_path / "started"
    wait = f"import time\nwith open('{started}', 'x'): time.sleep(3)"
    late = write_folder(tmp_path / "late", {"ben.ipynb": ipynb([code(wait), *solved()])})
    command = [sys.executable, "-m", "course_tools", "grade", SET.name, late, "--out", out]
    with subprocess.Popen(
        [*command, "--trust-submissions"],
        start_new_session=True,
        # Tests that were started in the background inherit the ignoring of Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not started.exists() and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, how)
    assert process.returncode in (130, -signal.SIGKILL)
    assert (out / "hand-marks.csv").read_bytes() == sheet
    with pytest.raises(ValueError, match="did not finish"):
        export(out, tmp_path / "any.csv", tmp_path / "upload.csv")
    grade_class({"ada.ipynb": QUICK})
    assert (marks(out)["ada"]["total"], marks(out)["ben"]["multiplier"]) == ("9", "10")


def test_an_edited_marks_file_is_kept(grade_class, out):
    grade_class({"ada.ipynb": QUICK})
    edited = (out / "marks.csv").read_bytes().replace(b"pending,0", b"pending,3")
    (out / "marks.csv").write_bytes(edited)
    with pytest.raises(ValueError, match=r"changed in marks\.csv"):
        export(out, out / "any.csv", out / "upload.csv")
    assert "marks-1.csv" in " ".join(grade_class({"ada.ipynb": QUICK}).notices)
    assert (out / "history/marks-1.csv").read_bytes() == edited


def test_rubrics_may_be_kept_elsewhere_and_the_place_is_remembered(grade_class, tmp_path, out):
    tables = "".join(
        f'[{name}]\nproof = "Made up."\ncriteria = [{{points = 10, text = "Kept elsewhere."}}]\n'
        for name in QUESTIONS
    )
    folder = write_folder(tmp_path / "key", {f"{SET.name}.toml": f"format = 1\n{tables}".encode()})
    grade_class({"ada.ipynb": QUICK}, solutions=folder)
    grade_class({"ada.ipynb": QUICK})
    assert "Kept elsewhere." in (out / "proofs/exact_gate.html").read_text()
    assert "Kept elsewhere." not in next(out.glob("feedback/*")).read_text()


def test_a_wrong_folder_is_refused_and_left_alone(grade_class, course, tmp_path, out):
    write_folder(out, {"marks.csv": b"mine"})
    with pytest.raises(ValueError, match="not empty"):
        grade_class({"ada.ipynb": QUICK})
    (out / "marks.csv").unlink()
    with pytest.raises(ValueError, match="no submissions"):
        grade_class({".DS_Store": b""})
    grade_class({"ada.ipynb": QUICK})
    assert "own folder" in course("grade", "depth", tmp_path / "class-0", "--out", out).stderr


def test_two_runs_on_one_folder_do_not_collide(grade_class, course, tmp_path, out):
    grade_class({"ada.ipynb": QUICK})
    late = write_folder(tmp_path / "late", {"ben.ipynb": QUICK})
    (version,) = out.glob("students/*/w*")
    with Folder(out).locked():
        for command in (
            ["grade", SET.name, late, "--out", out],
            ["export", out, tmp_path / "book.csv"],
            ["choose", version],
        ):
            assert "Another `course` command is using" in course(*command).stderr
    assert list(marks(out)) == ["ada"]
    grade_class({"ben.ipynb": QUICK})
    assert list(marks(out)) == ["ada", "ben"]


def test_canvas_and_moodle_do_not_share_a_folder(grade_class, out):
    grade_class({"ada_7_9_hw.ipynb": QUICK})
    with pytest.raises(ValueError, match="both Canvas and Moodle"):
        grade_class({"Ben_7_assignsubmission_file/hw.ipynb": QUICK})
    assert marks(out)["7"]["student"] == "ada"


def test_marking_loads_nothing_that_builds_the_book():
    """Sphinx and Jupyter would double the memory, and add seconds to every run."""
    script = "import sys, course_tools.grading.batch; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"sphinx", "IPython", "nbformat", "matplotlib"}.intersection(loaded)
