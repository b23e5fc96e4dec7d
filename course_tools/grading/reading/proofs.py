"""What a student wrote, as Markdown that carries its own pictures: the proofs, and the rest."""

import re

from course_tools.grading.reading.notebooks import Cell
from course_tools.grading.reading.pictures import Pictures
from course_tools.problems.notebooks import notebook
from course_tools.problems.written import passages, words, written_answers
from lecture_code.problems import ProblemSet

LATEX = "%%latex"

_TEXT_MAGIC = re.compile(r"\s*(%%latex|%%markdown)\b.*\n?")


def read_writing(
    problem_set: ProblemSet, cells: list[Cell], files: dict[str, bytes]
) -> tuple[dict[str, str], list[str]]:
    """Each question's answer, and the student's other text and pictures, from a notebook's cells.

    A proof that seems to be missing may be among the latter.
    """
    blank = notebook(problem_set)["cells"]
    ours = ["".join(cell["source"]) for cell in blank if cell["cell_type"] == "markdown"]
    introduction = _paragraphs(ours[0].partition("\n")[2], ours[-1].partition("\n")[2])
    pictures, readable = Pictures(files), []
    for cell in cells:
        kind, source = _as_text(problem_set, cell)
        if kind != "code":
            source = pictures.written_into(_without(source, introduction), cell.pasted)
        readable.append((kind, source))

    everything = _paragraphs(*ours)
    rest = (text for question, text in passages(problem_set, readable) if not question)
    other = [own for text in rest if (own := _without(text, everything).strip())]
    proofs = written_answers(problem_set, readable)
    # A new cell is a code cell, and some students write their proof in it as it is.
    fenced = [
        ("markdown", f"~~~~\n{source}\n~~~~" if kind == "code" and source.strip() else source)
        for kind, source in readable
    ]
    other += [text for name, text in passages(problem_set, fenced) if proofs.get(name) == ""]
    return proofs, other + pictures.unused()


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
