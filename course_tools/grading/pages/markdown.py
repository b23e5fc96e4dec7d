"""Students' Markdown as HTML that can do nothing but be read. typeset.js sets the formulas."""

import re
from functools import cache
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from course_tools.grading.pages.formulas import split_formulas, with_formulas
from course_tools.grading.reading.pictures import DATA
from course_tools.grading.reading.proofs import LATEX

_LONGEST = 100_000  # A longer text is shown as it was typed: some would take minutes to set.
_TAGS = {
    *("a", "b", "blockquote", "br", "center", "code", "del", "details", "div", "em", "figcaption"),
    *("figure", "font", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "i", "img", "li", "mark", "ol"),
    *("p", "pre", "s", "small", "span", "strike", "strong", "sub", "summary", "sup", "table"),
    *("tbody", "td", "th", "thead", "tr", "u", "ul"),
}
# Every attribute needs a value, so that the inequalities in "a<b and c>d" are not a tag.
_TAG = re.compile(r"""</?(\w+)(\s+[\w-]+\s*=\s*("[^"]*"|'[^']*'|[^\s"'>]+))*\s*/?>""")
_SOURCE = re.compile(r"""\bsrc\s*=\s*["']?([^"'>]{0,200})""", re.IGNORECASE)
_ASIDE = "\ue000"
_PLACE = re.compile(rf"@{_ASIDE}(\d+)@")


def to_html(text: str) -> Markup:
    """Markdown with LaTeX, as JupyterLab shows it. HTML that could do more than that stays text."""
    if len(source := as_typed(text)) > _LONGEST:
        return Markup('<p class="latex">{}</p>').format(source)
    parts = list(split_formulas(text.replace("\r\n", "\n").replace(_ASIDE, "")))
    places = (part if isinstance(part, str) else f"@{_ASIDE}{i}@" for i, part in enumerate(parts))
    return Markup(_cleaner().clean(_parser().render("".join(places), {"parts": parts})))


def as_typed(text: str) -> str:
    """The source of a text, without the data of its pictures."""
    text = re.sub(rf"(?ms)^~~~~({LATEX}\n.*?)\n~~~~$", r"\1", text)
    return DATA.sub("picture", text)


@cache
def _parser() -> MarkdownIt:
    def text(_: Any, tokens: Any, i: int, options: Any, env: Any) -> str:
        words = str(escape(tokens[i].content))
        return _PLACE.sub(lambda at: escape(env["parts"][int(at[1])]), words)

    def code(_: Any, tokens: Any, i: int, options: Any, env: Any) -> str:
        source = _PLACE.sub(lambda at: env["parts"][int(at[1])].source, tokens[i].content)
        if tokens[i].info == LATEX:
            return f'<p class="latex">{with_formulas(source)}</p>'
        inline = f"<code>{escape(source)}</code>"
        return inline if tokens[i].type == "code_inline" else f"<pre>{inline}</pre>"

    def image(_: Any, tokens: Any, i: int, *rest: Any) -> str:
        address = tokens[i].attrs["src"]
        return _picture(address, f'<img src="{escape(address)}">')

    def tag(renderer: Any, tokens: Any, i: int, *rest: Any) -> str:
        match = _TAG.fullmatch(tokens[i].content)
        if not (match and match[1].lower() in _TAGS):
            return text(renderer, tokens, i, *rest)
        address = _SOURCE.search(match[0])
        return _picture(address[1], match[0]) if address else match[0]

    parser = MarkdownIt("js-default", {"html": True}).disable("html_block")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # _cleaner decides.
    rules = {"text": text, "image": image, "html_inline": tag}
    for name, rule in (rules | dict.fromkeys(("code_inline", "code_block", "fence"), code)).items():
        parser.add_render_rule(name, rule)
    return parser


def _picture(address: str, tag: str) -> str:
    if address.startswith("data:image/"):
        return tag
    return f"<em>[A picture that cannot be shown here: {escape(address[:200])}]</em>"


@cache
def _cleaner() -> nh3.Cleaner:
    """It also closes the tags that a student left open, which would run on into the next answer."""

    def allowed(tag: str, attribute: str, value: str) -> str | None:
        starts = {"src": ("data:image/",), "href": ("https://", "http://")}
        return value if value.startswith(starts.get(attribute, ("",))) else None

    sizes, spans = {"width", "height"}, {"colspan", "rowspan"}
    return nh3.Cleaner(
        tags=_TAGS,
        attributes={"a": {"href"}, "img": {"src", "style", *sizes}, "ol": {"start"}}
        | {"td": spans, "th": spans},
        allowed_classes={"span": {"tex", "display"}, "p": {"latex"}},
        filter_style_properties={"max-width", *sizes},
        url_schemes={"data", "http", "https"},
        attribute_filter=allowed,
    )
