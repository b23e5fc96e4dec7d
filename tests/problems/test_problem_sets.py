"""Every problem can be solved, and cannot be passed without solving it."""

import json
import re
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import lecture_code as lc
from course_tools.problems.rubrics import read_rubrics
from lecture_code.problems import (
    SET_NAMES,
    Outcome,
    ProblemSet,
    Question,
    judge,
    problem_set,
    run_case,
)
from lecture_code.problems.cases import Real, Whole, evaluate, sampler
from lecture_code.problems.networks import Approximate
from lecture_code.problems.pictures import picture
from lecture_code.problems.sets import find_problem


def test_a_set_is_named_as_its_file_and_no_name_is_used_twice():
    sets = [problem_set(name) for name in SET_NAMES]
    assert tuple(each.name for each in sets) == SET_NAMES
    names = [item.name for each in sets for item in each.items]
    assert len(names) == len(set(names))


def test_a_set_runs_from_warm_up_to_hard(assignment):
    assert assignment.items[0].level == "warm-up"
    assert {item.level for item in assignment.items} == {"warm-up", "core", "hard"}


def cases_of(problem, seeds):
    """The different cases of this many seeds. All seeds share the ends of the ranges."""
    cases = {json.dumps(case) for seed in range(seeds) for case in problem.cases(seed)}
    return [json.loads(case) for case in sorted(cases)]


def test_the_model_answer_gets_full_marks_on_many_seeds(problem, model):
    cases = cases_of(problem, 25)[:: 4 if "best_" in problem.name else 1]
    result = judge(problem, cases, [run_case(problem, model[problem.name], case) for case in cases])
    assert [verdict.message for verdict in result.verdicts if not verdict.passed] == []
    assert result.marks == problem.points
    assert result.hints == []


@pytest.mark.parametrize("name", ["odd_polynomial", "cubic_form"])
def test_the_most_awkward_coefficients_can_be_met(name, model):
    problem = find_problem(name)
    spread = problem.ranges[-1]
    cases = [
        {"c": list(c), "eps": eps}
        for c in product((-2, 2), repeat=4)
        for eps in (spread.low, spread.high)
    ]
    result = judge(problem, cases, [run_case(problem, model[name], case) for case in cases])
    assert result.marks == problem.points


def test_cases_are_plain_seeded_and_include_the_ends(problem):
    cases = problem.cases("term 1")
    assert json.loads(json.dumps(cases)) == cases == problem.cases("term 1")
    assert any(problem.cases(seed) != cases for seed in range(3))
    assert len({json.dumps(case) for case in cases}) == len(cases)
    assert all(tuple(case) == problem.arguments for case in cases)
    for span in problem.ranges:
        if isinstance(span, Real | Whole) and span.name in problem.arguments:
            ends = np.array([[evaluate(end, c) for end in (span.low, span.high)] for c in cases])
            values = np.array([case[span.name] for case in cases])
            at_end = np.isclose(values[:, None], ends, rtol=1e-11, atol=0)
            assert at_end.any(axis=0).all()
            assert (at_end.any(axis=1) | ((ends[:, 0] < values) & (values < ends[:, 1]))).all()


def test_a_kept_seed_gives_the_same_cases_in_every_release():
    assert find_problem("multiplier").cases(0)[:5] == [
        {"eps": 2.5e-7, "R": 0.5},
        {"eps": 2.5e-3, "R": 0.5},
        {"eps": 25.0, "R": 5000.0},
        {"eps": 2.5e5, "R": 5000.0},
        {"eps": 4e-4, "R": 1.08},
    ]


def test_a_blank_gets_nothing(problem, mark):
    result = mark(problem.name, lambda *_: None)
    assert (result.marks, result.mistakes) == (0, ["blank"])


def test_a_degenerate_answer_gets_nothing(problem, model):
    """All zeros or all ones in the right shapes, and for a network the best affine fit."""
    cases = cases_of(problem, 3)
    right = [run_case(problem, model[problem.name], case).arrays for case in cases]
    guesses = [[[np.full_like(a, value) for a in one] for one in right] for value in (0, 1)]

    def affine(case):
        centre, radius = problem.task.box_in(case)
        X = centre + radius * np.random.default_rng(0).uniform(-1, 1, (300, len(centre)))
        values = problem.task.target(case, X).reshape(len(X), -1)
        fit = np.linalg.lstsq(np.column_stack([X, np.ones(len(X))]), values, rcond=None)[0]
        return fit[:-1].T, fit[-1]

    if isinstance(problem.task, Approximate):
        fits = [affine(case) for case in cases]
        guesses += [fits, [(1e-9 * W, 0 * b, 1e9 * np.eye(len(b)), b) for W, b in fits]]
    for guess in guesses:
        assert judge(problem, cases, [Outcome(tuple(one)) for one in guess]).passed == 0


SCALED = ["multiplier", "keep_the_factors", "complex_multiplier", "triple_product", "four_factors"]
SCALED += ["wire", "precise_multiplier", "shift_multiplier", "extrapolated_multiplier"]


@pytest.mark.parametrize("name", SCALED)
def test_no_one_network_serves_for_every_box_and_tolerance(name, model):
    problem = find_problem(name)
    R, eps = problem.ranges
    cases = problem.cases(0)[:4]
    for radius in np.geomspace(R.low, R.high, 12):
        one = {"eps": evaluate(eps.low, {"R": radius}), "R": radius}
        assert judge(problem, cases, [run_case(problem, model[name], one)] * 4).passed < 4


def test_nor_does_one_gate_at_the_base_point_where_its_error_is_least(mark):
    for lam in np.geomspace(1e-7, 1e-2, 16):
        layers = lc.gate((1, 1), lam=lam, x0=1.1462158347805889).layers
        assert mark("multiplier", lambda eps, R, layers=layers: layers).marks < 10


def test_a_fit_to_the_points_of_one_seed_fails_on_those_of_another():
    problem, lengths = find_problem("heavy_tail"), np.linspace(0, 3, 500)
    case = problem.cases(0)[0]
    directions = sampler(case | {"_seed": "0"}).standard_normal((500, len(case["centre"])))
    steps = directions * (lengths / np.linalg.norm(directions, axis=1))[:, None]
    W = np.random.default_rng(0).normal(size=(600, len(case["centre"]))) * 30
    waves = np.sin((case["centre"] + case["width"] * steps) @ W.T + 1)
    V = np.linalg.lstsq(waves, 1 / (1 + lengths**2), rcond=None)[0]
    outcome = Outcome((W, np.ones(600), V[None], np.zeros(1)))
    assert [judge(problem, [case], [outcome], seed).passed for seed in (0, "secret")] == [1, 0]


def test_the_judge_survives_any_arrays(problem, model):
    case = problem.cases(0)[0]
    shapes = [array.shape for array in run_case(problem, model[problem.name], case).arrays]
    anything = st.lists(arrays(float, array_shapes(min_dims=0, min_side=0)), max_size=5)
    finite = st.floats(allow_nan=False, allow_infinity=False)
    well_shaped = st.tuples(*(arrays(float, shape, elements=finite) for shape in shapes))

    @settings(derandomize=True, deadline=None, max_examples=20, database=None)
    @given(anything | well_shaped)
    def survives(values):
        (verdict,) = judge(problem, [case], [Outcome(tuple(values))]).verdicts
        assert not verdict.passed
        assert verdict.error is None or np.isfinite(verdict.error)

    survives()


def test_a_wrong_answer_can_be_drawn(problem, model):
    cases = problem.cases(0)[:2]
    outcomes = [run_case(problem, model[problem.name], case) for case in cases]
    outcomes = [Outcome((*each.arrays[:-1], each.arrays[-1] * 1.5 + 0.7)) for each in outcomes]
    result = judge(problem, cases, outcomes)
    assert result.marks == 0
    assert (result.hints[-1] == problem.hints[0]) == (result.mistakes != ["offset"])
    drawing = picture(result)
    if problem.name == "ridge_directions":  # They are no longer integers, so there is no span.
        assert (result.mistakes, drawing) == (["forbidden-weight"], None)
    else:
        alts = drawing.frame().alts
        assert any("0 of 2 pass" in alt or alt.startswith("A graph of") for alt in alts)


def test_a_right_answer_has_a_picture(problem, model):
    cases = problem.cases(0)[:2]
    outcomes = [run_case(problem, model[problem.name], case) for case in cases]
    assert all(picture(judge(problem, cases, outcomes)).frame().alts)


def test_the_picture_marks_the_first_useless_direction():
    directions = np.array([[1.0, 0], [2, 0], [0, 1]])
    sketch = find_problem("ridge_directions").task.draw({"n": 2, "d": 2}, directions)
    assert (sketch.y.tolist(), sketch.point) == ([0, 1, 1, 2], (2, 1))


def test_the_self_check_needs_neither_scipy_nor_matplotlib(solutions):
    """A browser has neither."""
    script = """
import runpy, sys
sys.modules.update(scipy=None, matplotlib=None)
import lecture_code as lc
from lecture_code.problems import SET_NAMES, problem_set
for name in SET_NAMES:
    answers = runpy.run_path(f"{sys.argv[1]}/{name}.py")
    assert all(lc.check(answers[problem.name]) for problem in problem_set(name).problems)
"""
    result = subprocess.run([sys.executable, "-c", script, solutions], capture_output=True)
    assert result.returncode == 0, result.stderr.decode()


def test_a_rubric_of_the_first_release_opens(tmp_path):
    rows = "criteria = [{ points = 6.5, text = 'One.' }, { points = 3.5, text = 'Two.' }]"
    question = Question("mine", "Mine", "core", 10, "Prove it.")
    (tmp_path / "own.toml").write_text(f"format = 1\n[mine]\nproof = 'So.'\n{rows}\n")
    (rubric,) = read_rubrics(ProblemSet("own", "Own", "", (question,)), tmp_path).values()
    assert (rubric.proof, [row.points for row in rubric.criteria]) == ("So.", [6.5, 3.5])


def test_every_question_has_a_rubric_that_adds_up(assignment, solutions):
    rubrics = read_rubrics(assignment, solutions)
    for question in assignment.questions:
        assert sum(row.points for row in rubrics[question.name].criteria) == question.points


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "its format is 2"),
        ("[one_neuron]", "[two_neurons]", "no entry 'one_neuron'"),
        ("points = 2", "points = 3", "add to 11, not 10"),
        ("criteria = [", "criteria = ", "cannot be used"),
    ],
)
def test_a_faulty_rubric_is_named(old, new, message, solutions, tmp_path):
    text = (solutions / "multiplication.toml").read_text(encoding="utf-8")
    (tmp_path / "multiplication.toml").write_text(text.replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        read_rubrics(problem_set("multiplication"), tmp_path)


def test_the_problem_in_the_manual_can_be_solved(exercises):
    manual = (exercises.parent / "docs/problems.md").read_text(encoding="utf-8")
    namespace = {}
    exec(re.search(r"```python(.*?)```", manual, re.DOTALL)[1], namespace)
    saddle = namespace["SADDLE"]
    cases = saddle.cases(0)
    networks = [lc.polynomial({(2, 0): 1, (0, 2): -1}, **case) for case in cases]
    outcomes = [Outcome(sum(network.layers, ())) for network in networks]
    assert judge(saddle, cases, outcomes).marks == 10
