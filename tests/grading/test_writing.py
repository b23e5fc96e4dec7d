"""Finding what a student wrote: proofs, pictures and LaTeX cells, and none of the set's text."""

import base64
import json
import re

import pytest
from grading.handins import SET, blank

from course_tools.grading.reading import pictures
from course_tools.grading.reading.notebooks import read_notebook, read_script
from course_tools.grading.reading.proofs import read_writing
from course_tools.problems.written import PLACEHOLDER, written_answers

LABEL = "**Answer to `exact_gate`**\n\n"
DATA = base64.b64encode(b"picture").decode()
ADDRESS = f"data:image/png;base64,{DATA}"
# The set's own paragraphs, as releases 0.1.0 to 0.4.0 had them.
EARLIER_WORDING = [
    r"""
**How it works.** Fill in each function, keeping its name, and run the `lc.check` cell beneath it.
The check marks by the same rules as your instructor, on other cases from the same ranges; each
case carries an equal share of the points. If you are stuck, check a rough attempt: a failure earns
a hint. A network is a list `[(W1, b1), (W2, b2), ...]`, with
each `W` of shape (outputs, inputs), and `eps` is the tolerance $\varepsilon$. Your answers may
use NumPy, SciPy, SymPy, `lc.activation` and `lc.Network`, but none of the constructions in
`lecture_code`. The book's page on [how problems are marked](index.md) has the details.
""",
    r"""
Restart the kernel and run every cell, so that nothing depends on a cell that you have since
changed. The last cell shows where you stand. Then save this notebook, and hand in the
`.ipynb` file. If you are not uploading it to a course website, first rename it with your student
number or login: the file's name is how the marker knows whose it is.
""",
    r"""
**How it works.** Fill in each function, keeping its name, and run the `lc.check` cell beneath it.
The check marks by the same rules as your instructor, on other cases from the same ranges; each
case carries an equal share of the points. If you are stuck, check a rough attempt: a failure earns
a hint. A network is a list `[(W1, b1), (W2, b2), ...]`, with
each `W` of shape (outputs, inputs), and `eps` is the tolerance $\varepsilon$. Your answers may
use NumPy, SciPy, SymPy, `lc.activation`, and `lc.Network` with its arithmetic, but none of the
constructions in `lecture_code`. The book's page on [how problems are marked](index.md) has the
details.
""",
    r"""
**How it works.** Fill in each function, keeping its name. Then press *Check* in the page, or run
the `lc.check` cell beneath it in a notebook.
The check marks by the same rules as your instructor, on other cases from the same ranges; each
case carries an equal share of the points. If you are stuck, check a rough attempt: a failure earns
a hint. A network is a list `[(W1, b1), (W2, b2), ...]`, with
each `W` of shape (outputs, inputs), and `eps` is the tolerance $\varepsilon$. Your answers may
use NumPy, SciPy (not in the page), SymPy, `lc.activation`, and `lc.Network` with its arithmetic,
but none of the constructions in `lecture_code`. The book's page on
[how problems are marked](index.md) has the details.
""",
]


def read(cells, files=None, **fields):
    cells = [{"cell_type": kind, "source": source} | fields for kind, source in cells]
    saved = read_notebook("a.ipynb", json.dumps({"cells": cells}).encode())
    proofs, other = read_writing(SET, saved.cells, files or {})
    return proofs["exact_gate"], other


def relinked(replacement):
    return [(kind, re.sub(r"\[([^\[\]]+)\]\(\S+md\S*?\)", replacement, s)) for kind, s in blank()]


def renumbered():
    return [(kind, re.sub(r"^(## \w+) (?=\d)", r"\1 1", text)) for kind, text in blank()]


def reworded():
    return [(kind, re.sub(r"(\n\n\w[^\n]{60,}?) the ", r"\1 a ", text)) for kind, text in blank()]


@pytest.mark.parametrize(
    "cells",
    [
        blank(),
        relinked(r"\1"),
        relinked(r"[\1](https://example.org/a.html)"),
        reworded(),
        renumbered(),
    ],
)
def test_a_blank_notebook_has_no_text_of_the_students(cells):
    assert read(cells) == ("", [])


@pytest.mark.parametrize("item", SET.items, ids=lambda item: item.name)
def test_a_problem_that_the_set_no_longer_has_joins_no_proof(item):
    cells = [
        (kind, text.replace(f": {item.title}\n", ": As it was\n").replace(PLACEHOLDER, "Odd."))
        for kind, text in blank()
    ]
    assert written_answers(SET, cells) == {"exact_gate": "Odd.", "one_neuron": "Odd."}


def test_the_wording_of_earlier_releases_is_not_the_students():
    assert read([("markdown", text) for text in EARLIER_WORDING]) == ("", [])


def test_code_in_place_of_a_proof_is_shown():
    cells, typed = blank(), "# By symmetry.\nexpand((u + v)**2)"
    cells.insert(1 + next(k for k, (_, s) in enumerate(cells) if LABEL in s), ("code", typed))
    assert read(cells) == (f"~~~~\n{typed}\n~~~~", [])


def test_code_inside_a_proof_is_shown_in_its_place_with_what_it_drew_and_printed():
    outputs = [
        {"output_type": "stream", "text": ["0.25\n", "~~~~ <b>\n"]},
        {"output_type": "display_data", "data": {"image/png": f"{DATA}\n", "text/plain": "<Fig>"}},
        {"output_type": "execute_result", "data": {"text/latex": ["$u v$"], "text/plain": "u*v"}},
        {"output_type": "error", "ename": "NameError", "data": 5},
    ]
    cells = [
        ("code", "before = 1"),
        ("markdown", LABEL + "See:"),
        ("code", "plot(G)"),
        ("code", "def multiplier(eps, R):\n    return 1"),
        ("code", "lc.check(multiplier)"),
        ("code", " "),
        ("markdown", "So it is odd."),
    ]
    proof, other = read(cells, outputs=outputs)
    assert proof.split("\n\n") == [
        "See:",
        "~~~~\nplot(G)\n~~~~",
        "Output:",
        "~~~~~\n0.25\n~~~~ <b>\nNameError\n~~~~~",
        f"![]({ADDRESS})",
        "$u v$",
        "So it is odd.",
    ]
    assert other == []


def test_endless_output_inside_a_proof_is_cut_short():
    outputs = [{"output_type": "stream", "text": "x" * 10**6}] * 3
    proof, _ = read([("markdown", LABEL), ("code", "spill()")], outputs=outputs)
    assert proof.endswith("x …\n~~~~") and len(proof) < 2100


def test_an_export_adds_no_text_of_its_own():
    script = "# ---\n# jupyter:\n#   a: b\n# ---\n\n# %%\n# @title Run this first\nx = 1\n\n# Mine."
    _, *texts = read_script("a.py", script.encode()).cells
    assert "".join(cell.source for cell in texts) == "Mine.\n"


def test_the_introduction_is_not_shown_wherever_it_lands():
    (_, first), *rest = relinked(r"\1")
    named = ("markdown", "# Ada's homework\n" + first.partition("\n")[2])
    assert read([named, *rest]) == ("", ["# Ada's homework"])
    proof, other = read([("markdown", LABEL + "Odd."), named])
    assert (proof.split(), other) == (["Odd.", "#", "Ada's", "homework"], [])


def test_words_added_to_the_sets_own_are_kept():
    *cells, (_, last), check = blank()
    assert read([*cells, ("markdown", last + "\n\nMy proof."), check])[1] == ["My proof."]
    assert read([*cells, ("markdown", last + " My proof."), check])[1][0].endswith("My proof.")


@pytest.mark.parametrize(
    "markup",
    [
        "![a]({})",
        '![a]({} "My proof")',
        "![a](<{}>)",
        '<img src="{}" width="300">',
        "<IMG width=50% src='{}'/>",
        "![a][1]\n\n[1]: {}",
    ],
)
@pytest.mark.parametrize("name", ["a.png", "Screen Shot (2).png", "Screen%20Shot%20(2).png"])
def test_a_picture_is_found_pasted_or_beside_the_notebook(markup, name):
    stored, expected = name.replace("%20", " "), (markup.format(ADDRESS), [])
    pasted = [("markdown", LABEL + markup.format(f"attachment:{name}"))]
    assert read(pasted, attachments={stored: {"image/png": DATA}}) == expected
    beside = [("markdown", LABEL + markup.format(f"./figures/{name}"))]
    assert read(beside, {stored: b"picture"}) == expected
    assert read(beside, {stored.replace(".png", "-1.PNG"): b"picture"}) == expected


def test_a_picture_that_no_text_names_is_among_the_other_text():
    cells = [("markdown", LABEL + "See the photograph.")]
    files = {"photo.png": b"picture", "notes.pdf": b""}
    assert read(cells, files) == ("See the photograph.", [f"![]({ADDRESS})"])


def test_one_picture_named_many_times_cannot_fill_the_memory(monkeypatch):
    monkeypatch.setattr(pictures, "MOST_CHARACTERS", 2 * len(ADDRESS))
    proof, _ = read([("markdown", LABEL + "![](a.png)" * 3)], {"a.png": b"picture"})
    assert proof == f"![]({ADDRESS})" * 2 + "![](a.png)"


def test_cells_that_display_text_are_part_of_the_proof():
    label = ("markdown", LABEL + PLACEHOLDER)
    assert read([label, ("code", "%%latex\n$a$")])[0] == "~~~~%%latex\n$a$\n~~~~"
    assert read([label, ("code", "%%markdown\n*a*")])[0] == "*a*"
    assert read([("code", f"%%latex\n{LABEL}$a$")])[0] == "$a$"
