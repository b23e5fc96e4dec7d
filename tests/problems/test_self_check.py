"""What counts as borrowing, and what the self-check says when an answer is odd or slow."""

import functools
import inspect
import itertools
import os
import re
import subprocess
import sys
from importlib import import_module
from types import ModuleType

import numpy as np
import pytest
from IPython.utils.capture import capture_output

import lecture_code as lc
from course_tools.problems.notebooks import HOW_TO
from lecture_code.problems import SET_NAMES, conduct, problem_set, run_case, selfcheck
from lecture_code.problems.conduct import is_allowed
from lecture_code.problems.mistakes import HINTS
from lecture_code.problems.sets import find_problem

TOOLS = {"Network", "Activation", "activation", "parallel", "compose", "certify", "certified"}
# These build nothing that the student did not give them, so it does not matter where they live.
NEUTRAL = {"side_by_side", "affine", "load", "from_torch", "source", "Certificate"}


def test_the_tools_are_allowed_and_every_other_public_function_is_not():
    for name in set(lc.__all__) - NEUTRAL:
        value = getattr(lc, name)
        if not (isinstance(value, type) and issubclass(value, Exception)):
            module = value.__name__ if isinstance(value, ModuleType) else value.__module__
            assert is_allowed(module) == (name in TOOLS), name


def test_the_introduction_the_hint_and_the_book_list_the_same_tools(exercises):
    rules = (exercises / "index.md").read_text(encoding="utf-8")
    for text, end in [(HOW_TO, "but none"), (HINTS["borrowed"], "Calling"), (rules, "One that")]:
        listed = text.partition(end)[0].rpartition(" may")[2]
        assert set(re.findall(r"lc\.(\w+)", listed)) == set(conduct.TOOLS)


@pytest.mark.parametrize("module", ["bounds.search", "bounds.plans", "fitting.fewest"])
def test_the_engines_searches_are_closed_to_answers(module):
    assert not is_allowed(import_module(f"lecture_engine.{module}").__name__)


@pytest.mark.parametrize("module", ["bumps", "dimension", "relu", "smoothness", "training"])
def test_a_call_to_any_function_of_a_chapter_is_borrowing(module):
    module, problem = getattr(lc, module), find_problem("multiplier")
    functions = inspect.getmembers(module, inspect.isfunction)
    own = [function for _, function in functions if function.__module__ == module.__name__]
    assert own
    for function in own:
        if not inspect.isgeneratorfunction(function):
            case = {
                name: object()
                for name, one in inspect.signature(function).parameters.items()
                if one.default is one.empty and one.kind is not one.VAR_KEYWORD
            }
            outcome = run_case(problem, functools.partial(function, **case), {})
            assert outcome.mistake == "borrowed", function


def test_networks_may_be_put_side_by_side(model, mark):
    def answer(eps, R):
        inputs = lc.side_by_side(lc.affine([[1]]), lc.affine([[1]]))
        return lc.compose(lc.Network(model["multiplier"](eps, R), "tanh"), inputs)

    assert mark("multiplier", answer).marks == 10


def test_a_tool_may_call_whatever_it_needs(model, mark):
    def answer(eps, R):
        net = lc.Network(model["multiplier"](eps, R), "tanh", R=R)
        if R == 0.5 and eps > 1e-3:
            proof = lc.certify(lc.parallel(net), lambda u, v: u * v, R=R)
            assert proof.upper < eps, repr(proof)
        return net

    assert mark("multiplier", answer).marks == 10


@pytest.mark.parametrize(("seconds", "is_warned"), [(1, False), (12, True)])
def test_a_slow_answer_is_warned_of_the_time_limit(seconds, is_warned, model, monkeypatch, capsys):
    monkeypatch.setattr(selfcheck.time, "process_time", itertools.count(0, seconds).__next__)
    assert lc.check(model["multiplier"]).marks == 10
    assert ("time limit of 20 seconds" in " ".join(capsys.readouterr().out.split())) == is_warned


class Treacherous:
    @property
    def layers(self):
        raise RuntimeError

    def __array__(self, *_, **__):
        raise RuntimeError


ODD = [(0.1, 0.2), [], [[1], [2, 3]], {}, 1e308, -1, np.ones((2, 2)), [([], [])], Treacherous()]


@pytest.mark.parametrize("set_name", SET_NAMES)
def test_no_result_ends_in_our_traceback(set_name, capsys):
    for problem, result in itertools.product(problem_set(set_name).problems, ODD):
        answer = functools.partial(lambda result, *_: result, result)
        assert selfcheck.check_in({problem.name: answer}, answer, 0).marks == 0


def test_a_result_that_cannot_be_drawn_still_gets_its_verdict(monkeypatch):
    def safe_radius(c, eps):
        return eps, c

    monkeypatch.setattr(selfcheck, "_in_notebook", lambda: True)
    with capture_output(display=False) as shown:
        assert lc.check(safe_radius).marks == 0
    assert "r has shape (2,)" in shown.stdout
    assert not shown.stderr


def test_printing_survives_an_output_that_has_no_arrows_or_greek():
    """As on Windows, when the output goes to a file."""
    script = """import lecture_code as lc
print(lc.multiply(eps=1e-3, R=1))
def multiplier(eps, R): return lc.Network([([[1, 1]], [1]), ([[1]], [0])], "tanh")
lc.check(multiplier)"""
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=windows)
    assert printed.startswith(rb"<Network 2 \u2192 4")
    assert b"multiplier: 0 of 10 points" in printed


def test_a_wrong_argument_is_one_line_in_a_notebook():
    with pytest.raises(ValueError, match="function itself") as refusal:
        lc.check(3)
    assert refusal.value._render_traceback_() == [str(refusal.value)]
