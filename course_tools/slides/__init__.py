"""Lecture decks, cut from the book's finished pages: a Sphinx extension (see docs/slides.md).

directives.py reads the slides, decks.py takes them out of the pages and writes the decks, and
cutting.py fills each slide with the book's blocks. static/ is what a deck loads.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sphinx.application import Sphinx


def setup(app: "Sphinx") -> dict[str, Any]:
    # Imported here, so that the `course` command starts without Sphinx.
    from course_tools.slides import decks, directives, links

    for part in (directives, links, decks):
        part.setup(app)
    # The pages are kept in memory as they are written, so one process must write them all.
    return {"env_version": 2, "parallel_read_safe": True, "parallel_write_safe": False}
