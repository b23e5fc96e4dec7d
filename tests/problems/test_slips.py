"""A slip in the definition of a set is named before any student meets it."""

import runpy

import pytest

from course_tools.problems import checking

DEFINITION = r"""
from lecture_code.problems import ProblemSet
from lecture_code.problems.cases import Real
from lecture_code.problems.model import Problem
from lecture_code.problems.networks import Approximate, Budget

SADDLE = Problem(
    name="saddle",
    arguments=("eps", "R"),
    title="A saddle",
    level="core",
    points=10,
    statement="Approximate $u^2 - v^2$." + "\n\nuse $\\frac12$" + r" and $\tanh$.",
    ranges=(Real("R", 1, 10), Real("eps", "1e-6 * R**2", "1e-2 * R**2")),
    task=Approximate(
        budget=Budget(inputs=2, neurons=4),
        target=lambda case, X: X[:, 0] ** 2 - X[:, 1] ** 2,
        box=("-R", "R"),
    ),
    hint="Factorise.",
)
SET = ProblemSet("mine", "Mine", "Hello.", (SADDLE,))
"""


@pytest.fixture
def every_set(tmp_path, monkeypatch):
    def load(**definitions):
        for name, text in definitions.items():
            (tmp_path / f"{name}.py").write_text(text)
        monkeypatch.setattr(checking.sets, "SET_NAMES", tuple(definitions))
        return checking.every_set()

    monkeypatch.setattr(checking.sets, "FOLDER", tmp_path)
    monkeypatch.setattr(
        checking, "problem_set", lambda name: runpy.run_path(str(tmp_path / f"{name}.py"))["SET"]
    )
    return load


def test_the_sets_of_the_course_have_none():
    assert "multiplication" in [one.name for one in checking.every_set()]


def test_escapes_that_were_meant_are_let_pass(every_set):
    assert every_set(mine=DEFINITION)[0].problems[0].statement.endswith(r"\frac12$ and $\tanh$.")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('("mine"', '("depth"', "named 'depth'. Give it its file's name, 'mine'"),
        ("(SADDLE,)", "(SADDLE, SADDLE)", "two items are called saddle"),
        ("u^2 - v^2", r"\frac12", r"line 13 loses the backslash of \\frac"),
        ("u^2 - v^2", r"u \ne v", r"backslash of \\ne"),
        ("Factorise.", r"Use \theta.", r"backslash of \\theta"),
        ("1e-6 * R", "1e-6 * r", "saddle .* name 'r' is not defined"),
        ("1e-6 * R", "1e-6 R", "saddle .* SyntaxError"),
        ('"1e-6 * R**2"', "0", "saddle .* eps is not positive"),
        ('("eps", "R")', '("eps", "radius")', "saddle .* 'radius'"),
        ("neurons=4", 'neurons="2 * n"', "saddle .* name 'n' is not defined"),
        ('("-R", "R")', '("-L", "L")', "saddle .* name 'L' is not defined"),
        ("X[:, 1]", "X[:, 2]", "saddle .* IndexError"),
        ("X[:, 1]", "np.sin(X[:, 1])", "saddle .* name 'np' is not defined"),
        ("X[:, 0] ** 2 - X[:, 1] ** 2", "X**2", "saddle .* does not give 1 number"),
        ("X[:, 0] ** 2", "X[:, 0] ** 0.5", "saddle .* does not give 1 number"),
    ],
)
def test_a_slip_is_named(old, new, message, every_set):
    with pytest.raises(ValueError, match=rf"mine\.py: .*{message}"):
        every_set(mine=DEFINITION.replace(old, new))


def test_a_copied_set_needs_new_names_for_its_problems(every_set):
    with pytest.raises(ValueError, match="mine and copy both have a problem called saddle"):
        every_set(mine=DEFINITION, copy=DEFINITION.replace('"mine"', '"copy"'))
