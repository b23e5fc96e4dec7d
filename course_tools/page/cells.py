"""What a page's scripts are told about its cells."""

import ast
import re
from itertools import chain
from typing import Any

from nbformat import NotebookNode

from course_tools.page.kernel.needs import Statement, direct_needs, needed, statements
from course_tools.page.packages import PYTHON
from course_tools.problems.written import PLACEHOLDER

TAG = "needs-notebook"
_SIGNS = {
    "matplotlib": re.compile(r"\b(lc\.explore|matplotlib|plt\.|ipywidgets|IPython)\b"),
    "SciPy": re.compile(r"\b(scipy|lc\.train)\b"),
    "PyTorch": re.compile(r"\b(torch|to_torch|from_torch)\b"),
}


def chapter_cells(notebook: NotebookNode, shown: list[int]) -> list[dict[str, Any]]:
    """Each code cell: its `source`, whether it is `shown`, and what it `lacks` in the page.

    Of a cell that is not shown, only the statements that another needs are published.
    """
    code = {i: cell for i, cell in enumerate(notebook.cells) if cell.cell_type == "code"}
    own = {i: statements(cell.source, str(i)) for i, cell in code.items()}
    needs = direct_needs(chain(*own.values()))
    earlier = {i: needed(needs, own[i]) for i in code if i in shown}
    used = set(chain(*earlier.values()))
    lacked = {one: _lacked(one) for one in needs}

    def describe(i: int) -> dict[str, Any]:
        if i not in shown:
            source = "\n".join(ast.unparse(one.tree) for one in own[i] if one in used)
            return {"source": source, "shown": False, "lacks": ""}
        running = own[i] + earlier[i]
        lacks = next(filter(None, map(lacked.get, running)), "")
        is_magic = any(one.is_broken for one in own[i])
        is_tagged = any(TAG in code[int(one.cell)].metadata.get("tags", []) for one in running)
        if not lacks and (is_magic or is_tagged):
            lacks = "Jupyter"
        return {"source": code[i].source, "shown": True, "lacks": lacks}

    return list(map(describe, code))


def _lacked(statement: Statement) -> str:
    """The first package that it uses, and the page does not have."""
    kinds = (ast.Attribute, ast.Import, ast.ImportFrom)
    text = "\n".join(ast.unparse(one) for one in ast.walk(statement.tree) if isinstance(one, kinds))
    return next((package for package, sign in _SIGNS.items() if sign.search(text)), "")


def blank_set(notebook: NotebookNode) -> dict[str, Any]:
    """A set's notebook, less the cell that installs the library, and the parts to fill in.

    A part is a cell to edit (`id`), with the text that it starts with. Code may have a `check`
    cell, and a proof has a `label` that stands above it.
    """
    cells = notebook.cells[1:]
    ids, parts = {cell.id for cell in cells}, []
    for cell in cells:
        name = cell.id.removesuffix("-answer")
        part = {"id": cell.id, "name": name, "kind": "code", "blank": cell.source}
        if cell.cell_type == "markdown" and cell.source.endswith(PLACEHOLDER):
            label = cell.source.removesuffix(PLACEHOLDER).strip()
            parts.append(part | {"kind": "proof", "blank": "", "label": label})
        elif cell.cell_type == "code" and cell.source.startswith("lc.check("):
            if not cell.id.endswith("-check"):
                parts.append(part | {"kind": "total"})
        elif cell.cell_type == "code":
            parts.append(part | {"check": f"{name}-check" if f"{name}-check" in ids else None})
    metadata = notebook.metadata | {"language_info": {"name": "python", "version": PYTHON}}
    blank = notebook | {"cells": cells, "metadata": metadata}
    return {"notebook": blank, "parts": parts, "placeholder": PLACEHOLDER}
