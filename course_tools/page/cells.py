"""Give each page that has code its scripts, and tell them of its parts: the cells to run or fill.

A part has an `id` and a `name`. One that is code has a `box`, its place among the page's code.
The page's text is left as it is, so the slides, notebooks and PDFs made from it have no buttons.
"""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx

from course_tools.page.packages import PYTHON
from course_tools.problems.written import PLACEHOLDER
from course_tools.site import notebooks
from course_tools.site.execution import built_notebook, is_executed

_SIGNS = {
    "matplotlib": re.compile(r"\b(lc\.explore|matplotlib|plt\.|ipywidgets|IPython)\b"),
    "SciPy": re.compile(r"\bscipy\b"),
    "PyTorch": re.compile(r"\b(torch|to_torch|from_torch)\b"),
    "Jupyter": re.compile(r"(?m)^[%!]|\blc\.train\b"),  # which would slow every cell below
}
_LABEL_OR_HEADING = re.compile(r"(?m)^(?::label:|#+) (.+)")


def add_scripts(
    assets: dict[str, Any], app: Sphinx, name: str, _: str, __: Any, tree: nodes.document | None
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


def _as_script(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False).replace("<", r"\u003c")


def _work(app: Sphinx, docname: str, doctree: nodes.document) -> dict[str, Any]:
    """The page's `kind` and `parts`, and the blank `notebook` of work that is handed in."""
    # Imported late, when the build has put the course's own library on the path.
    from lecture_code.problems import SET_NAMES

    if not (shown := notebooks.shown_cells(doctree)):
        return {}
    blank = nbformat.read(Path(app.outdir, notebooks.notebook_path(docname)), as_version=4)
    del blank.cells[0]  # It installs the library.
    blank.metadata.language_info = {"name": "python", "version": PYTHON}
    if is_executed(app, docname):
        parts = chapter_parts(built_notebook(app, docname), shown)
        if not any(part["isTask"] for part in parts):
            return {"kind": "chapter", "parts": parts}
        code = (cell for cell in blank.cells if cell.cell_type == "code")
        for cell, part in zip(code, parts, strict=True):
            cell.update(id=part["id"], outputs=[], execution_count=None)
        return {"kind": "laboratory", "name": docname, "notebook": blank, "parts": parts}
    if (name := docname.removeprefix("exercises/")) in SET_NAMES:
        work = {"kind": "set", "name": name, "notebook": blank, "parts": _set_parts(blank.cells)}
        return work | {"placeholder": PLACEHOLDER}
    return {}


def chapter_parts(notebook: NotebookNode, shown: list[int]) -> list[dict[str, Any]]:
    """Each code cell that is `shown`, with what it `lacks` in the page.

    Work is stored under the id, which must outlast edits to the rest of the chapter. So it comes
    from the label or heading above a task, and from the book's own code in any other cell.
    """
    parts: list[dict[str, Any]] = []
    for index in shown:
        source, tags = notebook.cells[index].source, notebook.cells[index].metadata.get("tags", [])
        code = re.sub("#.*", "", source)
        lacks = [package for package, sign in _SIGNS.items() if sign.search(code)]
        lacks.append("Jupyter" if "needs-notebook" in tags else "")
        name = "cell-" + hashlib.sha256(source.encode()).hexdigest()[:8]
        if "task" in tags:
            above = (one.source for one in notebook.cells[:index] if one.cell_type == "markdown")
            title = _LABEL_OR_HEADING.findall("\n".join(above))[-1]
            name = "-".join(re.findall("[a-z0-9]+", title.lower()))[-55:]
        while any(part["id"] == name for part in parts):
            name += "_"
        part = {"id": name, "name": f"cell {len(parts) + 1}", "kind": "code", "blank": source}
        parts.append(part | {"box": len(parts), "lacks": lacks[0], "isTask": "task" in tags})
    return parts


def _set_parts(cells: list[NotebookNode]) -> list[dict[str, Any]]:
    """Each starts as its `blank`. Code may have a `check` cell, and a proof a `label` above it."""
    parts = []
    boxes = [cell.id for cell in cells if cell.cell_type == "code"]
    for cell in cells:
        name = cell.id.removesuffix("-answer")
        part = {"id": cell.id, "name": name, "blank": cell.source}
        if cell.cell_type == "markdown" and cell.source.endswith(PLACEHOLDER):
            label = cell.source.removesuffix(PLACEHOLDER).strip()
            parts.append(part | {"kind": "proof", "blank": "", "label": label})
        elif cell.id in boxes and not cell.id.endswith("-check"):
            kind = "total" if cell.id == "total" else "code"
            check = f"{name}-check" if f"{name}-check" in boxes else None
            parts.append(part | {"kind": kind, "box": boxes.index(cell.id), "check": check})
    return parts
