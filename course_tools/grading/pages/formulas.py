"""Formulas as drawings that need no script. MathJax makes them, in typesetter.js under Deno."""

import json
import os
import re
import subprocess
import threading
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from deno import find_deno_bin
from markupsafe import Markup

from course_tools.files import mathjax_folder

MOST_SECONDS = 60
"""For one text. Macros can be written that MathJax would expand for years."""

_glyphs: dict[str, str] = {}  # The outline of each letter drawn so far, by its id.


@dataclass(frozen=True)
class Formula:
    """As it was typed, and as it is drawn."""

    source: str
    html: Markup

    def __html__(self) -> str:
        return self.html


@lru_cache(maxsize=512)
def typeset(text: str, macros: tuple[str, ...] = (), plain: bool = False) -> list[str | Formula]:
    """The text in order, as words and formulas, with any macros that the other texts define.

    In a `plain` text, which is not Markdown, a formula may run past a blank line.
    """
    if "$" not in text and "\\" not in text:
        return [text]
    process, styles = _typesetter()
    if not (styles and process.stdin and process.stdout):
        return [text]
    timer = threading.Timer(MOST_SECONDS, process.kill)
    timer.start()
    try:
        request = {"text": text, "macros": macros, "plain": plain}
        print(json.dumps(request), file=process.stdin, flush=True)
        reply = json.loads(process.stdout.readline())
    except (OSError, ValueError):  # It ran out of time or memory. The text is shown as typed.
        _typesetter.cache_clear()
        return [text]
    finally:
        timer.cancel()
    _glyphs.update(reply["glyphs"])
    return [part if isinstance(part, str) else _drawn(**part) for part in reply["parts"]]


def _drawn(source: str, tex: str, display: bool, node: str = "", error: str = "") -> Formula:
    failed = Markup('<span class="failed"><code>{}</code> ({})</span>').format(source, error)
    wrapper = Markup('<span class="tex{}" data-tex="{}">{}</span>')
    return Formula(source, wrapper.format(" display" * display, tex, Markup(node) or failed))


def glyphs_and_styles(html: str | None = None) -> Markup:
    """What a page needs once, to show the formulas in `html`: by default, all that were set."""
    used = _glyphs if html is None else sorted(set(re.findall(r'xlink:href="#([\w-]+)"', html)))
    paths = "".join(_glyphs.get(name, "") for name in used)
    styles = _typesetter()[1]
    return Markup(f'<style>{styles}</style><svg class="glyphs"><defs>{paths}</defs></svg>')


def typesetting_notices() -> list[str]:
    return [] if _typesetter()[1] else ["Deno does not run here, so formulas are shown as typed."]


@cache
def _typesetter() -> tuple["subprocess.Popen[str]", str]:
    """The process, which may only read MathJax and ends with this one, and its styles, if any."""
    options = ["--no-prompt", "--no-config", "--no-remote", "--no-npm", "--allow-read=."]
    process = subprocess.Popen(
        [find_deno_bin(), "run", *options, Path(__file__).with_name("typesetter.js")],
        cwd=mathjax_folder(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
        env=os.environ | {"DENO_NO_UPDATE_CHECK": "1"},
    )
    return process, json.loads((process.stdout and process.stdout.readline()) or '""')
