"""What a page's scripts are told: its parts, each of which is a cell with an `id` and a `name`.

A part that is code has a `box`, which is its place among the page's code cells.
"""

import hashlib
import re
from typing import Any

from nbformat import NotebookNode

from course_tools.page.packages import PYTHON
from course_tools.problems.written import PLACEHOLDER

_SIGNS = {
    "matplotlib": re.compile(r"\b(lc\.explore|matplotlib|plt\.|ipywidgets|IPython)\b"),
    "SciPy": re.compile(r"\bscipy\b"),
    "PyTorch": re.compile(r"\b(torch|to_torch|from_torch)\b"),
    "Jupyter": re.compile(r"(?m)^[%!]|\blc\.train\b"),  # which would slow every cell below
}
_LABEL_OR_HEADING = re.compile(r"(?m)^(?::label:|#+) (.+)")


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


def blank_laboratory(notebook: NotebookNode, parts: list[dict[str, Any]]) -> dict[str, Any]:
    """A laboratory's notebook, with no outputs, and with its parts' ids on their cells."""
    code = (cell for cell in notebook.cells[1:] if cell.cell_type == "code")
    for cell, part in zip(code, parts, strict=True):
        cell.update(id=part["id"], outputs=[], execution_count=None)
    return {"notebook": _for_the_page(notebook), "parts": parts}


def blank_set(notebook: NotebookNode) -> dict[str, Any]:
    """A set's notebook, and the parts to fill in.

    Each starts as its `blank`. Code may have a `check` cell, and a proof has a `label` above it.
    """
    cells, parts = notebook.cells[1:], []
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
    return {"notebook": _for_the_page(notebook), "parts": parts, "placeholder": PLACEHOLDER}


def _for_the_page(notebook: NotebookNode) -> dict[str, Any]:
    """Less the cell that installs the library, and with the page's version of Python."""
    metadata = notebook.metadata | {"language_info": {"name": "python", "version": PYTHON}}
    return notebook | {"cells": notebook.cells[1:], "metadata": metadata}
