"""The `{quick-check}` directive: a question, with a fold that explains each answer to it.

That is how it reads in a notebook. In a page, quick-checks.js lets the reader answer.
"""

import re
from fractions import Fraction
from html import escape
from string import ascii_uppercase
from typing import NamedTuple

from docutils import nodes
from sphinx.util.docutils import SphinxDirective

from course_tools.site.plain_math import plain_math

FORMULA = re.compile(r"\$(.+?)\$")
REPLY = re.compile(r"(Right|Wrong|Answer): +(\S.*)((?:\n+ +\S.*)+)\s*")
FORM = "Right: OPTION, Wrong: OPTION or Answer: NUMBER, with its explanation indented below"


class Reply(NamedTuple):
    """What a reader may answer, and what they are then told."""

    kind: str  # Right or Wrong in a choice; Answer or Wrong when a number is asked for
    text: str
    explanation: str


def read_check(text: str) -> tuple[str, list[Reply]]:
    """The question and its replies. A slip raises ValueError."""
    question, *blocks = re.split(r"(?im)^(?=(?:Right|Wrong|Answer):)", text)
    if not blocks or not question.endswith("\n\n"):
        raise ValueError(f"write the question, a blank line, and then each {FORM}")
    replies = []
    for block in blocks:
        if not (found := REPLY.fullmatch(block)):
            raise ValueError(f"cannot read '{block.splitlines()[0]}': write {FORM}")
        replies.append(Reply(found[1], found[2].strip(), " ".join(found[3].split())))
    right = [reply.kind for reply in replies if reply.kind != "Wrong"]
    if len(right) != 1:
        raise ValueError(f"exactly one line must start Right: or Answer:, but {len(right)} do")
    if right == ["Right"] and not 2 <= len(replies) <= 6:
        raise ValueError("a choice has two to six options; to ask for a number, write Answer:")
    values = [reply.text if right == ["Right"] else _as_compared(reply.text) for reply in replies]
    if len(set(values)) < len(values):
        raise ValueError("two of its answers are the same, or agree to two significant figures")
    return question, replies


def _as_compared(number: str) -> float:
    """A whole number exactly, and any other to two figures, as quick-checks.js compares them."""
    try:
        value = float(Fraction(number))
    except (ValueError, ZeroDivisionError):
        raise ValueError(f"'{number}' is not a number such as 12, -0.25 or 1/4") from None
    return value if value.is_integer() else float(f"{value:.1e}")


class QuickCheck(SphinxDirective):
    """Its argument is a label, by which a slide shows it as a poll."""

    required_arguments = 1
    has_content = True

    def run(self) -> list[nodes.Node]:
        [label] = self.arguments
        try:
            question, replies = read_check("\n".join(line.rstrip() for line in self.content))
        except ValueError as slip:
            raise self.error(f"quick check '{label}': {slip}") from None
        title = nodes.title("", f"Quick check {self.env.new_serialno('quick-check') + 1}")
        box = nodes.admonition("", title, classes=["quick-check"], label=label, names=[label])
        self.set_source_info(box)
        self.state.document.note_explicit_target(box, box)
        self.state.nested_parse(self.content[: question.count("\n")], self.content_offset, box)
        is_choice = any(reply.kind == "Right" for reply in replies)
        verdicts = []
        for letter, reply in zip(ascii_uppercase, replies, strict=False):
            if is_choice:
                box += self.paragraph(letter + ".", reply.text, "quick-check-option")
            name = letter if is_choice else reply.text.replace("-", "−")
            if reply.kind == "Wrong":
                verdict = self.paragraph(f"Not {name}.", reply.explanation, "wrong")
            else:
                verdict = self.paragraph(f"The answer is {name}.", reply.explanation, "right")
            value = letter if is_choice else float(Fraction(reply.text))
            spoken = escape(FORMULA.sub(lambda tex: plain_math(rf"\({tex[1]}\)"), reply.text))
            data = f'<data value="{value}" data-spoken="{spoken}"></data>'
            verdict += nodes.raw("", data, format="html")
            verdicts.append(verdict)
        verdicts.sort(key=lambda verdict: "wrong" in verdict["classes"])
        classes = ["quick-check-answer", "dropdown"]
        box += nodes.admonition("", nodes.title("", "Answer"), *verdicts, classes=classes)
        return [box]

    def paragraph(self, opening: str, text: str, css_class: str) -> nodes.paragraph:
        words, _ = self.state.inline_text(text, self.lineno)
        parts = [nodes.strong("", opening), nodes.Text(" "), nodes.inline("", "", *words)]
        paragraph = nodes.paragraph("", "", *parts, classes=[css_class])
        self.set_source_info(paragraph)
        return paragraph
