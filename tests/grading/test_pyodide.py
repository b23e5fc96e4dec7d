"""Pyodide under Deno: its guards, tried on the test's own files and listener, and its marks.

Each start takes seconds, so a test tries many things in one. See `compare_sandboxes` for the rest.
"""

import json
import os
import socket
from dataclasses import replace

import pytest
from grading.handins import (
    FULL,
    ROOT,
    SET,
    code,
    errors,
    ipynb,
    marks,
    model,
    printed,
    solved,
    write_folder,
)

from course_tools.grading.marking import mark_files
from course_tools.grading.running import under_deno
from course_tools.grading.running.trial import try_out
from course_tools.page.packages import PYTHON


def starting_with(name, *lines):
    """A model answer, with these lines put first in its body."""
    return model()[name].replace("\n", "".join(f"\n    {line}" for line in lines) + "\n", 1)


def test_it_is_used_where_bubblewrap_refuses_and_the_report_says_so(pyodide, course, tmp_path, out):
    write_folder(tmp_path, {"bwrap": b"#!/bin/sh\necho 'bwrap: No permissions' >&2"})
    (tmp_path / "bwrap").chmod(0o755)
    cells = solved(safe_radius="def safe_radius(c, eps):\n    return c / 0")
    source = write_folder(tmp_path / "class", {"ada.ipynb": ipynb(cells)})
    done = course("grade", SET.name, source, "--out", out, env=os.environ | {"PATH": str(tmp_path)})
    assert "Pyodide under Deno" in done.stdout
    assert "Pyodide under Deno" in (out / "report.html").read_text(encoding="utf-8")
    assert {name: float(marks(out)["ada"][name]) for name in FULL} == FULL | {"safe_radius": 0}


def test_files_network_and_environment_are_out_of_reach(pyodide, tmp_path, monkeypatch):
    monkeypatch.setenv("MADE_UP_TOKEN", "private")
    private = write_folder(tmp_path, {"marks.json": b"{}"}) / "marks.json"
    library = pyodide.command[-2] + "/lecture_code/__init__.py"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        through_deno = [
            f"js.Deno.readTextFileSync({str(private)!r})",
            f"js.Deno.readDirSync({str(ROOT / 'exercises')!r})",
            f"js.Deno.writeTextFileSync({str(private)!r}, 'changed')",
            f"js.Deno.writeTextFileSync({library!r}, '', run_js('({{append: true}})'))",
            f"await js.fetch('http://127.0.0.1:{port}')",
            "js.Deno.env.get('MADE_UP_TOKEN')",
            "js.Deno.Command.new(js.Deno.execPath(), run_js('({args: [`-V`]})')).outputSync()",
        ]
        through_python = [
            f"open({str(private)!r})",
            "open('/course/lecture_code/made-up', 'w')",
            "os.environ['MADE_UP_TOKEN']",
            f"await run_js('import(`{private.as_uri()}`, {{with: {{type: `json`}}}})')",
            f"s = socket.create_connection(('127.0.0.1', {port}), 1); s.send(b'x'); s.recv(1)",
        ]
        set_up = "import js, os, socket\nfrom pyodide.code import run_js"
        fine, *refusals = errors(pyodide, set_up, *through_deno, *through_python)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert fine is None
    assert all("Requires" in refusal for refusal in refusals[: len(through_deno)]), refusals
    assert all(refusals), refusals
    assert private.read_text() == "{}"


def test_time_and_memory_are_limited_and_nothing_is_left_for_the_next_run(pyodide):
    leave = "open('left', 'w').write('x'); import js; assert not hasattr(js, 'localStorage')"
    fill = "for i in range(100): open(str(i), 'wb').write(bytes(20 << 20))"
    cells = [leave, "np.empty(10**8)", "while True: pass", fill]
    found = errors(replace(pyodide, seconds=2), *cells[::2]) + errors(
        try_out(replace(pyodide, megabytes=512), SET.name), "open('left')", *cells[1::2]
    )
    kinds = [error and error.partition(":")[0] for error in found]
    assert kinds == [None, "timeout", "FileNotFoundError", "MemoryError", "crash"]


def test_plots_and_large_integers_cost_nothing(pyodide):
    plots = starting_with(
        "multiplier",
        "fig, (left, right) = plt.subplots(1, 2, figsize=(4, 2))",
        "line, = left.plot([eps]); low, high = right.get_xlim()",
        "for ax in plt.subplots(2, 2)[1].flat: ax.set(title='x')",
        "with plt.style.context('ggplot'): plt.rcParams['font.size'] = 9; plt.show()",
    )
    large = starting_with(
        "safe_radius",
        "assert (2 ** np.arange(41))[-1] == np.prod([2] * 40) == np.power(2, 40) == 2**40",
        "assert np.array([2.0**40]).astype(int)[0] == np.full(40, 2).prod() == mine.large()",
        "assert np.ones(1, dtype=int)[0] << 40 == np.multiply.reduce([2**20, 2**20]) == 2**40",
        "assert np.repeat([1, 2], np.arange(2)) == np.ldexp(1.0, np.arange(2))[1] == 2",
        "assert (np.r_[1, 2] ** 40)[1] == 2**40",
        "assert np.triu_indices(3)[0][-1] ** 40 == np.argmax([0, 0, 1]) ** 40 == 2**40",
    )
    set_up = code(
        "%matplotlib inline\nimport matplotlib.pyplot as plt, mine\nfrom tqdm import tqdm"
    )
    files = {
        "a.ipynb": ipynb([set_up, *solved(multiplier=plots, safe_radius=large)]),
        "mine.py": b"import numpy as np\ndef large():\n    return np.array([2])[0] ** 40",
    }
    record = mark_files(SET, "seed", files, pyodide)
    assert {name: one.marks for name, one in record.problems.items()} == FULL


def test_what_pyodide_lacks_holds_an_answer_with_its_cause_and_a_wrong_one_is_marked(pyodide, mark):
    cells = solved(
        multiplier=starting_with("multiplier", "brentq(np.sin, -1, 1)"),
        safe_radius=starting_with("safe_radius", "np.intp(2**40)"),
        keep_the_factors=starting_with("keep_the_factors", "threading.Thread(target=int).start()"),
        complex_multiplier=starting_with("complex_multiplier", "eps = 100 * R**2"),
    )
    record = mark([code("import threading\nfrom scipy.optimize import brentq"), *cells], pyodide)
    causes = {"multiplier": "scipy", "safe_radius": "32-bit", "keep_the_factors": "threads"}
    assert record.doubts.keys() == causes.keys()
    assert all(cause in record.doubts[name] for name, cause in causes.items())
    assert [record.problems[name].marks for name in ("complex_multiplier", "quadratic_form")] == [
        0,
        20,
    ]


def test_a_package_of_one_file_is_copied_in(tmp_path, monkeypatch):
    """IPython 8 needs `decorator`, which is one."""
    write_folder(tmp_path, {"lone_file.py": b"x = 1", "marking/site/numpy.py": b""})
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(under_deno, "_COPIED", "lone_file")
    under_deno._install(tmp_path, tmp_path / "marking")
    assert (tmp_path / "marking/site/lone_file.py").read_text() == "x = 1"


REFUSED = "PermissionError: not here"


@pytest.mark.parametrize(
    ("line", "python", "shown", "is_held"),
    [
        ("eps = 100 * R**2", "3.12.1", "", False),
        ("return 'four'", "3.12.1", "", False),
        ("misspelt", "3.12.1", "", False),
        ("[][0]", "3.12.1", "", False),
        ("eps +* R", "3.12.1", "", False),
        ("[].T", "3.12.1", "", False),
        ("np.ones(3).reshape(2)", PYTHON, "", False),
        ("np.zeros(2**80)", "3.12.1", "", True),  # As 2**31 is in Pyodide.
        ("raise PermissionError('not here')", "3.12.1", "", True),
        ("raise PermissionError('not here')", "3.12.1", REFUSED, False),
        ("raise PermissionError('not here')", "3.12.1", "PermissionError: another", True),
        ("raise PermissionError('not here')", PYTHON, REFUSED, True),  # The page is Pyodide too.
    ],
)
def test_an_error_is_held_unless_it_is_a_slip_or_another_python_had_it(
    line, python, shown, is_held, mark, warm
):
    """The rule does not depend on what raised the error, so the quick stand-in serves."""
    cells = solved(multiplier=starting_with("multiplier", line))
    document = json.loads(ipynb(cells, outputs=printed(shown)))
    document["metadata"]["language_info"]["version"] = python
    record = mark({"a.ipynb": json.dumps(document).encode()}, replace(warm, kind="pyodide"))
    assert record.problems["multiplier"].marks < 10
    assert [*record.doubts] == ["multiplier"] * is_held
