"""What a reader of the real book notices: their place after a reload, numbers, and layout."""

import re

import pytest
from playwright.sync_api import expect
from toy_course import serving

SETTLED = """async () => {
  await MathJax.startup.promise;
  await document.fonts.ready;
  await new Promise((done) => setTimeout(done, 500));
}"""
FIRST_IN_SIGHT = "all => all.findIndex(one => one.getBoundingClientRect().top > 100)"


@pytest.fixture
def address(site):
    with serving("--out", site.parent) as top:
        yield top


@pytest.mark.firefox_too
def test_reload_and_back_keep_the_readers_place_on_a_phone(address, open_page):
    page = open_page(f"{address}chapters/continuous.html", viewport={"width": 375, "height": 700})
    page.evaluate(SETTLED)
    page.evaluate("scrollTo(0, 0.6 * document.body.scrollHeight)")
    lines = page.locator("section > p")
    line = lines.nth(lines.evaluate_all(FIRST_IN_SIGHT))
    page.evaluate(SETTLED)
    before = line.bounding_box()["y"]

    def leave_and_go_back():
        page.goto(f"{address}search.html")
        page.go_back()

    for come_back in (page.reload, leave_and_go_back):
        come_back()
        page.evaluate(SETTLED)
        assert line.bounding_box()["y"] == pytest.approx(before, abs=3)


def test_nothing_is_printed_over_an_entry_of_the_bibliography(site, open_page):
    page = open_page(site / "chapters/references.html")
    assert page.locator("div.citation > p").count() > 20
    assert page.locator("div.citation > :not(p):visible").count() == 0


def test_the_syllabus_fits_a_phone(site, open_page):
    page = open_page(site / "chapters/syllabus.html", viewport={"width": 375, "height": 700})
    page.evaluate("document.fonts.ready")
    hidden = "tables => tables.map(table => table.scrollWidth - table.clientWidth)"
    assert page.eval_on_selector_all("article table", hidden) == [0, 0]


@pytest.mark.parametrize("name", ["lab-stencils", "lab-approximation"])
def test_a_laboratory_counts_from_one_and_holds_nothing_for_the_instructor(site, name):
    for file in (f"chapters/{name}.html", f"notebooks/chapters/{name}.ipynb"):
        text = (site / file).read_text("utf-8")
        assert set(re.findall(r"Exercise (\d+)", text)) == set("1234")
        assert "For the instructor" not in text


def test_a_formula_that_is_wider_than_its_line_scrolls_until_there_is_room(built_toy, open_page):
    page = open_page(built_toy.site / "chapters/first.html")
    word = page.locator(".unbroken", has_text="y").first
    for width, overflow in (("40px", "auto"), ("auto", "visible")):
        page.locator("article").evaluate("(text, width) => text.style.width = width", width)
        expect(word).to_have_css("overflow-x", overflow)
