"""An instructor's title, name and pictures, set once in `_config.yml`; and their book in print."""

import re
import subprocess

import pytest
from bs4 import BeautifulSoup
from PIL import Image
from toy_course import write_config, write_small_course

from course_tools.slides.browser import NAMES

TITLE = r"R&D <b>101</b>: 50% of $$x_1$$ #{\bf σ}"
AUTHORS = ["Zoë O'Neil & <i>Co</i>", r"A\B ~^ Łøß"]
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 3"><path d="M0 0h9v3H0z"/></svg>'
HEIGHTS = [20, 20, 20, 36, 3, 17, 30, 12, 12, 12, 12, 120]  # of the listings, in lines
CREDITS = ("Does Size Matter?", "CC BY 4.0", "Oscar I. Hernandez")


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def adopted(course, tmp_path_factory):
    """Built as it came, and again after the edit."""
    root = write_small_course(tmp_path_factory.mktemp("my course"))
    blocks = ("```text\n" + f"[matrix{i} 0 1]\n" * rows + "```" for i, rows in enumerate(HEIGHTS))
    (root / "chapters/squares.md").write_text("\n\nNext:\n\n".join(["# Squares", *blocks]))
    assert course("build", root).returncode == 0
    (root / "our logo #1.SVG").write_text(SVG)
    Image.new("RGB", (16, 16), "red").save(root / "icon.png")
    html = {
        "favicon": "icon.png",
        "announcement": "Set 3 is <b>due when 1 < 2",
        "extra_footer": '<p>Maths &amp; <a href="https://example.org">more</a></p><div>100% ours',
    }
    write_config(root, html, title=TITLE, author=AUTHORS, copyright=2031, logo="our logo #1.SVG")
    result = course("build", root)
    assert result.returncode == 0, result.stderr
    return root


@pytest.mark.parametrize("name", ["chapters/index", "search", "slides/talk"])
def test_pages_and_title_slides_show_every_key(adopted, open_page, name):
    page = open_page(adopted / f"_build/html/{name}.html")
    page.evaluate("window.deckReady")
    text = page.inner_text("body")
    for words in (TITLE, *AUTHORS, "© 2031.", "Maths & more", "100% ours", *CREDITS):
        assert words in text
    assert page.inner_text(".announcement b") == "due when 1 < 2"
    assert page.locator("b").count() == 1
    assert page.eval_on_selector(".brand img, .logo", "i => i.naturalWidth / i.naturalHeight") == 3
    icon = page.get_attribute("link[rel=icon]", "href")
    folder = (adopted / "_build/html" / name).parent
    assert (folder / icon).read_bytes() == (adopted / "icon.png").read_bytes()


def test_the_front_page_takes_the_title(adopted, open_page):
    page = open_page(adopted / "_build/html/chapters/index.html")
    assert page.title() == page.text_content("h1").removesuffix("#") == TITLE


@pytest.fixture(scope="module")
def printed(adopted, course, need):
    need(*NAMES)
    for program in ("xelatex", "pdftotext"):
        need(program)
    result = course("pdf", adopted)
    assert result.returncode == 0, result.stderr
    return adopted / "_build/html/pdf"


def test_a_matrix_stays_on_one_page_and_a_very_long_listing_is_whole(printed):
    pages = output("pdftotext", printed / "book.pdf", "-").split("\f")
    for i, rows in enumerate(HEIGHTS):
        counts = [len(re.findall(rf"matrix{i}\b", page)) for page in pages]
        assert sum(counts) == rows
        assert max(counts) == rows or rows == 120


def test_the_pdfs_show_the_keys_as_text(printed):
    for pdf in ("book.pdf", "talk-slides.pdf"):
        cover = "".join(output("pdftotext", "-layout", "-l", "1", printed / pdf, "-").split())
        for words in (TITLE, *AUTHORS, "© 2031", "Maths & more 100% ours", *CREDITS):
            assert words.replace(" ", "") in cover
        assert "Set3" not in cover
    assert " image " in output("pdfimages", "-list", "-l", "1", printed / "book.pdf")
    assert TITLE in output("pdfinfo", printed / "book.pdf")


def test_only_the_present_logo_and_favicon_are_in_the_site_whatever_their_names(course, tmp_path):
    root = write_small_course(tmp_path)
    site = root / "_build/html"

    def build(logo, favicon):
        """The pictures that the front page shows, and the colours of all that are in the site."""
        write_config(root, {"favicon": favicon}, logo=logo)
        assert course("build", root).returncode == 0
        page = BeautifulSoup((site / "chapters/index.html").read_bytes(), "html.parser")
        shown = page.select_one(".brand img")["src"], page.select_one("[rel=icon]")["href"]
        drawn = "".join(path.read_text("utf-8") for path in site.rglob("*.svg"))
        colours = {colour for colour in ("tomato", "olive", "teal") if colour in drawn}
        return [(site / "chapters" / url).read_text("utf-8") for url in shown], colours

    def draw(name, colour):
        picture = SVG.replace("<path", f'<path fill="{colour}"')
        (root / name).write_text(picture)
        return picture

    red, green = draw("logo.svg", "tomato"), draw("chapters/logo.svg", "olive")
    assert build("logo.svg", "chapters/logo.svg") == ([red, green], {"tomato", "olive"})
    blue = draw("logo.svg", "teal")
    assert build("logo.svg", "") == ([blue, blue], {"teal"})
    draw("crest.svg", "tomato")
    assert build("", "crest.svg")[1] == {"tomato"}
    assert build("", "")[1] == set()


def test_the_course_as_it_comes_names_its_authors_and_the_talk(built_toy):
    page = BeautifulSoup(built_toy.built("chapters/index.html"), "html.parser")
    assert all(words in page.footer.text for words in (*CREDITS, "contributors. © 2027."))
    assert "Adapted" not in page.footer.text
    assert page.h1.text.startswith("Toy")
    assert not page.select(".announcement")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"logo": "absent.png"}, "the logo, absent.png, must be a file"),
        ({"logo": "_toc.yml"}, "must be one of .png"),
        ({"author": [{"Maths": "staff"}]}, "put the author in quotation marks"),
    ],
)
def test_a_bad_key_is_named(course, tmp_path, keys, message):
    write_config(write_small_course(tmp_path), **keys)
    result = course("build", tmp_path)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr
