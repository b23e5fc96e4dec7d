"""Hints come in stages, and only when they are asked for."""

from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from course_tools.problems.notebooks import notebook
from course_tools.site.search import passages
from lecture_code.problems import problem_set
from lecture_code.problems.selfcheck import attempt, report

FIRST = problem_set("multiplication")


def as_html(assignment, problem):
    [cell] = [cell for cell in notebook(assignment)["cells"] if cell["id"] == problem.name]
    return MarkdownIt().render("".join(cell["source"]))


def stages(html):
    """The text of each closed fold, and of the one inside it."""
    fold = LexborHTMLParser(html).css_first("body > details")
    while fold:
        assert "open" not in fold.attributes
        children = {child.tag: child for child in fold.iter()}
        yield children["p"].text()
        fold = children.get("details")


def test_each_stage_is_folded_inside_the_one_before(assignment):
    for problem in assignment.problems:
        assert tuple(stages(as_html(assignment, problem))) == problem.hints != ()


@pytest.mark.parametrize(
    ("hint", "expected"),
    [
        ("Is a<b & *c* > _d_?\n\n</details> Yes.", ["Is a<b & *c* > _d_? </details> Yes."]),
        (["One.", "Two."], ["One.", "Two."]),
        ("", []),
    ],
)
def test_an_instructors_own_hint_may_be_one_string_and_stays_text(hint, expected):
    problem = replace(FIRST.problems[0], hint=hint)
    assert list(stages(as_html(replace(FIRST, items=(problem,)), problem))) == expected


def test_a_failed_check_gives_only_the_first_stage():
    def printed(hint):
        problem = replace(FIRST.problems[0], hint=hint)
        return report(attempt(problem, lambda eps, R: [([[1, 0]] * 5, [1] * 5), ([[1] * 5], [0])]))

    staged, single = printed(("A nudge.", "The formula.")), printed("All of it.")
    assert "Hint: A nudge." in staged and "More hints" in staged and "formula" not in staged
    assert "Hint: All of it." in single and "More hints" not in single


def test_a_search_does_not_show_a_hint():
    problem = replace(FIRST.problems[0], hint=("A numbat.", "A quokka."))
    page = f'<section id="a">{as_html(replace(FIRST, items=(problem,)), problem)}</section>'
    [passage] = passages(page)
    assert "Build a network" in passage.text and "numbat" not in passage.text
