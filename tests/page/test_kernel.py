"""The Python that runs cells, here without a browser."""

import random
import sys

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_tools.page.cells import chapter_parts
from course_tools.page.kernel.running import Run
from lecture_code.problems.selfcheck import marks_shown


@pytest.fixture
def run(monkeypatch):
    """`run(above, ..., cell)` is what the last cell shows, after any warnings."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])

    def show(*sources, lacking=()):
        cells = [
            {"name": f"cell {i}", "source": one, "lacks": "SciPy" * (i in lacking)}
            for i, one in enumerate(sources, 1)
        ]
        said = []
        Run({"cells": cells, "own": len(cells) - 1}, said.append).down_to_own()
        outputs = (one["output"] for one in said if "output" in one)
        return "".join(f"[{one['warning']}]" for one in said if "warning" in one) + "".join(
            one.get("text") or "\n".join(one.get("traceback") or one["data"].values())
            for one in outputs
        )

    return show


def as_one_script(cells):
    names = {}
    exec("\n".join(cells[:-1]), names)
    return repr(eval(cells[-1], names))


@pytest.mark.parametrize(
    "cells",
    [
        ("x = 1", "x = 2", "x"),
        ("x = [1]", "x.append(2)", "x[0] = 5", "x"),
        ("x = [1, 2]", "y = x.pop()", "x"),
        ("x = [[1]]", "y = x[0]", "y += [2]", "x"),
        ("x = [[1], [2]]", "for row in x: row[0] = 0", "x"),
        ("def f(): return k", "k = 1", "k = 2", "f()"),
        ("def f(): return g()", "h = f", "def g(): return k", "k = 3", "h()"),
        ("t = []", "def add(v): t.append(v)", "add(1)", "t"),
        ("t = []", "def add(v):\n t.append(v)\n return v", "y = add(1)", "print(add(2))", "t"),
        ("n = 0", "def tick():\n global n\n n += 1", "tick()", "n"),
        ("x = 1", "if x > 5: x = 2", "x"),
        ("from math import *", "from os.path import *", "floor(pi), basename('a/b')"),
        ("import random", "r = random.Random(1)", "print(r.random())", "r.random()"),
        ("import numpy as np", "np.random.seed(1)", "a = np.random.rand()", "np.random.rand()"),
        ("k = 2", "class A:\n def f(self): return k", "a = A()", "k = 3", "a.f()"),
        ("k = 2", "[k * i for i in range(3)], list(k for _ in 'ab')"),
    ],
)
def test_a_cell_gives_what_it_would_after_all_those_above(run, cells):
    assert as_one_script(cells) == run(*cells)


def test_random_programs_give_what_they_would_if_run_whole(run):
    forms = ["{} = [{n}]", "{} = {} + {}", "{}.append({n})", "{}[0] = len({})", "{} += [{n}]"]
    forms += ["f = lambda: {} + {}", "{} = f()", "if len({}) % 2: {} = [{n}]", "{} = {}"]
    for seed in range(100):
        draw = random.Random(seed)
        cells = [draw.choice(forms).format(*draw.choices("abc", k=3), n=n) for n in range(10)]
        cells = ["a = [0]; b = [1]; c = [2]; f = lambda: [3]", *cells, draw.choice("abc")]
        assert run(*cells) == as_one_script(cells), cells


def test_a_cell_above_stops_at_its_error_and_the_reader_is_told(run):
    above = "x = 2\nassert x == 3, 'no'\nx = 4", "def broken(:"
    said = run(*above, "x")
    assert said.startswith("[In cell 1, above: AssertionError: no][In cell 2, above: SyntaxError")
    assert said.endswith("]2")


def test_a_cell_that_lacks_a_package_gives_what_it_can_and_leaves_no_old_value(run):
    above = "net = 'old'", "import absent\nimport math\nnet = absent.train()"
    assert run(*above, "math.floor(2.5)", lacking=[2]) == "2"
    assert "NameError: name 'net'" in run(*above, "net", lacking=[2])


def test_going_on_from_the_last_run_gives_what_a_run_from_the_top_gives(run):
    forms = ["t.append({})", "t = t[1:] + [{}]", "t.append({}); 1 / 0", "t.reverse() # {}"]
    draw, sources, last, went_on = random.Random(0), ["t = []"] + ["pass"] * 4, None, 0
    for n in range(300):
        if draw.random() < 0.3:
            sources[draw.randint(1, 4)] = draw.choice(forms).format(n)
        cells = [{"name": str(i), "source": f"{one}\nt"} for i, one in enumerate(sources)]
        job, said, afresh = {"cells": cells, "own": draw.randrange(5)}, [], []
        Run(job, afresh.append).down_to_own()
        (this := Run(job, said.append)).down_to_own(last)
        results = ([one for one in both if "status" not in one] for both in (said, afresh))
        assert next(results) == next(results)
        last, went_on = this, went_on + (len(said) < len(afresh))
    assert went_on > 20


def test_magics_are_passed_over_but_not_a_line_that_only_looks_like_one(run):
    said = run("%matplotlib inline\nif True:\n    !pip install x\nx = (7\n% 4)", 'x, """\n!a"""')
    assert "cell 1: %matplotlib inline]" in said and "cell 1: !pip install x]" in said
    assert said.endswith("](3, '\\n!a')")


def test_a_traceback_is_short_and_has_only_the_readers_lines(run):
    text = run("import json\ndef f(s):\n    return json.loads(s)", "f('{')").splitlines()
    assert text[:4] == [
        "In cell 2, line 1:",
        "    f('{')",
        "In cell 1, line 3:",
        "    return json.loads(s)",
    ]
    assert len(text) == 5
    assert len(run("def f(): f()\nf()").splitlines()) == 5
    assert run("raise SystemExit(2)").endswith("SystemExit: 2")


def test_the_last_value_is_shown_as_in_jupyter(run):
    assert [run(cell) for cell in ("'a'", "1;", "None", "print(1)\n2", "")] == [
        "'a'",
        "",
        "",
        "1\n2",
        "",
    ]


def test_a_flood_keeps_its_start_and_its_end(run):
    text = run("for i in range(10**5): print(i)\nprint('verdict')")
    assert text.startswith("0\n1\n") and text.endswith("99999\nverdict\n")
    assert len(text) < 31_000 and "left out" in text


@pytest.mark.parametrize(("own", "slot"), [(0, 1), (2, 0)], ids=["the problem's", "the total's"])
@pytest.mark.parametrize(
    ("first", "second", "marks"), [("right", "abs", 10), ("abs", "right", 10), ("abs", "min", 0)]
)
def test_check_gives_the_better_of_two_tries(first, second, marks, own, slot, run):
    right = "lambda C, p, d: min(np.geomspace(1e-16, 1, 9999), key=lambda x: C * x**p + u / x**d)"
    sources = {
        "best_scale": f"u, right = 2.0**-53, {right}\nbest_scale = {first}",
        "below": f"best_scale = {second}",
        "total": "",
    }
    cells = [{"name": name, "kind": name, "source": source} for name, source in sources.items()]
    said = []
    Run({"cells": cells, "own": own, "set": "precision"}, said.append).check()
    assert said[-2]["slot"] == slot
    assert marks_shown(said[-2]["output"]["text"]) == {"best_scale": marks}


def test_the_build_finds_the_cells_that_need_a_notebook_and_keeps_secrets():
    sources = {
        "import lecture_code as lc\nlc.explore.hunt()": "matplotlib",
        "lc.multiply(eps=0.1, R=2)  # no scipy here": "",
        "net = lc.train(abs, widths=[2], R=1)": "Jupyter",
        "from scipy.special import erf": "SciPy",
        "%timeit net": "Jupyter",
        "net.neurons": "Jupyter",
    }
    notebook = new_notebook(cells=[new_code_cell(one) for one in ("secret = 'quokka'", *sources)])
    notebook.cells[-1].metadata.tags = ["needs-notebook"]
    parts = chapter_parts(notebook, shown=list(range(1, len(notebook.cells))))
    assert [(part["blank"], part["lacks"]) for part in parts] == list(sources.items())


def test_a_cell_keeps_its_id_when_others_are_added_and_a_task_when_it_is_reworded():
    def ids(*cells):
        shown = [i for i, cell in enumerate(cells) if cell.cell_type == "code"]
        return [part["id"] for part in chapter_parts(new_notebook(cells=list(cells)), shown)]

    def task(source):
        return new_code_cell(source, metadata={"tags": ["task"]})

    text = new_markdown_cell("## Go\n\n```{exercise} Try\n:label: ex-try\n\nTry.\n```")
    before = ids(new_code_cell("f = abs"), text, task("# A"))
    after = ids(new_code_cell("1"), new_code_cell("f = abs"), text, task("# B"), task("# B"))
    assert before == after[1:3] and before[1] == "ex-try"
    assert len(set(after)) == 4
