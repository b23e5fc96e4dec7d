"""`course pdf`, read back with poppler."""

import os
import re
import shutil
import subprocess
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import forked
import pytest
from bs4 import BeautifulSoup
from toy_course import write_toy_course

from course_tools.pdf.book import typeset
from course_tools.site.build import build
from course_tools.slides.browser import NAMES

ROOT = Path(__file__).parents[2]


def poppler(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def programs(need):
    need(*NAMES)
    for program in ("xelatex", "pdftotext"):
        need(program)


@pytest.fixture(scope="module")
def printed(programs, toy, course, tmp_path_factory):
    root = shutil.copytree(toy.parents[1], tmp_path_factory.mktemp("printed") / "toy")
    result = course("pdf", root)
    assert result.returncode == 0, result.stderr
    return root / "_build/html"


def test_a_deck_has_one_page_a_slide_with_every_step_and_no_notes(printed, pages):
    pdf = printed / "pdf/squares-slides.pdf"
    slides = pages(pdf)
    assert len(slides) == 6
    assert "Divide by four" in slides[3]
    assert slides[3].replace(" ", "").endswith("Squares4/6")
    assert "xylophone" not in "".join(slides)
    assert poppler("pdfimages", "-list", "-f", "6", pdf).count(" image ") >= 1
    assert "file:" not in poppler("pdfinfo", "-url", pdf)


def test_the_book_has_contents_page_numbers_and_the_sites_numbers(printed, pages):
    _, contents, *body = pages(printed / "pdf/book.pdf")
    page = int(re.search(r"2 Squares (\d+)", contents)[1])
    chapter = body[page - 1]
    assert chapter.startswith("Chapter 2 Squares Theorem 2.1 (Quarter squares)")
    assert chapter.endswith(str(page))
    assert "as in Theorem 1.1" in chapter
    assert "(2.1)" in chapter
    assert not re.search("xylophone|Zeppelin|as:", "".join(body))


def test_chapter_numbers_run_on_through_the_parts(printed, pages):
    contents = pages(printed / "pdf/book.pdf")[1]
    assert re.search("Part I: Early.* 1 First things.* Part II: Late.* 2 Squares", contents)
    page = BeautifulSoup((printed / "chapters/squares.html").read_bytes(), "html.parser")
    menu = " ".join(page.select_one("nav.contents").get_text(" ").split())
    assert "Part I: Early 1 First things Part II: Late 2 Squares" in menu
    assert page.h1.text.split()[0] == "2"


def test_an_explorer_is_printed_as_a_still_with_its_caption(printed, pages):
    import lecture_code as lc

    pdf = printed / "pdf/book.pdf"
    assert poppler("pdfimages", "-list", pdf).count(" image ") >= 1
    assert " ".join(lc.explore.taylor_terms().caption.split()[:4]) in " ".join(pages(pdf))


def test_the_site_links_to_the_pdfs_only_when_they_exist(printed, toy):
    for page in ("squares", "talk"):
        with_pdfs, without = (site / f"chapters/{page}.html" for site in (printed, toy))
        for target in ("../pdf/book.pdf", "../pdf/squares-slides.pdf"):
            assert target in with_pdfs.read_text(encoding="utf-8")
            assert target not in without.read_text(encoding="utf-8")


def test_missing_programs_are_all_named_before_anything_is_built(course, tmp_path):
    result = course("pdf", write_toy_course(tmp_path), env=os.environ | {"PATH": str(tmp_path)})
    assert result.returncode == 1
    assert all(name in result.stderr for name in ("chromium", "xelatex", "apt install"))
    assert not (tmp_path / "_build").exists()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (r"See \ref{nowhere}.", "Reference `nowhere'"),
        ("A 雪 flake.", "Missing character"),
        (r"\input{absent.sty}", "absent.sty"),
    ],
)
def test_a_book_with_a_hole_is_refused(programs, tmp_path, body, message):
    source = rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "book.tex").write_text(source, encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        typeset(tmp_path)


def test_the_contents_follow_pages_that_move(programs, pages, tmp_path):
    source = r"\documentclass{article}\begin{document}\tableofcontents%s\section{End}\end{document}"
    for blank in (1, 3):
        (tmp_path / "book.tex").write_text(source % (blank * r"\mbox{}\newpage"))
        assert f"End {blank + 1}" in pages(typeset(tmp_path))[0]


def test_the_whole_book_prints_within_its_margins(programs, site, pages, tmp_path):
    """test_every_slide.py prints the decks."""
    # A copy keeps the caches, and leaves the site that other tests are reading alone.
    unwanted = shutil.ignore_patterns("html", "preview", "latex", "slides", "*.webp")
    out = shutil.copytree(site.parent, tmp_path / "build", ignore=unwanted)
    with ProcessPoolExecutor(1, forked.CONTEXT) as apart:  # a build changes its environment
        folder = apart.submit(build, ROOT, out, builder="latex").result()
    book = " ".join(pages(typeset(folder)))
    assert not re.search(r"\?\?|\{prf:|```|\\frac", book)
    assert all(f"slides/{deck.name}" in book for deck in site.glob("slides/*.html"))
    log = (folder / "book.log").read_text(encoding="utf-8", errors="replace")
    assert not re.findall(r"Overfull \\.box \((?:\d\d+|[5-9])\..*", log)  # by five points or more
