"""Formulas: where they are in a text by JupyterLab's rules, and their HTML and MathML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape

from markupsafe import Markup, escape
from math_core import LatexError, LatexToMathML

_LONGEST = 20_000

_OPENING = re.compile(
    r"""
      ^[ \t>]* (?P<fence>`{3,}(?=[^`\n]*$)|~{3,}) (?s:.*?) (?:^[ \t>]*(?P=fence)|\Z)  # Code,
    | (?<!`) (?P<ticks>`{1,9}) (?!`) .{1,2000}? (?<!`) (?P=ticks) (?!`)               # and more.
    | (?P<opening> \$\$? | \\\\?[(\[] | \\begin\{[A-Za-z]+\*?\} )
    | \\[\\$`]
    """,
    re.VERBOSE | re.MULTILINE,
)
_SPAN = re.compile(r'(<span class="tex( display)?">)([^<]*)(?=</span>)')
# Deep nesting and recursive macros crash the converter, and with it this process.
_LONGEST_CONVERTED = 2000
_MACRO = re.compile(r"\\(\w*command|[a-z]?def|global|(future)?let)(?![A-Za-z])")


@dataclass(frozen=True)
class Mathematics:
    """One formula: `source` is as it was typed, and `tex` is without its delimiters."""

    source: str
    tex: str
    is_displayed: bool

    def __html__(self) -> str:
        return f'<span class="tex{" display" * self.is_displayed}">{escape(self.tex)}</span>'


def split_formulas(text: str, *, across_paragraphs: bool = False) -> Iterator[str | Mathematics]:
    """The text in order, as words and formulas. A delimiter that is never closed is a word.

    >>> [getattr(part, "tex", part) for part in split_formulas("Let $a < b$. It costs $5.")]
    ['Let ', 'a < b', '. It costs $5.']
    """
    done = position = 0
    while match := _OPENING.search(text, position):
        position = match.end()
        if not (opening := match["opening"]):
            continue
        rest = text[position : position + _LONGEST]
        closing = opening.translate(str.maketrans("([", ")]")).replace("begin", "end")
        if (length := _length(rest, opening, closing, across_paragraphs)) is None:
            continue
        position += length + len(closing)
        source = text[match.start() : position]
        tex = source if "begin" in opening else rest[:length]
        yield text[done : match.start()]
        yield Mathematics(source, tex, is_displayed=opening != "$" and opening[-1] != "(")
        done = position
    yield text[done:]


def _length(rest: str, opening: str, closing: str, across_paragraphs: bool) -> int | None:
    r"""The distance to the closing delimiter. One in braces, as in \text{$x$}, is a last resort."""
    if closing not in rest:
        return None
    depth, last = 0, None
    nested = f"|{re.escape(opening)}" if "begin" in opening else ""
    for token in re.finditer(rf"{re.escape(closing)}{nested}|\\.|[{{}}]|\n[ \t]*\n", rest):
        if token[0].isspace() and not across_paragraphs:
            break
        if token[0] == closing:
            if not depth:
                return token.start()
            last = token.start() if last is None else last
            depth -= bool(nested)
        elif token[0] in ("{", opening):
            depth += 1
        elif token[0] == "}":
            depth = max(depth - 1, 0)
    return last


def with_formulas(text: str) -> Markup:
    """Plain text, in which only the formulas are set."""
    return Markup().join(split_formulas(text, across_paragraphs=True))


def definitions(texts: list[str]) -> Markup:
    """The formulas that define macros. In a notebook these hold in every other cell."""
    defines = re.compile(r"\\(newcommand|renewcommand|def|let|DeclareMathOperator)\b").search
    parts = (part for text in texts if defines(text) for part in split_formulas(text))
    return Markup().join(one for one in parts if isinstance(one, Mathematics) and defines(one.tex))


def with_mathml(html: Markup) -> Markup | None:
    """The page with every formula set, or None if one needs MathJax, which weighs 2.3 MB."""
    converter = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)

    def convert(formula: re.Match[str]) -> str:
        tex = unescape(formula[3])
        if len(tex) > _LONGEST_CONVERTED or _MACRO.search(tex):
            raise LatexError
        mathml = converter.convert_with_global_state(tex, displaystyle=bool(formula[2]))
        if "<menclose" in mathml:  # Boxes and strokes, which Chromium does not draw.
            raise LatexError
        return formula[1] + mathml

    try:
        return Markup(_SPAN.sub(convert, html))
    except LatexError:
        return None
