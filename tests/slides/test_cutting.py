"""From the slides in a chapter to the files of the site."""

import pytest
from bs4 import BeautifulSoup
from toy_course import FIRST, write_toy_course

from course_tools.slides.cutting import Page, cut

SLIDE = "\n```{{slide}} {}\n:name: {}\n\n{}\n\nNotes:\nSay it.\n```\n"


def read(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def write_prose_course(root, extra):
    """The toy course with no code to run, and `extra` at the end of its first chapter."""
    write_toy_course(root)
    (root / "chapters/first.md").write_text(FIRST + extra, encoding="utf-8")
    (root / "chapters/squares.md").write_text("# Squares\n")
    (root / "chapters/talk.md").write_text("# Talk\n\n```{decks}\n```\n")
    return root


def test_a_theorem_has_the_books_number_and_words(toy):
    in_book = read(toy / "chapters/squares.html").select_one("#thm-squares")
    in_book.select_one(".headerlink").decompose()
    assert in_book.text.split()[:2] == ["Theorem", "2.1"]
    for deck, name in (("squares", "theorem"), ("talk", "squares-theorem")):
        on_slide = read(toy / f"slides/{deck}.html").select_one(f"#slide-{name} .theorem")
        assert on_slide.text.split() == in_book.text.split()


def test_part_of_a_theorem_keeps_its_heading(toy):
    text = read(toy / "slides/squares.html").select_one("#slide-conclusion .theorem").text
    assert "Theorem 2.1" in text
    assert "difference of squares" in text
    assert "Let" not in text


@pytest.mark.parametrize(
    ("tex", "shown"),
    [
        (r"\[ f(a, b), \]", r"\[ f(a, b) \]"),
        (r"\[ a, \\ b, \end{aligned} \end{split}\]", r"\[ a, \\ b \end{aligned} \end{split}\]"),
        (r"\[ a \, \]", r"\[ a \, \]"),
    ],
)
def test_a_formula_on_its_own_loses_its_last_comma(tex, shown):
    page = Page("chapters/a", f'<div class="math" id="f">{tex}</div>', [])
    html = """<div><div class="notes"></div><div class="heading"><p></p></div>
        <div class="column"><div data-pick>f</div></div></div>"""
    assert BeautifulSoup(cut({"html": html}, page, {})["body"], "html.parser").text == shown


def test_a_cell_comes_whole_and_an_explorer_without_its_code(toy):
    deck = read(toy / "slides/squares.html")
    assert deck.select_one("#slide-code .cell_input").text.strip().startswith("print")
    assert deck.select_one("#slide-code .cell_output").text.strip() == "12"
    assert deck.select("#slide-explorer .explorer")
    assert not deck.select("#slide-explorer .cell_input")


def test_a_borrowed_slide_takes_new_notes_time_and_part(toy):
    deck = read(toy / "slides/talk.html")
    slide = deck.select_one("#slide-squares-theorem")
    assert slide.select_one(".notes").text == "Other words."
    assert slide["data-timing"] == "120"
    assert [footer.span.text for footer in deck.select("footer")] == ["Opening", "Opening"]


@pytest.mark.parametrize("word", ["xylophon", "zeppelin"])
def test_notes_and_slide_lines_are_only_in_the_deck(toy, word):
    files = (path for path in toy.rglob("*") if path.is_file() and "mathjax" not in path.parts)
    holders = [path for path in files if word.encode() in path.read_bytes().lower()]
    assert holders == [toy / "slides/squares.html"]


def test_only_chapters_with_slides_link_to_a_deck(toy):
    assert read(toy / "chapters/squares.html").select('a[href="../slides/squares.html"]')
    assert not read(toy / "chapters/first.html").select('a[href^="../slides/"]')
    rows = read(toy / "chapters/talk.html").select("table tbody tr")
    assert [[cell.text for cell in row("td")] for row in rows] == [
        ["2. Squares", "6"],
        ["3. The talk", "3"],
    ]


def test_links_on_slides_lead_into_the_book(toy):
    for link in read(toy / "slides/squares.html").select("a[href]"):
        file, _, anchor = link["href"].partition("#")
        page = read(toy / "slides" / file)
        assert not anchor or page.find(id=anchor)


def test_each_faulty_slide_fails_the_build_and_is_named(course, tmp_path):
    marks = {
        SLIDE.format("A", "a", "@nowhere"): "no block named or labelled 'nowhere'",
        SLIDE.format("B", "b", "@lost/thm-first"): "no chapter 'lost'",
        SLIDE.format("C", "c", "@thm-first 2-3"): "has blocks 1-1, so it cannot show 2-3",
        SLIDE.format("D", "d", "@thm-first slowly"): "cannot read '@thm-first slowly'",
        SLIDE.format("E", "e", "One") * 2: "another slide has this name",
        SLIDE.format("F", "f", "@<b>"): "cannot read '@<b>'",
        "\n```{slide} Silent\nWords.\n```\n": "'Silent' has no 'Notes:' line",
        "\n```{slide-from} first/gone\n```\n": "has no slide 'gone'",
        "\n% as: twin\nOne.\n\n% as: twin\nTwo.\n": "two blocks are named 'twin'",
        "\n% as: last\n": "no block follows '% as: last'",
    }
    root = write_prose_course(tmp_path, "".join(marks))
    second = "---\ncontinues: frist\n---\n# S\n" + SLIDE.format("G", "g", "Words.")
    (root / "chapters/squares.md").write_text(second)
    result = course("build", root)
    assert result.returncode == 1
    assert "`continues` names no chapter" in result.stderr
    assert [message for message in marks.values() if message not in result.stderr] == []


def test_a_rebuild_follows_edits_to_other_chapters_and_drops_old_decks(course, tmp_path):
    root = write_prose_course(tmp_path, SLIDE.format("Own", "own", "@thm-first"))
    (root / "chapters/squares.md").write_text("# S\n" + SLIDE.format("T", "t", "@first/thm-first"))
    site = root / "_build/html"
    assert course("build", root).returncode == 0
    assert (site / "slides/first.html").exists()

    (root / "chapters/first.md").write_text(FIRST.replace("Every number", "Each real"))
    assert course("build", root).returncode == 0
    assert "Each real equals itself" in read(site / "slides/squares.html").text
    assert not (site / "slides/first.html").exists()
    assert not read(site / "chapters/talk.html").select('a[href="../slides/first.html"]')


def test_a_second_lecture_follows_its_chapter_and_takes_its_number(course, tmp_path):
    slide = SLIDE.format("One", "one", "Words.")
    root = write_prose_course(tmp_path, slide)
    (root / "chapters/squares.md").write_text(f"# Squares\n{slide}")
    more = f"---\ncontinues: first\n---\n# More\n\n```{{decks}}\n```\n{slide}"
    (root / "chapters/talk.md").write_text(more)
    assert course("build", root).returncode == 0
    listed = read(root / "_build/html/chapters/talk.html").select("td a")
    assert [link.text for link in listed] == ["1. First things", "1b. More", "2. Squares"]
    assert "Lecture 1b" in read(root / "_build/html/slides/talk.html").text
