"""The Sphinx extension that makes the book an offline site with notebooks to take away.

Its steps are listed here in the order in which they happen. The usual priority is 500.
"""

import gc
from pathlib import Path

from sphinx.application import Sphinx

from course_tools import internals

from . import downloads, execution, identity, library, look, pages, search
from .left_out import PlainReferences
from .quick_checks import QuickCheck


def setup(app: Sphinx) -> dict[str, bool]:
    gc.set_threshold(100_000)  # or a quarter of a rebuild is spent seeking cycles in doctrees
    execution.prepare_kernels(Path(app.srcdir))
    app.setup_extension("sphinx.ext.autodoc")
    app.add_config_value("course_identity", None, "", [identity.Identity])
    app.add_config_value("course_title", "", "env")  # a new title has the front page read again
    app.add_config_value("course_preview", False, "env")
    app.add_config_value("course_code_digest", "", "env")
    app.add_config_value("course_published_repository", "", "html")
    app.add_directive("source", library.Source)
    app.add_directive("quick-check", QuickCheck)
    app.add_post_transform(PlainReferences)
    app.add_html_theme("course", str(look.THEME))
    for script in ("course.js", "returning.js", "quick-checks.js"):
        app.add_js_file(script)
    for styles in ("common.css", "layout.css", "course.css", "quick-checks.css"):
        app.add_css_file(styles, priority=600)

    app.connect("config-inited", identity.read, priority=50)  # before the theme's options go
    app.connect("config-inited", look.configure, priority=100)
    app.connect("config-inited", execution.tie_cache_to_library)
    app.connect("config-inited", downloads.check_addresses)
    app.connect("config-inited", pages.read_only_listed_pages, priority=950)  # _toc.yml is at 900
    app.connect("builder-inited", _start_site)
    app.connect("env-before-read-docs", execution.run_in_parallel)
    app.connect("source-read", pages.read_set_from_its_definition)
    app.connect("autodoc-process-docstring", library.escape_docstring)
    app.connect("doctree-read", identity.retitle_front_page, priority=100)
    app.connect("doctree-read", pages.drop_comments)
    app.connect("doctree-read", pages.adopt_nodes)
    app.connect("env-updated", pages.write_every_page)
    app.connect("env-get-updated", pages.number_each_page_from_one, priority=900)
    app.connect("doctree-resolved", pages.require_alt_text, priority=900)
    app.connect("html-page-context", look.finish_page, priority=550)
    # Last, since notebooks and slides are made from the boxes as Sphinx wrote them.
    app.connect("html-page-context", look.fold_page, priority=950)
    app.connect("build-finished", pages.fail_on_warnings, priority=1000)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _start_site(app: Sphinx) -> None:
    """Add the steps that the printed book does without."""
    if app.builder.format == "html":
        look.copy_assets(app)
    if app.builder.name == "html":
        internals.switch_off_search(app)
        app.connect("env-updated", pages.remove_stale_files)
        app.connect("env-updated", downloads.add_wheel)
        app.connect("html-page-context", downloads.write_notebook, priority=600)
        app.connect("html-collect-pages", pages.further_pages)
        app.connect("build-finished", _finish_site)


def _finish_site(app: Sphinx, error: Exception | None) -> None:
    if not error:
        downloads.write_zip(app)
        search.write_index(app)
