"""Solutions fold, in both browsers."""

import re

import pytest

from course_tools.site.look import fold_page


@pytest.fixture
def chapter(built_toy):
    return built_toy.site / "chapters/first.html"


def is_open(page):
    return page.get_by_text("Like this.").is_visible()


@pytest.mark.firefox_too
def test_a_solution_is_closed_before_any_script_runs(chapter, open_page, tmp_path):
    text = chapter.read_text("utf-8")
    article = text[text.index("<article>") : text.index("</article>")]
    (tmp_path / "page.html").write_text(f'<meta charset="utf-8">{article}', "utf-8")
    page = open_page(tmp_path / "page.html")
    assert not is_open(page)
    page.click(".solution summary")
    assert is_open(page)


@pytest.mark.firefox_too
def test_the_whole_bar_and_the_keyboard_open_it_and_nothing_jumps(chapter, open_page):
    page = open_page(chapter)
    solution = page.locator(".solution")
    assert solution.inner_text().strip() == "Solution to Exercise 1.1"
    box = solution.bounding_box()
    corners = [(8, 3), (box["width"] - 8, box["height"] - 3)]
    for x, y in [*corners, *((x, box["height"] / 2) for x in (60, 170))]:
        for expected in (True, False):
            solution.click(position={"x": x, "y": y})
            assert is_open(page) == expected
    page.press(".solution summary", "Enter")
    assert is_open(page)
    assert page.url == chapter.as_uri()


@pytest.mark.firefox_too
def test_back_finds_it_open_and_a_new_visit_closed(chapter, open_page):
    page = open_page(chapter)
    page.click(".solution summary")
    page.click("a[rel=next]")
    page.wait_for_url("**/second.html")
    page.go_back()
    assert is_open(page)
    page.click("a[rel=next]")
    page.wait_for_url("**/second.html")
    page.click("a[rel=prev]")
    page.wait_for_url("**/first.html")
    assert not is_open(page)


@pytest.mark.firefox_too
def test_a_link_to_a_solution_opens_it(chapter, open_page):
    name = re.search(r'<details [^>]*id="(.*?)"', chapter.read_text("utf-8"))[1]
    assert is_open(open_page(f"{chapter.as_uri()}#{name}"))


def test_a_proof_gets_a_bar_and_a_fold_may_hold_another():
    inner = '<div class="proof admonition dropdown" id="p"><p>a &lt; b</p></div>'
    title = '<p class="admonition-title">To <a href="#x"><em>it</em></a></p>'
    context = {"body": f'<div class="dropdown admonition">{title}{inner}</div>'}
    fold_page(None, "page", "page.html", context, None)
    assert context["body"] == (
        '<details class="admonition"><summary class="admonition-title">To <em>it</em></summary>'
        '<details class="proof admonition" id="p"><summary class="admonition-title">Proof</summary>'
        "<p>a &lt; b</p></details></details>"
    )
