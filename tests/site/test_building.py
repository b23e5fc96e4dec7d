"""What `course build` notices, and what it refuses."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import forked
import pytest
from toy_course import indexed

from course_tools.cli import main
from course_tools.site.library import escape_docstring
from course_tools.site.look import mended

ROOT = Path(__file__).parents[2]


def test_only_listed_pages_and_shown_cells_reach_the_site(built_toy):
    files = [path for path in built_toy.site.rglob("*") if path.is_file()]
    assert not [path for path in files if re.search(rb"numbat|quokka", path.read_bytes())]
    assert "wombat" in str(indexed(built_toy.site))


def test_a_formula_straight_after_a_line_of_text_is_typeset(built_toy):
    page = built_toy.built("chapters/first.html")
    assert r"\[a + b\]" in page
    assert "$" not in page


def test_a_formula_is_held_to_its_word_even_beside_a_megabyte_with_no_space():
    x, picture = '<span class="math notranslate">\\(x\\)</span>', f'<img src="{"A" * 10**6}">'
    held = '<span class="unbroken">{}</span>'.format
    expected = f"{picture}So {held(f'({x}–')}{held(f'{x}th),')} then"
    assert mended(f"{picture}So ({x}–{x}th), then") == expected


def test_a_docstring_is_escaped_but_for_its_code_emphasis_and_examples():
    lines = ["*Bounds* |x| by `a_1`:", "    2 * x", ">>> 2 * 3", "6"]
    escape_docstring(None, "function", "f", None, None, lines)
    expected = [r"*Bounds* \|x\| by \ ``a_1``\ :", r"    2 \* x", ">>> 2 * 3\n6"]
    assert re.split(r"\n\n+", "\n".join(lines).strip()) == expected


def test_each_fault_is_a_warning_that_fails_every_build_under_either_command(toy, course):
    shutil.copy(toy.site / "_static/logo.svg", toy.root / "chapters")
    names = ["multiplication.five_neurons", "multiplication", "polynomials.polynomial"]
    blocks = [f"```{{source}} lecture_code.{name}\n```" for name in names]
    faulty = ["![](logo.svg) {prf:ref}`thm-absent`", "```{nonsense}\n```", *blocks]
    toy.write("chapters/second.md", "\n\n".join(["# Second", *faulty]))
    toy.edit("chapters/spare.md", "\n1\n", "\nimport warnings; warnings.warn('careless')\n")
    causes = ["no alt text", "thm-absent", "nonsense", "spare.md:13: WARNING: stderr"]
    causes += ["cannot find", "is not a function", "too wide to print"]
    for result in course("build", toy.root), forked.run("jupyter-book", "build", toy.root):
        assert result.returncode == 1
        warnings = " ".join(re.findall(r".*(?:WARNING|ERROR): .*", result.stderr))
        assert [cause for cause in causes if cause not in warnings] == []


def test_an_exception_fails_the_build_and_names_its_chapter(toy, course):
    toy.edit("chapters/spare.md", "\n1\n", "\n1 / 0\n")
    result = course("build", toy.root)
    assert result.returncode == 1
    assert "spare.md" in result.stderr
    assert "ZeroDivisionError" in result.stderr


def test_a_preview_lets_references_dangle_and_leaves_the_site_alone(toy, course):
    before = toy.built("chapters/second.html")
    assert course("build", toy.root, "--only", "second").returncode == 0
    pages = {path.stem for path in (toy.root / "_build/preview/html/chapters").iterdir()}
    assert pages == {"second", "references"}
    assert toy.built("chapters/second.html") == before


@pytest.mark.parametrize(
    ("config", "arguments", "cause"),
    [
        (None, ["build"], "has no _config.yml"),
        ("title: [", ["build"], "not valid YAML"),
        ("title: T", ["build", "--only", "absent"], "no page called absent"),
        ("title: T", ["serve"], "run `course build` first"),
    ],
)
def test_bad_input_gets_a_message(config, arguments, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    if config:
        Path("_config.yml").write_text(config)
    assert main(arguments) == 1
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    "command", [["build"], ["serve"], ["publish", "site"], ["slides"], ["pdf"]]
)
def test_each_command_takes_the_course_from_the_same_option(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("course_tools.pdf.commands.require_programs", lambda only: None)
    Path("my course").mkdir()
    Path("my course/_toc.yml").touch()
    ways = [["--course", "my course"]] + [["my course"]] * (command != ["slides"])
    for way in ways:
        assert main([*command, *way]) == 1
        assert "my course" in capsys.readouterr().err


def test_two_folders_are_refused(capsys):
    with pytest.raises(SystemExit):
        main(["build", "one", "--course", "another"])
    assert "not allowed with" in capsys.readouterr().err


def test_course_from_a_wheel_builds_a_copy_with_no_code_of_its_own(toy, tmp_path):
    def run(*command, **options):
        command = [sys.executable, *command]
        return subprocess.run(command, check=True, capture_output=True, text=True, **options)

    run("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    installed = tmp_path / "installed"
    wheel = next(tmp_path.glob("*.whl"))
    options = ["--no-deps", "--no-index", "--no-compile", "--target", installed]
    run("-m", "pip", "install", *options, wheel)
    shutil.rmtree(toy.root / "lecture_code")
    shutil.rmtree(toy.root / "_build")
    toy.edit("_toc.yml", "- file: chapters/first\n", "")
    toy.edit("chapters/spare.md", "\n1\n", "\nimport lecture_code; print(lecture_code.__file__)\n")
    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(installed)}}
    where = run("-c", "import course_tools; print(course_tools.__file__)", **elsewhere)
    assert where.stdout.startswith(str(installed))
    run(installed / "bin/course", "build", toy.root, **elsewhere)
    assert str(installed) in toy.built("chapters/spare.html")
    assert (toy.site / "_static/course.css").is_file()
