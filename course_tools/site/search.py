"""The site's search: Pagefind's index of the sections, the statements and the library's names."""

import base64
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import quote

from markupsafe import Markup
from selectolax.lexbor import LexborHTMLParser, LexborNode
from sphinx.application import Sphinx
from sphinx.errors import ExtensionError

from course_tools.site.plain_math import plain_math

# No excerpt may give away an answer, or show a quick check's wrong option as the book's word.
NOT_SEARCHED = (
    ".solution, div.cell, div.highlight, .toctree-wrapper, .page-links, .headerlink, .eqno, "
    ".quick-check, .problem-hint, button, script, style"
)
HEADINGS = (
    "section[id] > :is(h1, h2, h3, h4, h5, h6), dl.py > dt[id], "
    ".admonition[id] > .admonition-title:has(> .caption-number)"
)
UNUSED = ("*-ui.*", "*-highlight.js", "*-worker.js")
TO_HYPHEN = str.maketrans("–", "-")  # or Pagefind takes Stone–Weierstrass for one word
RECORD = """<html lang="{language}"><meta charset="utf-8"><body>
<h1 data-pagefind-meta="title" data-pagefind-ignore="index">{passage.title}</h1>
<i data-pagefind-meta="page" data-pagefind-ignore="index">{page}</i>
<i data-pagefind-meta="topic" data-pagefind-ignore="index">{topic}</i>
<i data-pagefind-meta="terms" data-pagefind-ignore="index">{terms}</i>
<i data-pagefind-filter="name" data-pagefind-ignore="index">{passage.name}</i>
<p>{text}</p></body></html>"""


class Passage(NamedTuple):
    """What a search can lead to."""

    anchor: str
    title: str
    text: str
    name: str  # such as "theorem 2.2", "section 2.3" or "to_torch", if it has one
    terms: str = ""  # what it defines, in bold within a paragraph


def write_index(app: Sphinx) -> None:
    folder = Path(app.outdir, "pagefind")
    with TemporaryDirectory() as records:
        for docname in app.env.found_docs:
            _write_records(app, docname, Path(records, docname))
        if not any(Path(records).rglob("*.html")):
            return  # The book has no heading, and Pagefind refuses to index nothing.
        options = ["--site", ".", "--output-path", str(folder), "--keep-index-url"]
        command = [sys.executable, "-m", "pagefind", *options]
        result = subprocess.run(command, cwd=records, capture_output=True, text=True, check=False)
    if result.returncode:
        raise ExtensionError(f"Pagefind could not make the search index:\n{result.stderr}")
    # A page that is opened from the disk may load a script, but fetch nothing.
    files = {}
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        if any(map(path.match, UNUSED)):
            path.unlink()
        else:
            name = path.relative_to(folder).as_posix()
            files[name] = base64.b64encode(path.read_bytes()).decode()
    (folder / "from-disk.js").write_text(f"window.searchFiles = {json.dumps(files)};", "utf-8")


def _write_records(app: Sphinx, docname: str, folder: Path) -> None:
    """A small page for each passage, at a path from which search.js reads the passage's address."""
    page = Path(app.outdir, f"{docname}.html").read_text(encoding="utf-8")
    found = passages(page.partition("<article>")[2].rpartition("</article>")[0])
    folder.mkdir(parents=True, exist_ok=True)
    for place, passage in enumerate(found):
        record = Markup(RECORD).format(
            language=app.config.language,
            page=found[0].title,
            passage=passage,
            # The title of a numbered section or statement counts again, and for more.
            topic=passage.title.translate(TO_HYPHEN) if " " in passage.name else "",
            terms=passage.terms.translate(TO_HYPHEN),
            text=(passage.text or passage.title).translate(TO_HYPHEN),
        )
        (folder / f"{place}-{quote(passage.anchor, safe='')}.html").write_text(record, "utf-8")


def passages(article: str) -> list[Passage]:
    """In the order of the page. A section does not hold the text of the passages within it."""
    page = LexborHTMLParser(article)
    for node in reversed(page.css(NOT_SEARCHED)):
        node.decompose()
    for formula in page.css(".math"):
        formula.replace_with(plain_math(formula.text()))
    headings: dict[Any, Any] = {}  # the first of each block
    for heading in page.css(HEADINGS):
        headings.setdefault(heading.parent, heading)
    found = []
    for block, heading in reversed(headings.items()):
        anchor, name = heading.id or block.id, _name(heading)
        title = anchor if heading.tag == "dt" else _text(heading)
        heading.decompose()
        terms = " ".join(_text(bold) for bold in block.css("strong") if bold.prev)
        found.append(Passage(anchor, title, _text(block), name, terms))
        block.decompose()
    return found[::-1]


def _text(node: LexborNode) -> str:
    return " ".join(node.text().split())


def _name(heading: LexborNode) -> str:
    if number := heading.css_first(".section-number"):
        return f"{'chapter' if heading.tag == 'h1' else 'section'} {_text(number)}"
    name = heading.css_first(".caption-number, .sig-name")
    return _text(name).lower() if name else ""
