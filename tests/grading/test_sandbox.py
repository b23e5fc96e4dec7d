"""The sandbox's guards, each tried on files and a listener that the test itself sets up."""

import os
import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from grading.handins import FULL, ROOT, SET, code, errors, ipynb, marks, solved, write_folder

from course_tools.grading.running import runner
from course_tools.grading.running.sandbox import Sandbox


def test_the_checkout_and_the_instructors_files_are_out_of_sight(sandbox, tmp_path):
    (tmp_path / "marks.csv").write_text("private")
    paths = [ROOT / "exercises", ROOT / "pyproject.toml", ROOT / "course_tools", tmp_path]
    looks = [f"import os; os.stat({str(path)!r})" for path in paths]
    assert errors(Sandbox("trust"), *looks) == [None] * 4
    assert all("FileNotFoundError" in error for error in errors(sandbox, *looks))


def test_the_sets_are_in_sight_and_nothing_else_of_the_course(sandbox):
    looks = [
        "import os; assert os.listdir('/course/exercises') == ['sets']",
        "assert os.listdir('/course/course_tools/grading/running') == ['inside']",
    ]
    assert errors(sandbox, *looks) == [None, None]


def test_a_private_folder_is_hidden_even_among_the_packages(sandbox, tmp_path, monkeypatch):
    packages = write_folder(tmp_path / "site-packages", {"kept/answers.py": b"", "all.zip": b"x"})
    monkeypatch.syspath_prepend(packages)
    looks = [f"open('{packages}/kept/answers.py')", f"assert open('{packages}/all.zip').read()"]
    assert errors(sandbox, *looks) == [None, None]
    assert all(errors(replace(sandbox, private=tuple(packages.iterdir())), *looks))


def test_the_environment_is_not_passed_on(sandbox, monkeypatch):
    monkeypatch.setenv("MADE_UP_TOKEN", "private")
    own = "import os; assert 'MADE_UP_TOKEN' not in os.environ"
    others = "assert len([name for name in os.listdir('/proc') if name.isdigit()]) == 2"
    assert errors(sandbox, own, others) == [None, None]


def test_a_case_may_hold_numpys_floats(sandbox):
    """A set's own `Drawn` may give them, and the job is read before NumPy can be imported."""
    cases = {"multiplier": [{"eps": np.float64(0.1), "R": 1.0}]}
    supervisor = runner.Runner(sandbox, SET.name, {})
    supervisor.run(["def multiplier(eps, R): return [([[eps]], [R])]"], cases)
    assert supervisor.calls["multiplier"][0].marking[0].arrays[0].tolist() == [[0.1]]


def test_there_is_no_network(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"import socket; socket.create_connection({listener.getsockname()}, 2)"
        assert errors(Sandbox("trust"), connect) == [None]
        assert "ConnectionRefusedError" in errors(sandbox, connect)[0]


def test_only_a_small_scratch_folder_can_be_written(sandbox):
    library = "import lecture_code; open(lecture_code.__path__[0] + '/made-up', 'w')"
    elsewhere = [library, "open('/made-up', 'w')", "open('/dev/shm/made-up', 'w')"]
    assert all("Read-only" in error for error in errors(sandbox, *elsewhere))
    fill = "for i in range({}): open(str(i), 'wb').write(bytes(10 << 20))"
    small, large = errors(sandbox, fill.format(1), fill.format(7))
    assert small is None
    assert "No space" in large
    assert "FileNotFoundError" in errors(sandbox, "open('0')")[0]


def test_threads_may_start_and_processes_may_not(sandbox):
    thread = "import threading; threading.Thread(target=int).start()"
    fork = "import os; os.fork() or os._exit(0)"
    spawn = "import subprocess, sys; subprocess.run([sys.executable, '-V'])"
    started, *refused = errors(sandbox, thread, fork, spawn)
    assert started is None
    assert all("PermissionError" in error for error in refused)


def test_memory_is_limited(sandbox):
    small, large = errors(replace(sandbox, megabytes=400), "np.empty(10**6)", "np.empty(6 * 10**7)")
    assert small is None
    assert "MemoryError" in large


def test_sleeping_counts_as_time(sandbox):
    sleep = "import time; time.sleep(60)"
    assert errors(replace(sandbox, seconds=1), sleep, "1") == ["timeout", None]


def test_a_submission_that_takes_too_long_in_all_is_held(mark, sandbox, monkeypatch):
    monkeypatch.setattr(runner, "SUBMISSION_FACTOR", 0.25)
    record = mark([code("while True: pass"), *solved()], replace(sandbox, seconds=2))
    assert "still running" in record.held
    assert not record.is_final


@pytest.mark.parametrize("sent", ["b'x' * 300_000", 'b\'{"of": "multiplier", "seed": "0"}\\n\''])
def test_a_garbled_report_loses_only_its_own_step(sent, sandbox, monkeypatch):
    monkeypatch.setattr(runner, "MOST_REPORTED_BYTES", 100_000)
    assert errors(sandbox, f"import os; os.write(3, {sent})", "1") == ["crash", None]


def test_the_libraries_that_answers_may_use_are_there(sandbox):
    uses = ["import scipy.optimize, sympy", "import matplotlib.pyplot as plt; plt.subplots()"]
    assert errors(sandbox, *uses, "lc.activation('gelu')(1.0)") == [None] * 3


def test_without_a_sandbox_it_refuses_and_names_the_choices(course, tmp_path, out):
    source = write_folder(tmp_path / "class", {"ada.ipynb": ipynb(solved())})
    command = ["grade", SET.name, source, "--out", out]
    bare = os.environ | {"PATH": str(tmp_path), "COURSE_CACHE": str(source / "ada.ipynb")}
    refusal = course(*command, env=bare)
    assert refusal.returncode == 1
    for words in ("bwrap is not", "cannot be fetched", "course gradescope", "--trust-submissions"):
        assert words in refusal.stderr
    assert not out.exists()
    assert course(*command, "--trust-submissions", env=bare).returncode == 0
    assert marks(out)["ada"]["multiplier"] == str(FULL["multiplier"])


def test_a_copy_of_the_course_brings_its_own_problems_and_keeps_its_solutions(
    sandbox, tmp_path, out
):
    copy = tmp_path / "my course"
    answer = f"def safe_radius(c, eps):\n    open('{copy}/exercises/solutions/multiplication.py')"
    source = write_folder(tmp_path / "class", {"ada.ipynb": ipynb(solved(safe_radius=answer))})
    for part in ("lecture_code", "lecture_engine", "exercises"):
        shutil.copytree(ROOT / part, copy / part)
    definition = copy / "exercises/sets/multiplication.py"
    definition.write_text(definition.read_text().replace("points=10", "points=11", 1))
    command = [Path(sys.executable).with_name("course"), "grade", SET.name, source, "--out", out]
    subprocess.run([*command, "--course", copy], cwd=tmp_path, check=True, capture_output=True)
    assert marks(out)["ada"]["multiplier"] == "11"
    assert "FileNotFoundError" in next(out.glob("feedback/*")).read_text()
    assert "my course" in (out / "grading.json").read_text()
