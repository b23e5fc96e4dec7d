"""The printed course. As a Sphinx extension, it sets the book out for XeLaTeX."""

from docutils import nodes
from sphinx.application import Sphinx

from course_tools.pdf import book, boxes, cover, layout


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", book.configure, priority=950)
    app.connect("doctree-resolved", _set_out, priority=950)
    return {"parallel_read_safe": True}


def _set_out(app: Sphinx, doctree: nodes.document, root: str) -> None:
    if app.builder.format == "latex":
        cover.write_cover(app)
        for docname, page in layout.arrange_chapters(app, doctree, root).items():
            boxes.move_answers(page)
            layout.keep_code_whole(page)
            layout.fit_tables(page)
            boxes.set_boxes(app, page, docname)
