"""What is shipped, and what it needs."""

import ast
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ("lecture_code", "lecture_engine", "course_tools")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
NEEDS = {"plain": PROJECT["dependencies"], **PROJECT["optional-dependencies"]}


def imports(folder):
    """Each file of `folder`, with the full name of each thing that it imports."""
    for path in (ROOT / folder).rglob("*.py"):
        parts = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((parts, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1]))
                yield from ((parts, f"{module}.{alias.name}") for alias in node.names)


def distribution(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


@pytest.mark.parametrize(
    ("folder", "extras"),
    [
        ("lecture_code", "plain"),
        ("lecture_engine", "plain torch"),
        ("chapters/figures", "plain"),
        ("course_tools", "plain book"),
    ],
)
def test_all_that_is_imported_is_listed(folder, extras):
    listed = {distribution(need) for extra in extras.split() for need in NEEDS[extra]}
    providers = packages_distributions()
    used = {name.split(".")[0] for _, name in imports(folder)}
    foreign = used - sys.stdlib_module_names - {*PACKAGES, "chapters"}
    assert "numpy" in foreign
    assert [m for m in foreign if not listed & {*map(distribution, providers.get(m, [m]))}] == []


def test_each_dependency_is_listed_once_with_a_lower_bound():
    needs = [need for group in NEEDS.values() for need in group if PROJECT["name"] not in need]
    assert len({*map(distribution, needs)}) == len(needs)
    assert [need for need in needs if ">=" not in need] == []


def test_the_wheel_from_the_sdist_holds_every_file(tmp_path):
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(command, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = {name for name in wheel.namelist() if ".dist-info/" not in name}
    files = (path for package in PACKAGES for path in (ROOT / package).rglob("[!.]*"))
    kept = (path for path in files if path.is_file() and "__pycache__" not in path.parts)
    sets = {f"lecture_code/problems/sets/{path.name}" for path in ROOT.glob("exercises/sets/*.py")}
    figures = {f"lecture_code/explore/{path.name}" for path in ROOT.glob("chapters/figures/*.py")}
    assert sets and figures
    assert shipped == {path.relative_to(ROOT).as_posix() for path in kept} | sets | figures


def test_the_engine_works_with_the_helper_out_of_reach():
    program = """if True:
        import sys
        sys.modules["lecture_code"] = None
        import numpy as np
        from lecture_engine.certify.certificate import bracket_error
        from lecture_engine.formulas.sigma import Sigma
        from lecture_engine.layers.weights import Weights
        neuron = Weights([(np.ones((1, 1)), np.zeros(1))] * 2, Sigma("sine", np.sin), 53)
        proof = bracket_error(neuron, lambda x: x, ((0.0, 1.0),))
        assert proof.lower <= 1 - np.sin(1) <= proof.upper < 0.3
    """
    subprocess.run([sys.executable, "-c", program], check=True)
