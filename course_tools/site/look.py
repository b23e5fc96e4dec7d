"""The book's theme: its type and mathematics, served from the site, and its changes to a page."""

import re
import shutil
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import uharfbuzz
from fontTools.ttLib import TTFont
from selectolax.lexbor import LexborHTMLParser
from sphinx.application import Sphinx
from sphinx.config import Config

from course_tools.files import mathjax_folder, package_folder

THEME = Path(__file__).parent / "theme"
MATHJAX_SCRIPT, MATHJAX_FONTS = "tex-chtml-full.js", "output/chtml/fonts/woff-v2"
FONTS = {
    "text": package_folder("fontpkg_literata") / "files/Literata[opsz,wght].ttf",
    "text-italic": package_folder("fontpkg_literata") / "files/Literata-Italic[opsz,wght].ttf",
    "labels": package_folder("fontpkg_inter") / "files/Inter[opsz,wght].ttf",
}
# Latin, Greek, punctuation, superscripts and subscripts, arrows and operators.
LETTERS = [(0x20, 0x17F), (0x391, 0x3C9), (0x2010, 0x209F), (0x2190, 0x2193), (0x2200, 0x226F)]
WORD_WITH_FORMULA = re.compile(r'((?<![^\s<>])[^\s<>]+)?<span class="math [^<]*</span>[^\s<>]*')
NUMBERED_LINK = re.compile(r'(href="[^"]*">)([\d.]+) ')
HTML_FIXES = {"<p>Proof.": "<p><em>Proof.</em>", 'role="doc-biblioentry"': 'role="listitem"'}


def configure(app: Sphinx, config: Config) -> None:
    config.html_theme, config.html_theme_options = "course", {}
    config.html_copy_source = config.html_use_index = config.html_domain_indices = False
    config.html_secnumber_suffix = " "
    config.html_permalinks_icon = "#"
    config.nb_ipywidgets_js = {}
    config.mathjax_path = config.html_context["mathjax_path"] = f"mathjax/{MATHJAX_SCRIPT}"
    config.mathjax3_config = {
        # The menu offers renderers that are not copied.
        "options": {"enableMenu": False},
        # The text's x-height over TeX's. If measured, it would depend on which font had arrived.
        "chtml": {"mtextInheritFont": True, "matchFontHeight": False, "scale": 1.147},
    }


def copy_assets(app: Sphinx) -> None:
    static = Path(app.outdir, "_static")
    (static / "fonts").mkdir(parents=True, exist_ok=True)
    mathjax = mathjax_folder()
    shutil.copytree(mathjax / MATHJAX_FONTS, static / "mathjax" / MATHJAX_FONTS, dirs_exist_ok=True)
    shutil.copy(mathjax / MATHJAX_SCRIPT, static / "mathjax")
    for role, font in FONTS.items():
        shutil.copy(font.parents[1] / "LICENSE", static / f"fonts/{role}.licence.txt")
        _subset_font(font, static / f"fonts/{role}.woff")


def _subset_font(source: Path, target: Path) -> None:
    """Keep only the letters that the book uses, which is a sixth of the file."""
    wanted = uharfbuzz.SubsetInput()
    for first, last in LETTERS:
        wanted.unicode_set.add_range(first, last)
    wanted.layout_feature_tag_set.set({int.from_bytes(tag) for tag in (b"kern", b"liga", b"tnum")})
    face = uharfbuzz.subset(uharfbuzz.Face(source.read_bytes()), wanted)
    font = TTFont(BytesIO(face.blob.data), recalcTimestamp=False)
    font.flavor = "woff"
    font.save(target)


def finish_page(app: Sphinx, docname: str, _: str, context: dict[str, Any], doctree: Any) -> None:
    context["mark_numbers"] = partial(NUMBERED_LINK.sub, r'\1<span class="number">\2</span> ')
    context["body"] = mended(context.get("body", ""))


def mended(html: str) -> str:
    """Sphinx's HTML for a page or a slide, as the theme needs it."""
    for old, new in HTML_FIXES.items():
        html = html.replace(old, new)
    # A line may break on either side of a formula, and so strand a bracket or a full stop.
    return WORD_WITH_FORMULA.sub(r'<span class="unbroken">\g<0></span>', html)


def fold_page(app: Sphinx, docname: str, _: str, context: dict[str, Any], doctree: Any) -> None:
    """Make a solution, or any box of class `dropdown`, a `<details>`: closed with no script."""
    page = LexborHTMLParser(f"<body>{context['body']}")
    for box in reversed(page.css("div.admonition.dropdown")):  # one within another comes first
        fold, words = page.create_node("details"), "Proof"  # which has no title
        if (title := box.css_first(".admonition-title")) and title.parent == box:
            title.unwrap_tags(["a"])  # a link would take the click from the bar
            words = title.inner_html or ""
            title.decompose()
        for name, value in box.attributes.items():
            fold.attrs[name] = value
        fold.attrs["class"] = " ".join((box.attrs["class"] or "").replace("dropdown", "").split())
        fold.inner_html = f'<summary class="admonition-title">{words}</summary>{box.inner_html}'
        box.replace_with(fold)
    context["body"] = page.css("body")[0].inner_html
