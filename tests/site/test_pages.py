"""The whole built site, as a reader's browser sees it from `file://`."""

import gzip
import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from axe_playwright_python.sync_playwright import Axe
from selectolax.lexbor import LexborHTMLParser

ROOT = Path(__file__).parents[2]
PAGES = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text("utf-8"))
PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}
RAW_TEX = """() => {
  const copy = document.querySelector("article").cloneNode(true);
  const errors = [...copy.querySelectorAll("mjx-merror, mjx-mtext[style*=red]")];
  copy.querySelectorAll("mjx-container, pre, code, script").forEach(node => node.remove());
  const markup = /.{0,30}(\\$|\\\\[a-zA-Z(\\[]|\\{[a-z:]+\\}`|```).{0,30}/g;
  const raw = copy.textContent.match(markup) ?? [];
  return [...errors.map(error => error.closest("mjx-container").textContent), ...raw];
}"""
CUT_OFF = """() => [...document.querySelectorAll("article :is(mjx-math, pre, table, img)")]
  .filter(node => {
    for (let box = node; box.tagName !== "ARTICLE"; box = box.parentElement) {
      if (getComputedStyle(box).overflowX === "auto") node = box;
    }
    const {left, right} = node.getBoundingClientRect();
    return left < 0 || right > 375;
  }).map(node => node.parentElement.textContent.slice(0, 60))"""

# Only saves axe's time. The boxes that draw a formula are hidden from screen readers, and the
# MathML that they are given from sight. Of the words with one look, the longest stand for all.
LIGHTEN = """() => {
  [...document.querySelectorAll("mjx-math[aria-hidden=true]:not(:empty)")]
    .map(box => [box, box.offsetWidth])
    .forEach(([box, width]) => { box.replaceChildren(); box.style.width = `${width}px`; });
  document.querySelectorAll("mjx-assistive-mml math").forEach(m => m.textContent += "");

  const looks = new Map(), styles = new Map();
  for (const node of document.querySelectorAll("body, body *")) {
    const style = getComputedStyle(node), above = styles.get(node.parentElement);
    const own = [style.backgroundColor, style.backgroundImage, style.opacity, style.clip];
    styles.set(node, [above, node.tagName, ...own].join());
    const texts = [...node.childNodes].filter(child => child.nodeType === Node.TEXT_NODE);
    const {length} = texts.map(text => text.data).join("").replace(/[^\\p{L}\\p{N}]/gu, "");
    if (length && node.checkVisibility({visibilityProperty: true})) {
      const look = [styles.get(node), style.color, style.fontSize, style.fontWeight].join();
      if (!(looks.get(look)?.length >= length)) looks.set(look, {node, length});
    }
  }
  for (const {node} of looks.values()) node.toggleAttribute("data-new-look", true);
  axe.configure({rules: [{id: "color-contrast", selector: "[data-new-look]"}]});
}"""
SERIOUS_FAULTS = """async () => (await axe.run({resultTypes: ["violations"], preload: false}))
  .violations.filter(fault => ["serious", "critical"].includes(fault.impact))
  .map(fault => [fault.id, fault.nodes.slice(0, 3).map(node => node.html.slice(0, 150))])"""
# The page answers a new size in the frame after it is told of it.
SETTLED = """async () => {
  await document.fonts.ready;
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
}"""


def unfold(page):
    page.evaluate("document.querySelectorAll('details.admonition').forEach(d => d.open = true)")
    page.evaluate(SETTLED)


def serious_faults(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    page.evaluate(LIGHTEN)
    return page.evaluate(SERIOUS_FAULTS)


@cache
def compressed_size(path):
    return len(gzip.compress(Path(unquote(path)).read_bytes(), 6))


def dead_links(site):
    @cache
    def read(path):
        nodes = [
            node.attributes
            for node in LexborHTMLParser(path.read_bytes()).css("[id], [href], [src]")
        ]
        links = {node.get("href") or node.get("src") or "" for node in nodes}
        return {node.get("id") for node in nodes}, links

    dead = []
    for page in site.rglob("*.html"):
        for link in map(urlsplit, read(page)[1]):
            target = (page.parent / unquote(link.path)).resolve() if link.path else page
            if link.scheme:
                continue
            names_a_place = link.fragment and not link.fragment.startswith("/")  # "#/3" is a slide
            if not target.is_file() or (names_a_place and link.fragment not in read(target)[0]):
                dead.append((page.name, link.geturl()))
    return dead


def test_no_link_is_dead(site):
    assert not dead_links(site)


def test_every_page_is_typeset_light_and_accessible_by_day_and_on_a_phone_at_night(
    site, open_page, subtests
):
    """In one tab, and one visit each: most of the cost is to start MathJax and to typeset."""
    page, loaded = open_page(site / "search.html"), set()
    page.on("request", lambda request: loaded.add(urlsplit(request.url)))
    device = page.context.new_cdp_session(page)

    def become(width, height, scheme, has_touch):
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(color_scheme=scheme)
        device.send("Emulation.setTouchEmulationEnabled", {"enabled": has_touch})
        page.evaluate(SETTLED)
        assert page.get_attribute("html", "data-theme") == scheme
        assert page.evaluate("matchMedia('(pointer: coarse)').matches") == has_touch

    for name in [*PAGES, "search"]:
        with subtests.test(name):
            loaded.clear()
            page.goto((site / f"{name}.html").as_uri(), wait_until="networkidle")
            page.evaluate("async () => { await window.MathJax?.startup?.promise }")
            assert sum(compressed_size(url.path) for url in loaded if url.scheme == "file") < 1.5e6
            unfold(page)
            assert not page.evaluate(RAW_TEX)
            for alt in page.eval_on_selector_all("article img", "all => all.map(i => i.alt)"):
                assert len(alt.split()) >= 4, alt

            become(375, 700, "dark", has_touch=True)
            assert not page.evaluate(CUT_OFF)
            assert page.evaluate("document.documentElement.scrollWidth") == 375
            assert not serious_faults(page)
        with subtests.test(name, screen="wide"):
            become(1280, 800, "light", has_touch=False)
            assert not serious_faults(page)


def test_one_faint_word_among_many_is_found(site, open_page):
    page = open_page(site / "chapters/references.html")
    page.locator("article p").last.evaluate("p => p.style.color = '#ccc'")
    assert [rule for rule, _ in serious_faults(page)] == ["color-contrast"]


def test_the_front_page_has_an_explorer_on_its_first_screen(site, open_page):
    page = open_page(site / "chapters/index.html")
    for part in (".explorer input", ".explorer img"):
        box = page.locator(part).first.bounding_box()
        assert box["y"] + box["height"] < 800


def test_the_theme_is_the_systems_until_one_is_chosen(site, open_page):
    page = open_page(site / "search.html", color_scheme="dark")
    assert page.get_attribute("html", "data-theme") == "dark"
    page = open_page(site / "chapters/references.html", color_scheme="light")
    page.get_by_role("button", name="Dark mode").click()
    page.goto((site / "search.html").as_uri())
    assert page.get_attribute("html", "data-theme") == "dark"


def test_every_reload_from_the_disk_finds_the_theme_and_keeps_the_next(built_toy, open_page):
    """Chromium may give a script that asks for it too early an empty store that keeps nothing."""
    page = open_page(built_toy.site / "chapters/index.html", color_scheme="light")
    for theme in ["dark", "light"] * 10:
        page.get_by_role("button", name="Dark mode").click()
        page.reload()
        assert page.get_attribute("html", "data-theme") == theme


def test_search_works_from_the_menu_of_a_phone(site, open_page):
    page = open_page(site / "chapters/references.html", **PHONE)
    assert not page.is_visible("nav.contents")
    page.get_by_role("button", name="Contents").tap()
    page.get_by_role("searchbox").fill("Weierstrass")
    page.keyboard.press("Enter")
    page.locator("#search-results a[href*='continuous.html']").first.tap()
    page.wait_for_url("**/continuous.html*")


def test_no_line_starts_with_the_punctuation_of_a_formula(site, open_page):
    page = open_page(site / "chapters/lower-bounds.html", **PHONE)
    unfold(page)
    stranded = """formulas => formulas.filter(formula => {
      const rest = document.createRange();
      rest.setStartAfter(formula);
      rest.setEndAfter(formula.closest("p"));
      if (!/^[.,;:?)]/.test(rest.toString())) return false;
      const mark = formula.nextSibling ?? formula.parentElement.nextSibling;
      if (mark?.nodeType !== Node.TEXT_NODE) return false;
      rest.setStart(mark, 0);
      rest.setEnd(mark, 1);
      return rest.getBoundingClientRect().right < formula.getBoundingClientRect().right;
    }).map(formula => formula.textContent)"""
    assert not page.eval_on_selector_all("article p span.math > mjx-container", stranded)
