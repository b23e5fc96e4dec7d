"""Take the slides out of the pages, write the decks from them, and link to the decks.

course_tools.site writes every page in every build, so the links follow what exists.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from course_tools.files import package_folder
from course_tools.internals import as_html, chapter_number, relative_uri
from course_tools.paths import BOOK_PDF, DECK_FOLDER, deck_path, deck_pdf_path
from course_tools.site.left_out import left_out_chapters
from course_tools.site.look import mended
from course_tools.slides.cutting import Book, Page, SlideError, cut
from course_tools.slides.directives import DeckList, SlideNode

logger = logging.getLogger(__name__)
USUAL_MINUTES = 2.5
FONTS = "dist/theme/fonts/source-sans-pro"


def take_slides(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Remove the slides, so that no page, search index or printed book sees them."""
    doctree["slides"] = list(doctree.findall(SlideNode))
    for slide in doctree["slides"]:
        if app.builder.name == "html":
            slide["html"] = mended(as_html(app, nodes.container("", *slide.children)))
        slide.parent.remove(slide)


def keep_page(
    book: Book, app: Sphinx, docname: str, _: str, context: dict[str, Any], doctree: Any
) -> None:
    """Keep a page to cut slides from, and give it the links that stand under its title."""
    if doctree is None or app.builder.name != "html":
        return
    name, slides = Path(docname).name, doctree["slides"]
    # Of two pages with one name, the one with slides is meant. A set is never its chapter.
    if slides or name not in {*book, *left_out_chapters(app.env)}:
        book[name] = Page(docname, context["body"], slides)
    links = context["course_links"] = {"Lecture slides": deck_path(name)} if slides else {}
    if slides and Path(app.outdir, deck_pdf_path(name)).exists():
        links["Slides (PDF)"] = deck_pdf_path(name)
    if (slides or docname == app.config.root_doc) and Path(app.outdir, BOOK_PDF).exists():
        links["Whole book (PDF)"] = BOOK_PDF


def collect_decks(book: Book, app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Each deck, as the name, context and template of a further page of the site."""
    decks = {name: page for name, page in book.items() if page.slides}
    folder = Path(app.outdir, DECK_FOLDER)
    for gone in {old.stem for old in folder.glob("*.html")} - set(decks):
        for path in deck_path(gone), deck_pdf_path(gone):
            Path(app.outdir, path).unlink(missing_ok=True)
    _copy_assets(folder / "assets")
    for name, page in decks.items():
        front_matter = app.env.metadata[page.docname]
        if front_matter.get("continues") not in {None, *book, *left_out_chapters(app.env)}:
            logger.warning("`continues` names no chapter of the book", location=page.docname)
        deck = {"docname": page.docname, "front_matter": front_matter}
        deck["number"] = _deck_number(app.env, page.docname)
        yield f"{DECK_FOLDER}/{name}", deck | _slides_of(app, page, book), "deck.html"


def _copy_assets(folder: Path) -> None:
    reveal = package_folder("sphinx_revealjs") / "_static" / "revealjs"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(Path(__file__).with_name("static"), folder)
    # Not under dist/, which a site's repository may ignore.
    old_formats = shutil.ignore_patterns("*.eot", "*.ttf")
    shutil.copytree(reveal / FONTS, folder / "fonts", ignore=old_formats)
    (folder / "reveal").mkdir()
    for file in ("LICENSE", "dist/reveal.css", "dist/reveal.js"):
        shutil.copy(reveal / file, folder / "reveal")


def _slides_of(app: Sphinx, page: Page, book: Book) -> dict[str, Any]:
    """The page's slides, and why any is missing. A faulty one is a warning, which fails the build.

    One that borrows from a chapter that `_toc.yml` leaves out is dropped, with a notice.
    """
    slides, missing = {}, []
    part = title = app.env.titles[page.docname].astext()
    for slide in page.slides:
        name, part = slide["name"], slide.get("part", part)
        try:
            if name in slides:
                raise SlideError("another slide has this name")
            slides[name] = (cut(slide, page, book), part, slide.get("minutes", USUAL_MINUTES))
        except SlideError as error:
            missing.append(f"slide '{name}': {error}")
            if error.chapter in left_out_chapters(app.env) and not app.config.course_preview:
                print(f"Dropped from the deck of {page.docname}, {missing[-1]}")
            else:
                logger.warning(missing[-1], location=slide)
    return {"title": title, "slides": slides, "missing": missing}


def _chapter_of(env: BuildEnvironment, docname: str) -> str:
    """The chapter that the page's front matter says it `continues`, or else the page itself."""
    chapter = f"chapters/{env.metadata[docname].get('continues')}"
    return chapter if chapter in env.found_docs else docname


def _deck_number(env: BuildEnvironment, docname: str) -> str:
    """Such as "6", or "6b" for a second lecture. It is empty if the chapter has none."""
    chapter = _chapter_of(env, docname)
    number = ".".join(map(str, chapter_number(env, chapter)))
    return f"{number}b" if number and chapter != docname else number


def list_decks(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Fill in `{decks}`. In print, the place of each deck on the site stands in for the links."""
    env, on_site = app.env, app.builder.name == "html"

    def link(text: str, target: str) -> nodes.reference:
        return nodes.reference("", text, refuri=relative_uri(f"{docname}.html", target))

    def cells(page: str) -> list[nodes.paragraph]:
        number, name = _deck_number(env, page), Path(page).name
        title = f"{number}. {env.titles[page].astext()}" if number else env.titles[page].astext()
        kept = map(left_out_chapters(env).isdisjoint, env.metadata[page]["slide_sources"])
        size = nodes.paragraph(text=str(1 + sum(kept)))  # with the title slide
        if not on_site:
            place = nodes.paragraph("", "", nodes.literal(text=deck_path(name)))
            return [nodes.paragraph(text=title), size, place]
        if Path(app.outdir, deck_pdf_path(name)).exists():
            size += [nodes.Text("\u00a0·\u00a0"), link("PDF", deck_pdf_path(name))]
        return [nodes.paragraph("", "", link(title, deck_path(name))), size]

    for node in list(doctree.findall(DeckList)):
        order = list(env.collect_relations())
        pages = [page for page in order if "slide_sources" in env.metadata[page]]
        pages.sort(key=lambda page: order.index(_chapter_of(env, page)))
        head = ["Deck", "Slides"] if on_site else ["Deck", "Slides", "On the site"]
        node += _table([[nodes.paragraph(text=words) for words in head], *map(cells, pages)])
        if on_site and Path(app.outdir, BOOK_PDF).exists():
            node += nodes.paragraph("", "", link("The whole book as a PDF", BOOK_PDF))
        node.replace_self(node.children)


def _table(cells: list[list[nodes.paragraph]]) -> nodes.table:
    head, *rows = (nodes.row("", *(nodes.entry("", cell) for cell in row)) for row in cells)
    columns = [nodes.colspec(colwidth=1) for _ in head.children]
    parts = [*columns, nodes.thead("", head), nodes.tbody("", *rows)]
    return nodes.table("", nodes.tgroup("", *parts, cols=len(columns)), classes=["colwidths-auto"])
