"""Among Colab's versions the first cell upgrades nothing, and the notebooks then run.

The environment is kept in pytest's cache, so only the first run downloads it.
"""

import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]
PINS = Path(__file__).with_name("colab.txt")
NOT_ON_COLAB = {"python-flint"}


def pip(python, *arguments):
    command = [python, "-m", "pip", "--disable-pip-version-check", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def installed(python):
    return {path.name for path in python.parents[1].glob("lib/*/site-packages/*.dist-info")}


@pytest.fixture
def colab(new_environment, pytestconfig, tmp_path, monkeypatch):
    """The Python of an environment like Colab's, without the library. Its kernel is "colab"."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    home = pytestconfig.cache.mkdir("colab")
    python = home / "bin/python"
    if not python.exists():
        new_environment(home)
    else:
        pip(python, "uninstall", "--yes", "does-size-matter")
    if (result := pip(python, "install", "--no-compile", "--requirement", PINS)).returncode:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"Colab's versions cannot be installed: {result.stderr[-500:]}")
    kernel = {"argv": [str(python), "-m", "ipykernel", "-f", "{connection_file}"]}
    (tmp_path / "kernels/colab").mkdir(parents=True)
    (tmp_path / "kernels/colab/kernel.json").write_text(json.dumps(kernel))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return python


def run(notebook):
    """Everything that the notebook shows, in a new kernel. An exception fails the test."""
    NotebookClient(notebook, kernel_name="colab", timeout=600, store_widget_state=False).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def test_every_dependency_is_held_at_colabs_version():
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    pinned = set(re.findall(r"^[\w-]+", PINS.read_text("utf-8"), re.MULTILINE))
    assert {re.match(r"[\w-]+", need)[0] for need in needs} - pinned == NOT_ON_COLAB


def test_a_chapter_and_a_problem_set_run_and_nothing_is_upgraded(colab, site):
    before = installed(colab)
    shown = run(nbformat.read(site / "notebooks/chapters/multiplication.ipynb", 4))
    assert before < installed(colab)
    assert any("widget-view" in kind for output in shown for kind in output.get("data", ()))
    assert [output.text for output in shown if output.get("name") == "stderr"] == []

    work = nbformat.read(site / "notebooks/exercises/multiplication-problems.ipynb", 4)
    if not (answers := ROOT / "exercises/solutions/multiplication.py").exists():
        pytest.skip("the solutions are kept elsewhere")
    work.cells = [cell for cell in work.cells if not cell.id.endswith("-answer")]
    work.cells.insert(1, nbformat.v4.new_code_cell(answers.read_text("utf-8")))
    shown = run(work)
    assert any("image/png" in output.get("data", ()) for output in shown)
    printed = "".join(output.get("text", "") for output in shown)
    assert re.search(r"Marked automatically: (\d+) of \1 points", printed)
