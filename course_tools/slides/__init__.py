"""Lecture decks, cut from the book's finished pages: a Sphinx extension (see docs/building.md).

directives.py reads the slides, decks.py takes them out of the pages and writes the decks, and
cutting.py fills each slide with the book's blocks. static/ is what a deck loads.
"""

from functools import partial

from sphinx.application import Sphinx

from course_tools.slides import cutting, decks, directives


def setup(app: Sphinx) -> dict[str, int]:
    app.add_directive("slide", directives.Slide)
    app.add_directive("slide-from", directives.SlideFrom)
    app.add_directive("decks", directives.Decks)
    app.connect("config-inited", lambda _, config: config.templates_path.extend(__path__))
    app.connect("doctree-read", directives.name_blocks)
    app.connect("doctree-resolved", decks.list_decks)
    app.connect("doctree-resolved", decks.take_slides, priority=900)
    # course_tools.site writes every page in every build. One process must do it, to keep them all.
    book: cutting.Book = {}
    app.connect("html-page-context", partial(decks.keep_page, book), priority=560)
    app.connect("html-collect-pages", partial(decks.collect_decks, book))
    return {"env_version": 4, "parallel_read_safe": True, "parallel_write_safe": False}
