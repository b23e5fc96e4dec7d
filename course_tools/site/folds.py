"""Solutions, and any other box of class `dropdown`, fold as `<details>`: closed with no script."""

from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode
from sphinx.application import Sphinx


def setup(app: Sphinx) -> None:
    # Last, since notebooks and slides are made from the boxes as Sphinx wrote them.
    app.connect("html-page-context", _fold_page, priority=950)


def _fold_page(app: Sphinx, docname: str, _: str, context: dict[str, Any], doctree: Any) -> None:
    if "dropdown" in context.get("body", ""):
        context["body"] = folded(context["body"])


def folded(body: str) -> str:
    page = LexborHTMLParser(f"<body>{body}")
    for box in reversed(page.css("div.admonition.dropdown")):  # one within another comes first
        if not any(map(_is_title, box.iter())):  # a proof has none
            box.inner_html = f'<p class="admonition-title">Proof</p>{box.inner_html}'
        bar = next(filter(_is_title, box.iter()))
        bar.unwrap_tags(["a"])  # a link would take the click from the bar
        box.attrs["class"] = " ".join(name for name in _classes(box) if name != "dropdown")
        _rename(bar, "summary")
        _rename(box, "details")
    return page.css("body")[0].inner_html or ""


def _classes(node: LexborNode) -> list[str]:
    return (node.attributes.get("class") or "").split()


def _is_title(node: LexborNode) -> bool:
    return "admonition-title" in _classes(node)


def _rename(old: LexborNode, tag: str) -> None:
    new = old.parser.create_node(tag)
    for name, value in old.attributes.items():
        new.attrs[name] = value
    new.inner_html = old.inner_html or ""
    old.replace_with(new)
