"""Set out papers and mark schemes as web pages, and have a browser print them."""

from hashlib import sha256
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Environment, PackageLoader
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from course_tools.exams.papers import Table
from course_tools.files import mathjax_folder, write_whole
from course_tools.site.look import FONTS, MATHJAX_SCRIPT
from course_tools.slides.browser import chromium

LOADED = "MathJax.startup.promise.then(() => Promise.all([...document.fonts].map((f) => f.load())))"


def _tex(tex: str, options: Table) -> str:
    return (r"\[{}\]" if options["display_mode"] else r"\({}\)").format(escape(tex))


MARKDOWN = MarkdownIt("js-default").use(dollarmath_plugin, renderer=_tex)
TEMPLATES = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
TEMPLATES.filters["markdown"] = MARKDOWN.render


def print_missing(variants: dict[Path, Table]) -> None:
    """Print each variant's paper and scheme beside its path. No PDF is replaced: it may be in use.

    A digest of the variant, its `code`, is in each PDF's title and at the foot of every page.
    """
    files = {"fonts": FONTS, "mathjax": mathjax_folder() / MATHJAX_SCRIPT}
    template, missing = TEMPLATES.get_template("paper.html"), {}
    for stem, variant in variants.items():
        code = sha256(repr(variant).encode()).hexdigest()[:8].upper()
        for kind in ("paper", "scheme"):
            if not (path := Path(f"{stem}-{kind}.pdf")).exists():
                missing[path] = template.render(variant | files, kind=kind, code=code)
            elif code.encode() not in path.read_bytes():
                raise ValueError(
                    f"{path} was made from another seed or other questions, so nothing was "
                    "printed. Choose another --out, or give the --seed that is on its mark scheme."
                )
    with chromium() as browser, TemporaryDirectory() as scratch:
        page, source = browser.new_page(offline=True), Path(scratch, "paper.html")
        for path, html in missing.items():
            source.write_text(html, encoding="utf-8")
            page.goto(source.as_uri())
            page.evaluate(LOADED)
            if faults := page.locator("mjx-merror").all():
                raise ValueError(f"{path.name}: {faults[0].get_attribute('data-mjx-error')}")
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, page.pdf(prefer_css_page_size=True, tagged=True))
            print(path)
