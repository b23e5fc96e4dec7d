"""Build only the listed pages, remove files that are out of date, and fail on any warning."""

import re
import shutil
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util import logging

from course_tools import internals

logger = logging.getLogger(__name__)
MARK_OF_A_PAGE = b"data-content_root="  # from layout.html; a file of the instructor's lacks it


def read_only_listed_pages(app: Sphinx, config: Config) -> None:
    """Keep Sphinx out of every other file and folder, the solutions and `.venv` among them."""
    listed = (*config.external_site_map, *config.external_site_map.globs())
    config.include_patterns = [name + suffix for name in listed for suffix in ("", ".md", ".ipynb")]
    config.exclude_patterns = [*config.exclude_patterns, "exercises/solutions", ".*"]


def read_set_from_its_definition(app: Sphinx, docname: str, source: list[str]) -> None:
    """Make a set's page from its Python file, so that work left in its notebook stays private."""
    # Imported late, when the build has put the course's own library on the path.
    from course_tools.problems.checking import checked_set
    from course_tools.problems.notebooks import notebook_text
    from lecture_code.problems import sets

    folder, _, name = docname.partition("/")
    if folder == "exercises" and name in sets.SET_NAMES:
        for path in (sets.FOLDER / f"{name}.py", *sets.FOLDER.glob("_*.py")):
            app.env.note_dependency(str(path))
        try:
            stored, source[0] = source[0], notebook_text(checked_set(name))
        except ValueError as slip:
            raise SphinxError(slip) from slip
        if stored.split() != source[0].split():
            print(f"{docname}.ipynb is out of date (the site is not): run `course problems`")


def drop_comments(app: Sphinx, doctree: nodes.document) -> None:
    """Remove each `<!-- note -->`, since students can read a page's source."""
    for raw in doctree.findall(nodes.raw):
        raw[:] = [nodes.Text(re.sub(r"(?s)<!--.*?(-->|\Z)", "", raw.astext()))]


def adopt_nodes(app: Sphinx, doctree: nodes.document) -> None:
    """Tie each node to this document, or Sphinx would also save the one that `{eval-rst}` made."""
    for node in doctree.findall():
        node.document = doctree


def write_every_page(app: Sphinx, env: BuildEnvironment) -> set[str]:
    """Have Sphinx write all pages, since a new theorem in one changes numbers in others."""
    print(f"Drawing the explorers and writing {len(env.found_docs)} pages", flush=True)
    return env.found_docs


def number_each_page_from_one(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Restart the counts on each page that has no number, such as a laboratory: Sphinx runs on."""
    for docname in env.found_docs:
        if not internals.chapter_number(env, docname):
            for numbers in internals.statement_numbers(env, docname).values():
                numbers.update({label: (count,) for count, label in enumerate(numbers, start=1)})
    return []


def require_alt_text(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    for image in doctree.findall(nodes.image):
        if image.get("alt", "") in ("", image["uri"]):
            logger.warning("this picture has no alt text", location=image)


def remove_stale_files(app: Sphinx, env: BuildEnvironment) -> None:
    """Delete the pages that have left the book, and the folders that every build fills."""
    current = {Path(app.outdir, f"{docname}.html") for docname in env.found_docs}
    for page in set(Path(app.outdir).rglob("*.html")) - current:
        if MARK_OF_A_PAGE in page.read_bytes():
            page.unlink()
    for folder in ("_images", "_downloads", "notebooks", "pagefind"):
        shutil.rmtree(Path(app.outdir, folder), ignore_errors=True)


def further_pages(app: Sphinx) -> list[tuple[str, dict[str, str], str]]:
    """The search, and an index.html that leads to the front page."""
    templates = {"search": "search.html", "index": "redirect.html"}
    return [(name, {}, file) for name, file in templates.items() if name != app.config.root_doc]


def fail_on_warnings(app: Sphinx, error: Exception | None) -> None:
    """Fail under `jupyter-book build` too, and again next time: a page warns only when read."""
    if internals.warning_count(app) and not app.config.course_preview:
        app.statuscode = 1
        internals.forget_pages(app)
