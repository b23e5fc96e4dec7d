"""Written answers: how they are labelled in a notebook, and how they are found again.

The label is visible text, so it survives what cell metadata does not: pasting, export, Colab.
"""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from hashlib import sha256

from lecture_code.problems.model import Problem, ProblemSet, Question

PLACEHOLDER = "*Write your proof here, and keep the line above.*"
HANDING_IN = "## Handing in"

_LABEL = re.compile(r"[\s#*_>]*Answer to[\s*`]+([\w\\]+)[*`:.]*", re.IGNORECASE)
_OPENING = re.compile(r"(## (?:Problem|Question) \d+: .*)\n\s*\*[\w-]+, \d+ points\.\*")
_SEALED = re.compile(r"(?s)(\*[\w-]+, \d+ points\.\*(?:(?!points\.\*).)*?)<!-- as set: \w+ -->")
_LINK = re.compile(r"\[([^\[\]]+)\]\([^()\s]*\)")


def answer_cell(question: Question) -> str:
    """The Markdown cell that a student writes in."""
    return f"**Answer to `{question.name}`**\n\n{PLACEHOLDER}"


def title(problem_set: ProblemSet) -> str:
    """The first line of the notebook."""
    return f"# Problems on {problem_set.title.lower()}"


def heading(problem_set: ProblemSet, item: Problem | Question) -> str:
    """The line that opens a problem or a question."""
    alike = [other.name for other in problem_set.items if type(other) is type(item)]
    return f"## {type(item).__name__} {alike.index(item.name) + 1}: {item.title}"


def wording(item: Problem | Question) -> str:
    """What follows the heading."""
    return f"*{item.level.capitalize()}, {item.points} points.*\n\n{item.statement.strip()}"


def seal(text: str) -> str:
    """A hidden line by which marking knows this text as the set's, however it is reworded later."""
    return f"<!-- as set: {sha256(' '.join(words(text)).encode()).hexdigest()[:8]} -->"


def words(text: str) -> list[str]:
    """A text's words, the same whether or not the site's download has rewritten its links."""
    return _LINK.sub(r"\1", text).split()


def read_label(problem_set: ProblemSet, line: str) -> tuple[str, list[str]] | None:
    """If the line has a question's label: the question's name, and the rest of the line."""
    if not (label := _LABEL.match(line)):
        return None
    name = label[1].replace("\\", "").strip("_").lower()
    is_ours = any(name == question.name for question in problem_set.questions)
    return (name, [line[label.end() :]]) if is_ours else None


def written_answers(problem_set: ProblemSet, cells: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each question's answer, "" if there is none, from a notebook's (cell type, source) pairs.

    Where a label appears twice with different text, both are kept.
    """
    found = passages(problem_set, cells)
    return {one.name: "\n\n".join(dict.fromkeys(found[one.name])) for one in problem_set.questions}


def passages(problem_set: ProblemSet, cells: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The notebook's text in pieces, by the name of the question that they answer, or under "".

    An answer runs from its label, or from its question if the label is gone, through any text cells
    that follow, to the set's next label or heading. Code cells on the way are skipped.
    """
    questions = {question.name: question for question in problem_set.questions}
    openings = dict.fromkeys([title(problem_set), HANDING_IN], "")
    for item in problem_set.items:
        answered = item.name if item.name in questions else ""
        openings[_unnumbered(heading(problem_set, item))] = answered

    pieces: list[tuple[str, list[str]]] = [("", [])]
    for kind, source in cells:
        current, is_text = pieces[-1][0], kind != "code"
        pieces.append((current, []))
        # An earlier download may have a problem that has since been retitled or removed.
        for line in _OPENING.findall(source):
            openings.setdefault(_unnumbered(line), "")
        for line in _SEALED.sub(_kept_if_edited, source).splitlines():
            if piece := read_label(problem_set, line):
                pieces.append(piece)
                is_text = True
            elif (opening := _unnumbered(line)) in openings:
                pieces.append((openings[opening], []))
            elif is_text:
                pieces[-1][1].append(line)

    found: dict[str, list[str]] = {name: [] for name in ["", *questions]}
    for name, lines in pieces:
        text = "\n".join(lines).replace(PLACEHOLDER, "").strip()
        if text and not (name and _is_the_question(text, questions[name])):
            found[name].append(text)
    return found


def _kept_if_edited(sealed: re.Match[str]) -> str:
    return "" if sealed[0].endswith(seal(sealed[1])) else sealed[1]


def _unnumbered(line: str) -> str:
    """A heading without its number, which changes when the instructor adds a problem."""
    return re.sub(r"^(## \w+) \d+:", r"\1:", line.strip())


def _is_the_question(text: str, question: Question) -> bool:
    """For a cell with no seal, or an edited one. Any more words than ours may be an answer."""
    theirs, ours = words(text), words(wording(question))
    if len(theirs) > len(ours) or theirs[:3] != ours[:3]:
        return False
    return SequenceMatcher(None, theirs, ours, autojunk=False).ratio() > 0.9
