"""Students' Markdown as HTML that can do nothing but be read."""

import re
import secrets
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from course_tools.grading.pages.formulas import Formula, typeset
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
_FAR_PICTURE = re.compile(r"""(?i)<img\b[^<>]*?src *= *+["']?+(?!data:image/)([^"'<>]*+)[^<>]*>""")
_LATEX_CELL = re.compile(rf"(?ms)^~~~~{LATEX}\n(.*?)\n~~~~$")
_BASE64 = re.compile(r"(?<=;base64,)[A-Za-z\d+/=]+")
_TOKEN = f"x{secrets.token_hex(8)}x"  # No student can type it.
_PLACE = re.compile(rf"@{_TOKEN}(\d+)@")


def to_html(text: str, macros: tuple[str, ...] = ()) -> Markup:
    """Markdown with LaTeX, as JupyterLab shows it. HTML that could do more than that stays text."""
    if len(source := as_typed(text)) > _LONGEST:
        return Markup('<p class="plain">{}</p>').format(source)
    aside: list[str | Formula] = []  # Pictures' data and formulas skip the parser and the cleaner.

    def put(part: str | Formula) -> str:
        aside.append(part)
        return f"@{_TOKEN}{len(aside) - 1}@"

    def put_latex(cell: re.Match[str]) -> str:
        return put(Formula(cell[0], with_formulas(as_typed(cell[1]), macros)))

    def typed(place: re.Match[str]) -> str:
        return escape(getattr(aside[int(place[1])], "source", place[0]))

    def data(place: re.Match[str]) -> str:
        """Inside a tag, only a picture's data comes back."""
        return part if isinstance(part := aside[int(place[1])], str) else ""

    text = _LATEX_CELL.sub(put_latex, text.replace("\r\n", "\n"))
    parts = typeset(_BASE64.sub(lambda data: put(data[0]), text), macros)
    html = _PARSER.render("".join(part if isinstance(part, str) else put(part) for part in parts))
    html = re.sub(r"<code\b[^<]*", lambda code: _PLACE.sub(typed, code[0]), html)
    html = _FAR_PICTURE.sub(r"<em>[A picture that cannot be shown here: \1]</em>", html)
    html = _CLEANER.clean(html)
    html = re.sub(r'<([^">]|"[^"]*")*>', lambda tag: _PLACE.sub(data, tag[0]), html)
    return Markup(_PLACE.sub(lambda place: escape(aside[int(place[1])]), html))


def with_formulas(text: str, macros: tuple[str, ...] = ()) -> Markup:
    """Plain text, in which only the formulas are set."""
    parts = typeset(text, macros, plain=True)
    return Markup('<span class="plain">{}</span>').format(Markup().join(parts))


def as_typed(text: str) -> str:
    """The source of a text, without the data of its pictures."""
    return DATA.sub("picture", _LATEX_CELL.sub(rf"{LATEX}\n\1", text))


def _tag_or_text(_: Any, tokens: Any, i: int, *rest: Any) -> str:
    tag = _TAG.fullmatch(tokens[i].content)
    return tag[0] if tag and tag[1].lower() in _TAGS else str(escape(tokens[i].content))


def _allowed(tag: str, attribute: str, value: str) -> str | None:
    starts = {"src": ("data:image/",), "href": ("https://", "http://")}
    return value if value.startswith(starts.get(attribute, ("",))) else None


_PARSER = MarkdownIt("js-default", {"html": True}).disable("html_block")
_PARSER.validateLink = lambda url: True  # type: ignore[method-assign]  # The cleaner decides.
_PARSER.add_render_rule("html_inline", _tag_or_text)

# It also closes the tags that a student left open, which would run on into the next answer.
_CLEANER = nh3.Cleaner(
    tags=_TAGS,
    attributes={"a": {"href"}, "img": {"src", "style", "width", "height"}, "ol": {"start"}}
    | {cell: {"colspan", "rowspan"} for cell in ("td", "th")},
    set_tag_attribute_values={"img": {"alt": "A picture in the answer"}},
    filter_style_properties={"max-width", "width", "height"},
    url_schemes={"data", "http", "https"},
    attribute_filter=_allowed,
)
