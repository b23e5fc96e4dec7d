"""Pages that `_toc.yml` leaves out. References to them become plain words; other dead ones fail."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import nbformat
from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform

PAGES = ("chapters/*.md", "exercises/*.md", "exercises/*.ipynb")

_TITLE = re.compile(r"^# (.+)", re.MULTILINE)
_TARGET = re.compile(r"^\((?P<label>[^()\s]+)\)=\s*(?:#+ (?P<title>.+))?", re.MULTILINE)
_EQUATION = re.compile(r"\$\$ *\((?P<label>[^()\s]+)\) *$", re.MULTILINE)
_BOX = re.compile(
    r"^ *[`:]{3,}\{(?:prf:)?(?P<kind>(?!slide)[a-z]+)(?:-start)?\} *(?P<title>.*)\n"
    r"(?: *:.*\n)*? *:(?:label|name): *(?P<label>\S+)",
    re.MULTILINE,
)


def left_out_chapters(env: BuildEnvironment) -> set[str]:
    """The chapters that are in the course's folder and not in the book, by their files' stems."""
    stems = (path.stem for path in Path(env.srcdir).glob("chapters/*.md"))
    return {stem for stem in stems if f"chapters/{stem}" not in env.found_docs}


class PlainReferences(SphinxPostTransform):
    """Replace each reference to a page that is left out, or into one, by a name for its target."""

    default_priority = 4  # before any extension tries to resolve them

    def run(self, **_: Any) -> None:
        names = _names(Path(self.env.srcdir), frozenset(self.env.found_docs))
        for node in list(self.document.findall(pending_xref)):
            target = node["reftarget"]
            if node["reftype"] == "doc":
                target = urljoin(f"/{node['refdoc']}", target)
            elif node["refdomain"] == "doc":  # a Markdown link to a file
                target = f"/{target}"
            if target in names and node["refdomain"] not in ("cite", "py"):
                words = node[0].children if node["refexplicit"] else _with_formulas(names[target])
                node.replace_self(nodes.inline("", "", *words))


@cache
def _names(root: Path, listed: frozenset[str]) -> dict[str, str]:
    """What to call each target that only the pages that are left out define."""
    pages = {}
    for path in (path for pattern in PAGES for path in root.glob(pattern)):
        docname = path.relative_to(root).with_suffix("").as_posix()
        pages[docname] = dict(_targets(docname, _markdown(path)))
    kept = {target for docname in listed for target in pages.get(docname, ())}
    return {target: page[target] for page in pages.values() for target in page.keys() - kept}


def _markdown(path: Path) -> str:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if path.suffix != ".ipynb":
        return text
    try:
        return "\n\n".join(cell.source for cell in nbformat.reads(text, 4).cells)
    except ValueError:  # A stray file that is not in the book must not stop the build.
        return ""


def _targets(docname: str, text: str) -> Iterator[tuple[str, str]]:
    """The page's own path and each of its labels, with words for what they lead to."""
    page = f"“{found[1].strip() if (found := _TITLE.search(text)) else Path(docname).name}”"
    yield f"/{docname}", page
    for found in _TARGET.finditer(text):
        yield found["label"], f"“{found['title'].strip()}”" if found["title"] else page
    for found in _EQUATION.finditer(text):
        yield found["label"], f"an equation in {page}"
    for found in _BOX.finditer(text):
        kind, title = found["kind"], found["title"].strip()
        has_title = title and kind not in ("figure", "image", "solution")
        name = f"{kind.title()} “{title}”" if has_title else f"the {kind} in {page}"
        yield found["label"], name


def _with_formulas(name: str) -> list[nodes.Node]:
    parts = enumerate(name.split("$"))
    return [nodes.math(part, part) if i % 2 else nodes.Text(part) for i, part in parts]
