"""The Sphinx extension, on a tiny book with a library of its own."""

import os
import re
import runpy
import shutil
from pathlib import Path

import forked
import pytest
from bs4 import BeautifulSoup

ROOT = Path(__file__).parents[2]
MODULE = """
from lecture_code.explore import Slider, explorer, figure

@explorer(
    caption="Costs 5% & <i>more</i>.",
    printed={"height": 2},
    height=Slider("it's <b>", [1, 2, 3, 4]),
)
def toy_steps(view, height):
    view.panel(alt="Fixed.", xlim=(0, 1), ylim=(0, 4)).plot([0, 1])
    view.panel(alt=f'"{height}" high.', xlim=(0, 1), ylim=(0, 4)).plot([0, height])
    return f"it's </p><script>{height}"

@figure(caption="A still.")
def toy_still(view):
    view.panel(alt="A slope.").plot([0, 1])
"""
CELLS = ["toy_steps()", "toy_steps(height=3)", "toy_still()"]
PAGE = "---\nfile_format: mystnb\nkernelspec:\n  name: python3\n---\n# Toy\n" + "".join(
    f"\n```{{code-cell}}\nimport lecture_code as lc\n{code}\n```\n"
    for code in [*(f"lc.explore.{cell}" for cell in CELLS), "lc.multiply(eps=0.1, R=1)"]
)


def build(book, builder="html"):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [book, ROOT]))}
    arguments = "-M", builder, book, book / "_build", "-W"
    return forked.run("sphinx-build", *arguments, cwd=book, env=environment)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    book = tmp_path_factory.mktemp("book")
    for folder in ("lecture_code", "chapters/figures"):
        shutil.copytree(ROOT / folder, book / folder)
    (book / "chapters/figures/toy.py").write_text(MODULE)
    (book / "index.md").write_text(PAGE)
    (book / "conf.py").write_text(
        'import sys\nsys.path.insert(0, ".")\n'
        'extensions = ["myst_nb", "course_tools.explorers"]\n'
        'include_patterns = ["index.md"]\nnb_execution_mode = "cache"\n'
    )
    result = build(book)
    assert result.returncode == 0, result.stdout + result.stderr
    return book


def frames(book):
    return {path.name: path.stat().st_mtime_ns for path in book.glob("_build/html/_explorers/*")}


def test_equal_pictures_are_stored_once_and_every_image_is_described(book):
    # The fixed panel is also the moving one at height 1. The still is the fifth.
    assert len(frames(book)) == 5
    page = BeautifulSoup((book / "_build/html/index.html").read_bytes(), "html.parser")
    assert [len(page.select(kind)) for kind in (".explorer", ".explorer-figure")] == [2, 1]
    assert page.select_one(".network-card")["alt"].startswith("Diagram of a network of 4 tanh")
    assert page.select_one(".network-card")["style"] == "width: 440px;"
    assert page.figcaption.text == "Costs 5% & <i>more</i>."
    assert "jupyter.widget" not in str(page)


def test_two_copies_move_apart_and_fetch_frames_only_when_used(book, open_page):
    page = open_page(book / "_build/html/index.html")
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.reload(wait_until="networkidle")
    assert len({url for url in fetched if url.endswith(".webp")}) == 4  # those shown, and for print
    page.get_by_label("it's <b>").first.press("ArrowRight")
    page.wait_for_selector("[data-status=loading]", state="detached")
    readouts = page.locator(".explorer-readout").all_text_contents()
    assert readouts == ["it's </p><script>2", "it's </p><script>3"]
    assert page.locator(".explorer img").nth(1).get_attribute("alt") == '"2" high.'


def test_latex_gets_a_still_and_its_caption(book):
    assert build(book, "latex").returncode == 0
    (source,) = book.glob("_build/latex/*.tex")
    stills = re.findall(r"\\includegraphics\[.*?\]\{(explorer-.*?)\}", source.read_text("utf-8"))
    assert len({(source.parent / still).read_bytes() for still in stills}) == 3
    assert stills[:2] == ["explorer-toy_steps-1.png", "explorer-toy_steps-2.png"]
    assert r"Costs 5\% \&" in source.read_text("utf-8")


def test_frames_are_kept_until_the_code_changes_and_a_bad_explorer_fails_the_build(book, tmp_path):
    book = shutil.copytree(book, tmp_path / "copy")
    before = frames(book)
    assert build(book).returncode == 0
    assert frames(book) == before

    module = book / "chapters/figures/toy.py"
    module.write_text(MODULE.replace("[0, height]", "[height, 0]"))
    assert build(book).returncode == 0
    assert (len(frames(book)), len(frames(book).keys() & before.keys())) == (6, 2)

    module.write_text(MODULE.replace("[0, height]", "[0, 1 / (height - 2)]"))
    result = build(book)
    assert result.returncode != 0 and "toy_steps fails at it's <b>: 2" in result.stderr


def test_too_many_images_are_refused_by_the_process_that_would_draw_them(book, tmp_path):
    book = shutil.copytree(book, tmp_path / "copy")
    (book / "chapters/figures/toy.py").write_text(MODULE.replace("[1, 2, 3, 4]", "range(1, 200)"))
    result = build(book)
    assert result.returncode != 0 and "toy_steps has 199 states" in result.stderr


def test_the_script_and_the_style_sheet_are_no_part_of_a_frames_version(tmp_path):
    tools = shutil.copytree(ROOT / "course_tools/explorers", tmp_path / "explorers")
    version = runpy.run_path(tools / "frames.py")["version"]
    before = version()
    for file in (tools / "static").iterdir():
        file.write_text("")
    assert version() == before
    (tools / "frames.py").write_text("")
    assert version() != before
