"""The search page: on the real book for its ranking, and on a toy for its workings."""

import gzip
import re
from pathlib import Path
from urllib.parse import unquote, urlencode, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_course import indexed, serving, write_small_course

from course_tools.site.plain_math import plain_math
from course_tools.site.search import Passage, passages

HITS = """items => items.map(item => ({
  href: item.querySelector("a").getAttribute("href"),
  title: item.querySelector("a").textContent,
  excerpt: item.querySelector("p").textContent,
  marked: [...item.querySelectorAll("mark")].map(mark => mark.textContent).join(" "),
}))"""


def hits(page, query=None):
    if query:
        page.fill("#search-form input", query)
        page.keyboard.press("Enter")
    page.locator("#search-status", has_text=f" for “{query or ''}").wait_for()
    return page.eval_on_selector_all("#search-results li", HITS)


def test_the_first_hits_are_the_section_or_the_statement(site, open_page):
    page = open_page(site / "search.html")
    for query, place, marked in [
        ("lambda", "multiplication.html#scaling", "λ"),
        ("Stone-Weierstrass", "continuous.html#thm", "Weierstrass"),
        ("stone–weierstrass", "continuous.html#thm", "Weierstrass"),
        ("base point", "networks.html#", "base"),
        ("half gate", "products.html#", "half"),
        ("ReLU", "networks.html#", "ReLU"),
        ("Theorem 2.2", "multiplication.html#thm-multiplication", ""),
        ("Thm 2.2", "multiplication.html#thm-multiplication", ""),
        ("curse of dimensionality", "#the-curse-of-dimension", "curse"),
        ("to_torch", "api.html#lecture_code.Network.to_torch", ""),
    ]:
        first = hits(page, query)[:4]
        assert any(place in hit["href"] for hit in first), (query, first)
        assert any(marked in hit["marked"] for hit in first), (query, first)
        assert all(len(hit["excerpt"].split()) > 3 for hit in first), (query, first)


def test_every_passage_is_free_of_tex_and_leads_to_a_place_on_the_site(site):
    found = indexed(site)
    assert len(found) > 300
    for address, text in found.items():
        assert not re.search(r"\\|\$|[_^]\{", text), (address, text)
        page, anchor = address.split("#")
        assert f'id="{anchor}"' in (site / page).read_text("utf-8")


def test_a_first_search_from_the_disk_is_light(site, open_page):
    page = open_page("about:blank")
    loaded = set()
    page.on("request", lambda request: loaded.add(urlsplit(request.url)))
    page.goto(f"{(site / 'search.html').as_uri()}?q=network")
    assert len(hits(page)) == 10
    files = {Path(unquote(url.path)) for url in loaded if url.scheme == "file"}
    assert sum(len(gzip.compress(file.read_bytes(), 6)) for file in files) < 1.5e6
    page.click("#search-more")
    page.locator("#search-results a").nth(19).click()
    page.wait_for_url("**/*.html#*")
    page.go_back()
    assert len(hits(page)) == 20


def test_the_box_stays_in_sight_when_the_sidebar_scrolls(site, open_page):
    page = open_page(site / "chapters/references.html", viewport={"width": 1280, "height": 500})
    page.eval_on_selector("nav.contents", "nav => { nav.scrollTop = nav.scrollHeight }")
    assert page.eval_on_selector("nav.contents", "nav => nav.scrollTop") > 200
    box = page.get_by_role("searchbox").bounding_box()
    at = "([x, y]) => document.elementFromPoint(x, y).type"
    assert page.evaluate(at, [box["x"] + 20, box["y"] + 10]) == "search"


@pytest.mark.firefox_too
def test_it_works_from_a_server_and_from_the_disk(built_toy, open_page):
    with serving(built_toy.root) as address:
        for top in (address, f"{built_toy.site.as_uri()}/"):
            page = open_page(f"{top}search.html?{urlencode({'q': 'theorem 1.1'})}")
            statement, citation = hits(page)
            assert statement["href"] == "chapters/first.html#thm-squares"
            assert statement["title"] == "Theorem 1.1 (Squares)"
            assert "x² ≥ 0" in statement["excerpt"]
            assert citation["href"] == "chapters/second.html#second"
            for short in ("Thm 1.1", "thm.1.1", "Th. 1.1"):
                assert hits(page, short) == [statement, citation]
            assert [hit["title"] for hit in hits(page, "ex 1.1")] == ["Exercise 1.1"]
            assert {"Exercise 1.1", statement["title"]} <= {h["title"] for h in hits(page, "1.1")}
            (tag,) = hits(page, "wombat")
            assert tag["excerpt"] == "A wombat. It eats <b>roots</b> &amp; bark."
            assert hits(page, "womb") == [tag]
            assert hits(page, "xylophone") == hits(page, "<img src=x> zebra") == []


def test_a_page_is_cut_into_sections_and_statements_without_code_or_solutions():
    article = r"""<section id="top"><h1><span class="section-number">2 </span>Sums</h1> One.
      <section id="part"><h2><span class="section-number">2.1 </span>Part</h2>
        <strong>Two</strong>,
        <div class="admonition" id="thm"><p class="admonition-title">
          <span class="caption-number">Lemma 2.1 </span></p><span class="math">\(a_1\)</span></div>
        <div class="cell">code</div> <details class="solution">answer</details>
        <div class="admonition" id="tip"><p class="admonition-title">Note</p> three.</div>
      </section></section>"""
    assert passages(article) == [
        Passage("top", "2 Sums", "One.", "chapter 2"),
        Passage("part", "2.1 Part", "Two, Note three.", "section 2.1", terms="Two"),
        Passage("thm", "Lemma 2.1", "a₁", "lemma 2.1"),
    ]


def test_a_formula_keeps_its_brackets_and_a_derivation_its_lines():
    assert plain_math(r"\(2\left(C(x) + 1\right) = \lfloor -a \rfloor\)") == "2(C(x) + 1) = ⌊−a⌋"
    assert plain_math(r"\[\begin{aligned} a &= b \\ &< c \end{aligned}\]") == "a = b < c"
    assert plain_math(r"\(A \begin{bmatrix} u \\ v \end{bmatrix}\)") == "A[…]"


PIECES = r"x 2 { } ^ _ & \\ \frac \sqrt \binom \left( \right) \lambda \unknown \, \text{a} -"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=8))
def test_no_formula_however_broken_leaves_tex_behind(pieces):
    assert not re.search(r"[\\&\b]", plain_math(" ".join(pieces)))


def test_a_book_with_no_heading_is_built_and_keeps_no_earlier_index(course, tmp_path):
    root = write_small_course(tmp_path)
    (root / "_toc.yml").write_text("format: jb-book\nroot: chapters/index\n")
    for text, passages_found in (("# Wombats\n", 1), ("Only words.\n", 0)):
        (root / "chapters/index.md").write_text(text)
        result = course("build", root)
        assert result.returncode == 0, result.stderr
        assert len(indexed(root / "_build/html")) == passages_found
