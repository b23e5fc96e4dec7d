"""Give each page that has code its scripts and their data. Its text is left as it is.

So the slides, notebooks and PDFs that are made from that text have no buttons.
"""

import json
import os
import shutil
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.errors import SphinxError

from course_tools.page.assets import FOLDER, write_assets
from course_tools.page.cells import blank_laboratory, blank_set, chapter_parts
from course_tools.page.packages import Unavailable
from course_tools.site import notebooks
from course_tools.site.execution import built_notebook, is_executed
from course_tools.site.wheel import wheel_in

Assets = dict[str, Any]  # their addresses, which are empty if the site has none


def setup(app: Sphinx) -> dict[str, Any]:
    assets: Assets = {}
    app.connect("env-updated", partial(_write_assets, assets), priority=600)  # after the wheel
    # After the page's notebook has been written.
    app.connect("html-page-context", partial(_add_scripts, assets), priority=650)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _write_assets(assets: Assets, app: Sphinx, _: Any) -> None:
    if app.builder.name != "html":
        return
    site = Path(app.outdir)
    try:
        assets |= write_assets(site, wheel_in(site / notebooks.FOLDER))
    except Unavailable as reason:
        if os.environ.get("CI"):
            raise SphinxError(f"Python for the page cannot be had: {reason}") from None
        shutil.rmtree(site / FOLDER, ignore_errors=True)
        print(f"This site will have no Run or Check buttons, because {reason}", flush=True)


def _add_scripts(
    assets: Assets, app: Sphinx, name: str, _: str, context: Any, tree: nodes.document | None
) -> None:
    if not (assets and tree and (work := _work(app, name, tree))):
        return
    data = work | {"runtime": assets["runtime"], "file": notebooks.notebook_path(name)}
    root = "../" * name.count("/") or "./"
    imports = {module: root + url for module, url in assets["imports"].items()}
    scripts = assets["scripts"].removeprefix("_static/")
    app.add_js_file(None, body=_as_script({"imports": imports}), type="importmap")
    app.add_js_file(None, body=_as_script(data), type="application/json", id="page-data")
    app.add_js_file(f"{scripts}/start.js", priority=900, loading_method="defer")
    app.add_css_file(f"{scripts}/page.css", priority=700)


def _work(app: Sphinx, docname: str, doctree: nodes.document) -> dict[str, Any]:
    """What there is to do on the page: its `kind` and its `parts`, or nothing."""
    # Imported late, when the build has put the course's own library on the path.
    from lecture_code.problems import SET_NAMES

    if not (shown := notebooks.shown_cells(doctree)):
        return {}
    to_download = nbformat.read(Path(app.outdir, notebooks.notebook_path(docname)), as_version=4)
    if is_executed(app, docname):
        parts = chapter_parts(built_notebook(app, docname), shown)
        if not any(part["isTask"] for part in parts):
            return {"kind": "chapter", "parts": parts}
        return {"kind": "laboratory", "name": docname, **blank_laboratory(to_download, parts)}
    if (name := docname.removeprefix("exercises/")) in SET_NAMES:
        return {"kind": "set", "name": name, **blank_set(to_download)}
    return {}


def _as_script(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False).replace("<", r"\u003c")
