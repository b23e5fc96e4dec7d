"""Reading a notebook or a script: its cells, and what was saved of the student's own run."""

import json
import re
from dataclasses import dataclass, field
from importlib.util import decode_source
from typing import Any

from course_tools.grading.records import Held

_COLAB_PYTHON = (3, 13)
# A download's first cell holds the library's wheel, which marking has no use for.
_PACKED_WHEEL = re.compile(r"""(?<=_packed_wheel = ["'])[\w+/=]+""")
# An export keeps text cells as comments (Jupyter, VS Code) or as bare strings (Colab).
_COMMENT_OR_STRING = re.compile(
    r'(?P<comments>(?:^#.*\n)+)|#.*|^r?"""(?P<string>(?s:.*?))"""$|"""(?s:.*?)"""', re.MULTILINE
)
_CELL_MARK = re.compile(
    r"^# ?(In\[.*\]:|%%.*|!/.*|-\*- coding.*|coding: .*|@title .*|---\n# jupyter:(?s:.*?)# ---)\n",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Cell:
    """Code has the number of its last run, or 0, and `outputs`. Text has `pasted` pictures."""

    kind: str
    source: str
    count: int = 0
    outputs: list[dict[str, Any]] = field(default_factory=list)
    pasted: dict[str, str] = field(default_factory=dict)

    @property
    def ran_well(self) -> bool:
        return bool(self.count) and all("ename" not in one for one in self.outputs)


@dataclass(frozen=True)
class Notebook:
    """`output` is what the `cells` printed or raised when saved, under the version `python`."""

    cells: list[Cell]
    output: str = ""
    python: tuple[int, int] | None = None
    is_from_page: bool = False

    @property
    def code(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind == "code"]


def read_notebook(name: str, content: bytes) -> Notebook:
    # Not nbformat.reads: it is slow to import, and rejects notebooks for faults that do no harm.
    try:
        saved = json.loads(content)
        cells = [*map(_cell, saved["cells"])]
        said = "".join(_said(output) for cell in cells for output in cell.outputs)
        return Notebook(cells, said, *_python(saved.get("metadata")))
    except (ValueError, RecursionError) as error:
        raise Held(f"{name} is cut short, or is not a notebook.") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise Held(f"{name} does not have the cells of a Jupyter notebook (format 4).") from error


def _cell(saved: dict[str, Any]) -> Cell:
    source = _PACKED_WHEEL.sub("", "".join(saved["source"]))
    source = source.encode(errors="replace").decode()  # JSON allows half a letter.
    count = run if isinstance(run := saved.get("execution_count"), int) else 0
    pasted = {
        f"attachment:{name}": f"data:{kind};base64,{''.join(''.join(data).split())}"
        for name, bundle in (saved.get("attachments") or {}).items()
        for kind, data in bundle.items()
    }
    return Cell(saved["cell_type"], source, count, saved.get("outputs") or [], pasted)


def _said(output: dict[str, Any]) -> str:
    return "".join(output.get("text", f"\n{output.get('ename', '')}: {output.get('evalue', '')}\n"))


def _python(metadata: Any) -> tuple[tuple[int, int] | None, bool]:
    """The version of Python, and whether it is the page's, which alone saves just two numbers.

    Colab saves no version, so one in its notebooks may be left over from another editor.
    """
    oldest = _COLAB_PYTHON if isinstance(metadata, dict) and "colab" in metadata else None
    match metadata:
        case {"language_info": {"version": str(text)}} if found := re.match(r"3\.(\d\d?)", text):
            return max((3, int(found[1])), oldest or (3, 0)), found[0] == text
    return oldest, False


def read_script(name: str, content: bytes) -> Notebook:
    """A script, as one code cell and the text cells that it was exported with."""
    text = []

    def take_text(match: re.Match[str]) -> str:
        if match["comments"]:
            text.append(re.sub(r"(?m)^# ?", "", _CELL_MARK.sub("", match["comments"])))
        elif match["string"] is not None:
            text.append(match["string"])
        else:
            return match[0]
        return ""

    try:
        source = _PACKED_WHEEL.sub("", decode_source(content))
    except (SyntaxError, ValueError, LookupError) as error:
        raise Held(f"{name} is not saved as UTF-8, so Python cannot read it.") from error
    code = _COMMENT_OR_STRING.sub(take_text, source + "\n")
    return Notebook([Cell("code", code), *(Cell("markdown", one) for one in text)])
