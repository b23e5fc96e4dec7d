"""What a student wrote, as Markdown that carries its own pictures: the proofs, and the rest."""

import re
from typing import Any

from course_tools.grading.reading.notebooks import Cell
from course_tools.grading.reading.pictures import DATA, Pictures
from course_tools.grading.records import Record
from course_tools.problems.notebooks import notebook
from course_tools.problems.written import passages, read_label, words, written_answers
from lecture_code.problems import ProblemSet

LATEX = "%%latex"
MOST_PRINTED = 2000
"""Characters that are shown of what one cell printed."""

_MACRO = re.compile(r"\\((re)?new(command|environment)|def|let|definecolor|Declare\w+)\b")
_CREDIT = re.compile(r'\A<p class="course-credit">.*?</p>')  # The site ends each notebook with it.
_CODE_CELL = re.compile(r"\0(\d+)\0")
_TEXT_MAGIC = re.compile(r"\s*(%%latex|%%markdown)\b.*\n?")


def read_writing(
    problem_set: ProblemSet, cells: list[Cell], files: dict[str, bytes]
) -> tuple[dict[str, str], list[str]]:
    """Each question's answer, and the student's other text and pictures, from a notebook's cells.

    A proof that seems to be missing may be among the latter. A code cell among a proof's cells is
    part of it, with its output, unless it is the set's own or answers or checks a problem.
    """
    blank = notebook(problem_set)["cells"]
    ours = ["".join(cell["source"]) for cell in blank if cell["cell_type"] == "markdown"]
    introduction = _paragraphs(ours[0].partition("\n")[2], ours[-1].partition("\n")[2])
    given = {"", *("".join(cell["source"]) for cell in blank)}
    names = "|".join(problem.name for problem in problem_set.problems)
    automatic = re.compile(rf"\bdef ({names})\(|\blc\.check\(|_packed_wheel")
    pictures, readable = Pictures(files), []
    for index, cell in enumerate(cells):
        kind, source = _as_text(problem_set, cell)
        source = _CREDIT.sub("", source.replace("\0", ""))
        is_the_sets = source.strip() in given or automatic.search(source)
        labels = (read_label(problem_set, line) for line in source.splitlines())
        if kind != "code":
            source = pictures.written_into(_without(source, introduction), cell.pasted)
        elif not (is_the_sets or any(labels)):
            kind, source = "markdown", f"\0{index}\0"  # It is written out only if a proof has it.
        readable.append((kind, source))

    everything = _paragraphs(*ours)
    rest = (_CODE_CELL.sub("", text) for text in passages(problem_set, readable)[""])
    other = [own for text in rest if (own := _without(text, everything).strip())]
    proofs = {
        name: _CODE_CELL.sub(lambda at: _with_output(cells[int(at[1])], pictures), proof)
        for name, proof in written_answers(problem_set, readable).items()
    }
    return proofs, other + pictures.unused()


def with_macros(writing: Record) -> tuple[str, ...]:
    """A student's texts that define macros. In a notebook these hold in every other cell."""
    texts = [*writing.text, *writing.proofs.values()]
    return tuple(DATA.sub("", text) for text in texts if _MACRO.search(text))


def _with_output(cell: Cell, pictures: Pictures) -> str:
    """A code cell as Markdown: its source, its pictures and formulas, and what it printed."""
    blocks, printed = [_fenced(cell.source)], ""
    for output in cell.outputs:
        forms: Any = output.get("data")
        shown = {at: _joined(forms[at]) for at in forms} if isinstance(forms, dict) else {}
        if block := pictures.drawn(shown) or shown.get("text/latex", "")[:MOST_PRINTED]:
            blocks.append(block)
        elif len(printed) <= MOST_PRINTED:
            text = _joined(output.get("text") or shown.get("text/plain") or output.get("ename"))
            printed += text.removesuffix("\n") + "\n"
    if printed.strip():
        more = " …" * (len(printed) > MOST_PRINTED)
        blocks.insert(1, f"Output:\n\n{_fenced(printed[:MOST_PRINTED] + more)}")
    return "\n\n".join(blocks).encode(errors="replace").decode()


def _joined(lines: Any) -> str:
    return "".join(map(str, lines)) if isinstance(lines, list) else str(lines or "")


def _fenced(text: str) -> str:
    fence = max(["~~~", *re.findall("~+", text)], key=len) + "~"
    return f"{fence}\n{text.rstrip()}\n{fence}"


def _as_text(problem_set: ProblemSet, cell: Cell) -> tuple[str, str]:
    """A cell's type and source, where a cell that only displays text counts as text."""
    if cell.kind != "code" or not (magic := _TEXT_MAGIC.match(cell.source)):
        return cell.kind, cell.source
    body = cell.source[magic.end() :].strip()
    is_labelled = any(written_answers(problem_set, [("markdown", body)]).values())
    if magic[1] == LATEX and body and not is_labelled:
        body = f"~~~~{LATEX}\n{body}\n~~~~"  # Its words are not Markdown.
    return "markdown", body


def _paragraphs(*texts: str) -> list[list[str]]:
    return [words(one) for text in texts for one in text.strip().split("\n\n")]


def _without(text: str, ours: list[list[str]]) -> str:
    """The text less the set's own paragraphs, whose wording may have changed since the download."""

    def is_ours(theirs: list[str]) -> bool:
        is_continued = any(theirs[: len(one)] == one != theirs for one in ours)
        used = set(theirs)
        return not is_continued and any(
            len(used.intersection(one)) > 0.7 * len(used.union(one)) for one in ours
        )

    parts = re.split(r"(\n\s*\n)", text)
    return "".join(part for part in parts if not (part.strip() and is_ours(words(part))))
