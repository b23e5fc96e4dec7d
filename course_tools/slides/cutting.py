"""Put one slide together from its own lines and the blocks that it picks."""

import re
from urllib.parse import urljoin

from docutils.nodes import make_id
from selectolax.lexbor import LexborHTMLParser, LexborNode

from course_tools.slides.directives import NAME_CLASS, SlideNode

LAST_COMMA = re.compile(r"(?<!\\),(?=(\s*\\end\{\w+\*?\})*\s*\\\]\s*$)")


class SlideError(ValueError):
    """A slide asks for something that the book does not have, perhaps a whole `chapter`."""

    def __init__(self, message: str, chapter: str = "") -> None:
        super().__init__(message)
        self.chapter = chapter


class Page:
    """A written page, and the slides that were taken out of it."""

    def __init__(self, docname: str, html: str, slides: list[SlideNode]) -> None:
        self.docname, self.tree, self.slides = docname, LexborHTMLParser(html), slides

    def block(self, name: str) -> LexborNode:
        """A copy of the block that has this `% as:` name, or else this label."""
        for word in (name, make_id(name)):
            labelled = f':is(div, figure, table):is([id="{word}"], [id="equation-{word}"])'
            if found := self.tree.css(f'[class~="{NAME_CLASS}{word}"]') or self.tree.css(labelled):
                return self.for_deck(found[0].html or "")
        raise SlideError(f"{self.docname} has no block named or labelled '{name}'")

    def for_deck(self, html: str) -> LexborNode:
        """Parse one element of the page, with its addresses made right for a deck."""
        tree = LexborHTMLParser(html)
        for attribute in ("href", "src"):
            for tag in tree.css(f"[{attribute}]"):
                address = urljoin(f"/{self.docname}.html", tag.attrs[attribute])
                tag.attrs[attribute] = f"..{address}" if address.startswith("/") else address
        return tree.css("body > *")[0]


Book = dict[str, Page]  # every page, by its file's stem


def cut(slide: SlideNode, page: Page, book: Book) -> dict[str, str]:
    """The HTML of the finished slide's heading, body and notes."""
    tree = page.for_deck(slide["html"])
    notes = (tree.css(".notes")[0].inner_html or "").strip()
    if "borrowed" in slide:
        owner, name = _locate(slide["borrowed"], page, book)
        slides = {own["name"]: own for own in owner.slides if "borrowed" not in own}
        if name not in slides:
            raise SlideError(f"{owner.docname} has no slide '{name}'; it has: {', '.join(slides)}")
        original = cut(slides[name], owner, book)
        return original | {"notes": notes or original["notes"]}
    for placeholder in tree.css("[data-pick]"):
        target, *options = placeholder.text().split()
        placeholder.replace_with(_pick(*_locate(target, page, book), options))
    for verdict in tree.css(".quick-check-answer > .wrong"):  # these are for the lecturer to say
        notes += verdict.html or ""
        verdict.decompose()
    body = "".join(column.html or "" for column in tree.css(".column"))
    return {"heading": tree.css(".heading")[0].inner_html or "", "body": body, "notes": notes}


def _locate(target: str, page: Page, book: Book) -> tuple[Page, str]:
    chapter, _, name = target.rpartition("/")
    if chapter and chapter not in book:
        raise SlideError(f"the book has no chapter '{chapter}'", chapter)
    return book[chapter] if chapter else page, name


def _pick(page: Page, name: str, options: list[str]) -> LexborNode:
    block = page.block(name)
    for unwanted in reversed(block.css(".headerlink, .footnote-reference, figcaption")):
        unwanted.decompose()
    block.unwrap_tags(["section"])  # reveal.js would take one for another slide
    classes = (block.attrs.get("class") or "").split()
    if "cell" in classes:
        _keep_code_or_output(block, options)
    if "math" in classes:  # the book's sentence does not go on here
        block.inner_html = LAST_COMMA.sub("", block.inner_html or "")
    if ranges := [option for option in options if option[0].isdigit()]:
        _keep_parts(block, ranges, name)
    if "id" in block.attrs:
        del block.attrs["id"]  # a deck may show a block twice
    if "steps" in options or "quick-check" in classes:
        block.attrs["data-steps"] = ""
    return block


def _keep_code_or_output(cell: LexborNode, options: list[str]) -> None:
    halves = {"code": ".cell_input", "output": ".cell_output"}
    usual = ["output"] if cell.css("img") else list(halves)
    wanted = [half for half in halves if half in options] or usual
    kept = cell.css(", ".join(halves[half] for half in wanted))
    if not kept:
        raise SlideError(f"the book shows no {' or '.join(wanted)} for that cell")
    cell.inner_html = "".join(half.html or "" for half in kept)


def _keep_parts(block: LexborNode, ranges: list[str], name: str) -> None:
    """Keep the numbered paragraphs, formulas and lists of a box, or items of a list."""
    parts = [part for part in block.css(":not(.admonition-title, span)") if part.parent == block]
    wanted: set[int] = set()
    for span in ranges:
        ends = [int(end) for end in span.split("-")]
        if not 1 <= ends[0] <= ends[-1] <= len(parts):
            raise SlideError(f"'{name}' has blocks 1-{len(parts)}, so it cannot show {span}")
        wanted.update(range(ends[0], ends[-1] + 1))
    for number, part in enumerate(parts, start=1):
        if number not in wanted:
            part.decompose()
        elif block.tag == "ol":
            part.attrs["value"] = str(number)
