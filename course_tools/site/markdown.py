"""A finished page as the plain Markdown that JupyterLab, VS Code and Colab all show.

Working from the page, and not from its MyST source, gives the book's own numbers and references.
"""

import base64
import mimetypes
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from bs4 import Tag
from markdownify import MarkdownConverter
from selectolax.lexbor import LexborHTMLParser

CELL = "\ue000"  # stands where a code cell was
_AROUND_CELL = re.compile(rf"^[> \t]*{CELL}[ \t]*$", re.MULTILINE)
_PYTHON = "highlight-python"
_DECORATION = "a.headerlink, .toctree-wrapper, script, style, .fn-bracket"


def prose_between_cells(
    page: LexborHTMLParser, link: Callable[[str], str], pictures: Mapping[str, Path]
) -> list[str]:
    """The text before each code cell, and after the last. This takes `page` apart.

    `link` gives the new address of a link, or "" for none. `pictures` are packed into the text.
    """
    for node in reversed(page.css(_DECORATION)):
        node.decompose()
    for title in page.css(".admonition-title"):
        title.unwrap_tags(["a"])
    for cell in page.css("div.cell"):
        cell.inner_html = CELL
    for anchor in page.css("a[href]"):
        anchor.attrs["href"], anchor.attrs["title"] = link(anchor.attrs["href"] or ""), ""
    for image in page.css("img[src]"):
        if path := pictures.get(Path(image.attrs["src"] or "").name):
            data = base64.b64encode(path.read_bytes()).decode()
            image.attrs["src"] = f"data:{mimetypes.guess_type(path)[0]};base64,{data}"
    converter = _Converter(
        wrap=True,
        wrap_width=None,
        heading_style="atx",
        bullets="-",
        sub_symbol="<sub>",
        sup_symbol="<sup>",
        autolinks=False,
        code_language_callback=lambda pre: "python" * bool(pre.find_parent(class_=_PYTHON)),
    )
    return _split(converter.convert(page.html))


def _split(text: str) -> list[str]:
    """The stretches between code cells. One that holds only a quotation's margin is empty."""
    return [piece.strip() if piece.strip("\n> ") else "" for piece in _AROUND_CELL.split(text)]


def _tex(tag: Tag, parent_tags: set[str]) -> str:
    """A formula on one line, where a quotation's or a table's own signs cannot get into it."""
    source = "".join(tag.find_all(string=True, recursive=False)).strip()[2:-2]
    tex = " ".join(re.sub(r"(?<!\\)%.*", "", source).split())
    if "table" in parent_tags:
        tex = tex.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip()
    return tex


def _folded(title: str, text: str) -> str:
    """Each stretch of prose folds by itself, since a code cell cannot be inside a text cell."""
    first, *others = _split(text)
    fold = "<details>\n<summary>{}</summary>\n\n{}\n\n</details>".format
    pieces = [fold(title, first) if first else f"**{title}**: unfold the cell below."]
    pieces += [piece and fold(f"{title}, continued", piece) for piece in others]
    return "\n\n" + f"\n\n{CELL}\n\n".join(pieces) + "\n\n"


_Base: Any = MarkdownConverter  # its stubs leave out the methods that are meant to be overridden


class _Converter(_Base):
    def convert_span(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"${_tex(el, parent_tags)}$" if "math" in el.get_attribute_list("class") else text

    def convert_p(self, el: Tag, text: str, parent_tags: set[str]) -> Any:
        if "admonition-title" in el.get_attribute_list("class"):
            el["data-title"] = " ".join(text.split())
            return ""
        return super().convert_p(el, text, parent_tags)

    def convert_div(self, el: Tag, text: str, parent_tags: set[str]) -> Any:
        classes = el.get_attribute_list("class")
        if "math" in classes:
            number = el.select_one(".eqno")
            tag = rf" \tag{{{number.get_text().strip('()')}}}" if number else ""
            return f"\n\n$${_tex(el, parent_tags)}{tag}$$\n\n"
        if "admonition" not in classes:
            return super().convert_div(el, text, parent_tags)
        heading = el.find(class_="admonition-title", recursive=False)
        title = str(heading["data-title"]) if isinstance(heading, Tag) else ""
        if "dropdown" in classes:
            return _folded(title, text)
        if not title:
            return "\n\n" + text.strip() + " ∎\n\n"
        return self.convert_blockquote(el, f"**{title}**\n\n{text.strip()}", parent_tags)
