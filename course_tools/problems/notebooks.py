"""The notebook that students get, written from a problem set so that it cannot disagree with it."""

import json
import re
from html import escape
from pathlib import Path
from typing import Any

from course_tools.problems.written import HANDING_IN, answer_cell, heading, seal, title, wording
from lecture_code.problems.conduct import TOOLS
from lecture_code.problems.model import Problem, ProblemSet

# Marking knows these paragraphs, in notebooks of any age, by their words. So reword them only
# a little, and put anything new in a paragraph of its own.
HOW_TO = f"""
**Where to work.** On this set's page in the book, every answer has a box to write in, and there is
nothing to install. Or download the set as a notebook, for Jupyter, VS Code or Colab.

**How it works.** Fill in each function, keeping its name. Then press *Check* in the page, or run
the `lc.check` cell beneath it in a notebook.
The check marks by the same rules as your instructor, on other cases from the same ranges; each
case carries an equal share of the points. If you are stuck, check a rough attempt: a failure earns
a hint. A network is a list `[(W1, b1), (W2, b2), ...]`, with
each `W` of shape (outputs, inputs), and `eps` is the tolerance $\\varepsilon$. Your answers may
use NumPy, SciPy (not in the page), SymPy, the arithmetic of networks and the tools
{", ".join(f"`lc.{name}`" for name in TOOLS)},
but none of the constructions in `lecture_code`. The book's page on
[how problems are marked](index.md) has the details.

**Hints.** Each problem has hints folded beneath it, from a nudge to the formula. They cost no
marks. Open one at a time, and try again before the next.
"""

LAST_WORDS = """
In the page, press *Download my notebook*, and hand in that file.

In a notebook, restart the kernel and run every cell, so that nothing depends on a cell that you
have since changed. The last cell shows where you stand. Then save this notebook, and hand in the
`.ipynb` file. Either way, if you are not uploading it to a course website, first rename it with
your student number or login: the file's name is how the marker knows whose it is.
"""


def notebook(assignment: ProblemSet) -> dict[str, Any]:
    """The blank notebook, in nbformat 4: plain Markdown and code, with no outputs."""
    size = (
        f"There are {len(assignment.problems)} problems for the computer and "
        f"{len(assignment.questions)} written questions, worth {assignment.points} points in all."
    )
    cells = [
        _cell("markdown", "title", title(assignment), assignment.introduction, size, HOW_TO),
        _cell("code", "set-up", "import numpy as np\n\nimport lecture_code as lc"),
    ]
    for item in assignment.items:
        opening = heading(assignment, item), wording(item)
        if isinstance(item, Problem):
            stub = f"def {item.name}({', '.join(item.arguments)}):\n    # Your code here.\n    ..."
            ranges = "; ".join(span.describe() for span in item.ranges)
            rules = f"- **To pass.** {item.task.rules()}\n- **Cases.** {ranges}."
            cells += [
                _cell("markdown", item.name, *opening, rules, *_folded(item.hints)),
                _cell("code", f"{item.name}-answer", stub),
                _cell("code", f"{item.name}-check", f"lc.check({item.name})"),
            ]
        else:
            cells += [
                _cell("markdown", item.name, *opening, seal(wording(item))),
                _cell("markdown", f"{item.name}-answer", answer_cell(item)),
            ]
    cells += [
        _cell("markdown", "handing-in", HANDING_IN, LAST_WORDS),
        _cell("code", "total", f'lc.check("{assignment.name}")'),
    ]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def notebook_text(assignment: ProblemSet) -> str:
    """The blank notebook, as its file holds it."""
    return json.dumps(notebook(assignment), indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def write_notebook(assignment: ProblemSet, folder: Path) -> str:
    """Write `<folder>/<set>.ipynb`, and say what that did to the set's total."""
    path, text = folder / f"{assignment.name}.ipynb", notebook_text(assignment)
    before = path.read_text(encoding="utf-8") if path.exists() else ""
    total = f"{assignment.name}: {assignment.points} points"
    if text == before:
        return f"{total}, unchanged."
    path.write_text(text, encoding="utf-8", newline="\n")
    if not (stated := re.search(r"worth (\d+) points in all", before)):
        return f"{total}, new. To release it, list exercises/{assignment.name} in _toc.yml."
    if int(stated[1]) == assignment.points:
        return f"{total} as before, rewritten."
    return f"{total}, where it had {stated[1]}. Change its total in your gradebook too."


def _folded(hints: tuple[str, ...]) -> list[str]:
    """Each hint in a fold inside the one before. This is HTML, so opening it needs no Python."""
    folds = [
        f'<details class="admonition problem-hint"><summary class="admonition-title">'
        f"Hint {n} of {len(hints)}</summary><p>{escape(' '.join(hint.split()), quote=False)}</p>"
        for n, hint in enumerate(hints, 1)
    ]
    return [*folds[:-1], folds[-1] + "</details>" * len(folds)] if folds else []


def _cell(kind: str, name: str, *paragraphs: str) -> dict[str, Any]:
    source = "\n\n".join(paragraph.strip() for paragraph in paragraphs)
    cell = {"cell_type": kind, "id": name, "metadata": {}, "source": source.splitlines(True)}
    return cell | ({"execution_count": None, "outputs": []} if kind == "code" else {})
