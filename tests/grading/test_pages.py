"""The pages in a browser, with no network."""

import base64
import json
import re
import shutil
import sys
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from string import ascii_letters

import pytest
from bs4 import BeautifulSoup
from grading.handins import SET, code, enter, ipynb, marks, only_proofs, solved

from course_tools.grading.commands import merge
from course_tools.grading.folder.store import Folder
from course_tools.grading.pages import formulas
from course_tools.grading.pages.markdown import to_html
from course_tools.grading.records import Marked
from lecture_code.problems.mistakes import HINTS

NAME = "<img src=x onerror=alert(1)>"
PIXEL = "R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
UNRULY = r"""<script>document.title = "changed"</script> ![far](https://example.invalid/a.png)
$\newcommand{\R}{\mathbb{R}} \R$ $\def\alpha{Z}$ $\frac{1}{$ $\href{javascript:1}{x}$
[here](javascript:alert(1)) <b onclick="alert(1)" style="position: fixed"><table></article>"""


@pytest.fixture
def pages(grade_class, out):
    pasted = json.loads(
        ipynb(only_proofs(r"\(\alpha\) and $a_1 * b_1 * c$: ![](attachment:a.gif)"))
    )
    pasted["cells"][0]["attachments"] = {"a.gif": {"image/gif": PIXEL}}
    shouting = code(f"def multiplier(eps, R):\n    raise ValueError({NAME!r})")
    files = {
        f"{NAME}.ipynb": ipynb([*only_proofs(UNRULY), shouting]),
        "ben.ipynb": json.dumps(pasted).encode(),
        "dev.ipynb": ipynb([shouting, ("markdown", "A proof with no label.")]),
        "eve.pdf": b"",
        "zoë.ipynb": ipynb(solved()),
    }
    grade_class(files)
    enter(out, "zoë", exact_gate="10", one_neuron="5")
    grade_class(files)
    return out


def test_proofs_are_typeset_beside_the_rubric_and_can_do_nothing_else(pages, open_page):
    page = open_page(pages / "proofs/exact_gate.html")
    answer = page.locator("article:visible")
    assert page.locator("aside .failed:visible").count() == 0
    assert page.locator("aside .criterion svg").count() > 0
    assert page.locator("aside").bounding_box()["x"] > answer.bounding_box()["x"]
    assert page.title() != "changed"
    assert NAME in answer.inner_text()
    assert "<script>" in answer.inner_text()
    assert answer.locator(".answer :is(a[href], img, [onclick], b[style])").count() == 0
    assert answer.locator(".failed").all_inner_texts() == [r"$\frac{1}{$ (Missing close brace)"]
    assert page.locator(":is(b, table) article").count() == 0

    page.keyboard.press("ArrowRight")
    assert answer.locator("svg [data-c='1D6FC']").count() > 0  # Still an alpha.
    assert answer.locator("mjx-container").count() == 2
    assert answer.locator("img").evaluate("i => i.decode().then(() => i.naturalWidth)") == 1
    assert "$a_1 * b_1 * c$" not in answer.inner_text()
    answer.get_by_text("Source").click()
    assert "$a_1 * b_1 * c$: ![](picture)" in answer.inner_text()
    for words in ("A proof with no label.", "no notebook", "10 / 10"):
        page.keyboard.press("ArrowRight")
        assert words in answer.inner_text()


def test_the_report_counts_and_leads_to_each_students_feedback(pages, open_page):
    page = open_page(pages / "report.html", viewport={"width": 375, "height": 700})
    text = " ".join(page.inner_text("body").split())
    assert "1 graded, 3 pending, 1 held" in text
    assert "Out of 80, the mean is 20, the median 0" in text
    assert "2 Exception in multiplier" in text
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.get_by_role("link", name=NAME).last.click()
    assert page.inner_text("h1") == NAME
    assert f"ValueError: {NAME}" in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.go_back()
    page.get_by_role("link", name="zoë").last.click()
    assert "95 out of 100" in page.inner_text("body")


def test_feedback_alone_shows_the_proof_beside_its_comment(grade_class, out, open_page, tmp_path):
    cells = [
        ("markdown", r"$\newcommand{\R}{\mathbb{R}}$"),
        only_proofs(r'On $\R$: <img src="my plot.gif" width="30">')[0],
        code("%%latex\n\\begin{align}a\n\n- b\\end{align}"),
    ]
    files = {"ada/hw.ipynb": ipynb(cells), "ada/my plot.gif": base64.b64decode(PIXEL)}
    grade_class(files)
    enter(out, "ada", "comment", exact_gate="Is 2*3*4 below $x^2$? <b>")
    grade_class(files)
    page = open_page(Path(shutil.copy(next(out.glob("feedback/*")), tmp_path / "sent.html")))
    proof, comment = page.locator(".commented .answer"), page.locator(".commented .note")
    assert proof.locator("mjx-assistive-mml").all_text_contents() == ["R", "a−b"]
    assert proof.locator("img").evaluate("i => [i.naturalWidth, i.width]") == [1, 30]
    assert comment.locator("mjx-container").count() == 1
    assert "2*3*4" in comment.inner_text() and "<b>" in comment.inner_text()
    assert comment.bounding_box()["y"] == proof.bounding_box()["y"]


@pytest.mark.firefox_too
def test_feedback_is_typeset_with_no_script(grade_class, out, open_page):
    proof = r"So $a<b$, $\boxed{\text{<b>}}$ and $$a = b \\ c = d$$"
    files = {"ada.ipynb": ipynb(only_proofs(proof))}
    grade_class(files)
    enter(out, "ada", "comment", exact_gate="Why $x^2$?")
    grade_class(files)
    (path,) = out.glob("feedback/*")
    assert path.stat().st_size < 60_000 and "<script" not in path.read_text()
    page = open_page(path, viewport={"width": 375, "height": 700})
    assert page.locator(".commented math").all_text_contents() == ["a<b", "<b>", "a=bc=d", "x2"]
    assert page.evaluate("[...document.querySelectorAll('use')].every(u => u.getBBox().width)")
    lines = page.locator(".commented [data-mml-node=mtr]").all()
    above, below = (one.bounding_box() for one in lines)
    assert above["y"] + above["height"] <= below["y"]
    assert 0 < below["x"] < 375
    assert page.evaluate("document.documentElement.scrollWidth") <= 375  # Less a scroll bar.


@pytest.mark.parametrize(
    ("text", "read_as"),
    [
        (r"$\text{if $x$ and $y$}$", ["if x and y"]),
        (r"By \eqref{a}, $$x \tag{7}\label{a}$$ and $\eqref{a}$", ["(7)", "(7)x", "(7)"]),
        (r"$\bbox[yellow, 5px]{x}$ $\require{cancel}\cancel{y}$", ["x", "y"]),
        (r"$\def\a#1{\a{#1#1}}\a x$ $z$", ["z"]),
        pytest.param("$" + "{" * 9000 + "}" * 9000 + "$ $z$", ["z"], id="deep"),
    ],
)
def test_rarer_formulas_are_set_and_a_broken_one_harms_no_other(text, read_as):
    found = re.findall(r"<math.*?</math>", to_html(text))
    assert [re.sub(r"<.*?>", "", one).replace("\xa0", " ") for one in found] == read_as


def test_a_formula_makes_no_link_and_stays_in_its_place():
    tex = r"\href{https://a.invalid}{x}\bbox[position:fixed]{y}\mmlToken{mi}[href='b']{z}"
    drawing = to_html(f"${tex}$").partition("<mjx-container")[2]
    assert "<mi>y</mi>" in drawing and not re.search(r" href=|fixed", drawing)


def test_a_text_that_takes_mathjax_too_long_is_shown_as_typed(monkeypatch):
    doubling = "".join(
        rf"\def\{a}{{\sqrt{{\{b}}}\sqrt{{\{b}}}}}" for a, b in pairwise(ascii_letters)
    )
    with monkeypatch.context() as patch:
        patch.setattr(formulas, "MOST_SECONDS", 0.2)
        assert to_html(rf"${doubling}\a$").striptags() == rf"${doubling}\a$"
    assert "<mi>q</mi>" in to_html("And $q$ is set.")


def test_where_deno_does_not_run_the_marks_still_come(grade_class, out, monkeypatch):
    monkeypatch.setattr(formulas, "find_deno_bin", lambda: sys.executable)  # It has no such script.
    monkeypatch.setattr(formulas, "_typesetter", cache(formulas._typesetter.__wrapped__))
    notices = grade_class({"ada.ipynb": ipynb(only_proofs("Not set: $w$."))}).notices
    assert notices == ["Deno does not run here, so formulas are shown as typed."]
    assert "<p>Not set: $w$.</p>" in (out / "proofs/exact_gate.html").read_text()
    formulas.typeset.cache_clear()


def test_a_held_answer_shows_both_results_and_the_rest_still_count(grade_class, out):
    files = {"ada.ipynb": ipynb(solved(multiplier="def multiplier(eps, R):\n    return 1 / 0"))}
    (key,) = (one.student.key for one in grade_class(files).standings)
    folder, doubt = Folder(out), "The self-check of multiplier shows 10, and marking gives 0."
    folder.save_record(key, replace(folder.record(key), doubts={"multiplier": doubt}))
    enter(out, "ada", exact_gate="1", one_neuron="2")
    grade_class(files)
    row, feedback = marks(out)["ada"], next(out.glob("feedback/*")).read_text()
    assert [row[at] for at in ("status", "multiplier", "safe_radius", "total")] == [
        "held",
        "",
        "10",
        "",
    ]
    assert doubt in feedback and doubt in (out / "report.html").read_text()
    assert "ZeroDivisionError" in feedback and "20 / 20" in feedback
    enter(out, "ada", multiplier="10")
    grade_class(files)
    assert marks(out)["ada"]["total"] == "83"


def test_the_report_counts_a_mistake_once_and_gives_its_own_hint(grade_class, out):
    hint = SET.problems[0].hints[0]
    made = {
        "ada": (["inaccurate"], [hint]),
        "ben": (["inaccurate", "not-finite"], [HINTS["not-finite"], hint]),
        "cat": (["not-finite"], [HINTS["not-finite"], hint]),
    }
    folder = Folder(out)
    for one in grade_class({f"{name}.ipynb": ipynb(only_proofs()) for name in made}).standings:
        marked = Marked(0, *made[one.student.id], [("multiplier()", False, "Wrong.")])
        problems = one.record.problems | {"multiplier": marked}
        folder.save_record(one.student.key, replace(one.record, problems=problems))
    merge(out, [])
    report = BeautifulSoup((out / "report.html").read_text(encoding="utf-8"), "html.parser")
    rows = report.find("h2", string="The commonest mistakes").find_next("table").select("tr")[1:]
    assert [(row.td.text, row.strong.text, row.span.text) for row in rows] == [
        ("2", "Inaccurate", hint),
        ("1", "Not finite", HINTS["not-finite"]),
    ]


@pytest.mark.parametrize("text", ["if a<b and c>d then", "x<y>z", "<!-- a -->", "$5 and @\ue0000@"])
def test_what_only_looks_like_markup_is_shown(text):
    assert to_html(text).striptags() == text


@pytest.mark.parametrize("text", ["![a](b.png)", "<IMG width=3 SRC = 'b.png'>", "<img src=b.png>"])
def test_a_picture_that_was_not_handed_in_is_named(text):
    assert to_html(text) == "<p><em>[A picture that cannot be shown here: b.png]</em></p>\n"


@pytest.mark.parametrize("text", ["    $a<b$", "`\n$a<b$\n`", "<code>$a<b$</code>"])
def test_a_formula_in_code_stays_as_typed(text):
    assert to_html(text).striptags() == "$a<b$"


def test_an_endless_text_is_shown_as_typed():
    assert to_html("<div>" * 30_000).striptags() == "<div>" * 30_000


def test_a_formula_ends_with_its_paragraph():
    assert "data-tex" not in to_html("It costs $5.\n\nOr $6.")
