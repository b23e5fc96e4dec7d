"""The printed book's title page, from the same settings as the site."""

import re
from pathlib import Path

from markupsafe import Markup
from PIL import Image
from sphinx.application import Sphinx

from course_tools.internals import escape_tex
from course_tools.slides.browser import chromium

COVER_FILE, LOGO_FILE = "cover.tex", "cover-logo.png"
NEW_LINE = re.compile(r"(?=</?(br|p|div|li)\b)")  # where HTML parts words without a space


def write_cover(app: Sphinx) -> None:
    """Define the words and the logo that the title page of preamble.tex sets out."""
    identity, folder = app.config.course_identity, Path(app.outdir)
    words = {
        "title": identity.title,
        "author": identity.author,
        "copyright": identity.copyright and f"© {identity.copyright}",
        "footer": Markup(NEW_LINE.sub(" ", identity.extra_footer)).striptags(),
        "credit": identity.credit,
    }
    macros = {name: escape_tex(text, "xelatex") for name, text in words.items()} | {"logo": ""}
    if identity.logo:
        _as_png(folder / identity.logo, folder / LOGO_FILE)
        macros["logo"] = rf"\includegraphics[width=7cm,height=2.5cm,keepaspectratio]{{{LOGO_FILE}}}"
    lines = (rf"\def\cover{name}{{{tex}}}" for name, tex in macros.items())
    (folder / COVER_FILE).write_text("\n".join(lines), encoding="utf-8")


def _as_png(logo: Path, target: Path) -> None:
    """XeLaTeX reads few of the formats that a browser does."""
    if logo.suffix != ".svg":
        with Image.open(logo) as picture:
            picture.convert("RGBA").save(target)
        return
    holder = target.with_suffix(".html")
    holder.write_text(f'<img src="{logo.as_uri()}" height="600">', encoding="utf-8")
    with chromium() as browser:
        page = browser.new_page(offline=True)
        page.goto(holder.as_uri())
        page.locator("img").screenshot(path=target, omit_background=True)
