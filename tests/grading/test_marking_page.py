"""Marking in the page of proofs, opened as a file, and merging what it saves."""

import itertools
import shutil
import zipfile

import pytest
from bs4 import BeautifulSoup
from grading.handins import SOLUTIONS, enter, ipynb, marks, only_proofs, read_rows

from course_tools.cli import main
from course_tools.grading.commands import merge

NAMES = {"101": "exampleada", "102": "sampleben", "103": "specimenzoe"}
CLASS = {
    f"{name}_{i}_9{i}_{name}.ipynb": ipynb(only_proofs(f"Case ${n}$."))
    for n, (i, name) in enumerate(NAMES.items())
}
CLASS |= {"sampleben_102_9202_sampleben.pdf": b"%PDF", "sampleben_102_9203_a.html": b"<script>"}
REMARK = '=Why, "exactly"; <b>$t$</b>?'


@pytest.fixture
def graded(grade_class, out):
    grade_class(CLASS)
    return out / "proofs/exact_gate.html"


@pytest.fixture
def save(tmp_path):
    count = itertools.count()

    def run(page):
        with page.expect_download() as download:
            page.get_by_role("button", name="Save marks to a file").click()
        download.value.save_as(path := tmp_path / f"saved-{next(count)}.csv")
        return path

    return run


def wait_for_marks(page):
    page.wait_for_selector("header[aria-busy]", state="detached")


def reload(page):
    page.reload()
    wait_for_marks(page)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def comment(page, text):
    press(page, "c")
    page.keyboard.type(text)
    press(page, "Escape")


def seen(page):
    """The mark, the ticks and the comment on the screen, and the count of what is left."""
    aside = page.locator("aside:visible")
    ticks = [n for n, box in enumerate(aside.get_by_role("checkbox").all(), 1) if box.is_checked()]
    mark, words = (aside.locator(at).input_value() for at in (".mark", "textarea"))
    return mark, ticks, words, page.inner_text("#left")


def gates(out):
    return [row["exact_gate"] for row in marks(out).values()]


def share(out, *options):
    assert main(["share", str(out), "ann", *options]) == 0
    return out / "for-ann.zip"


def unzipped(archive, folder):
    with zipfile.ZipFile(archive) as files:
        files.extractall(folder)
    return folder / "proofs.html"


@pytest.mark.firefox_too
def test_ticks_add_up_and_closing_the_tab_loses_nothing(graded, open_page):
    page = open_page(graded)
    assert page.locator("article:visible").count() == 1
    press(page, "1", "2")
    page.get_by_label("Rules out bounded").check()
    comment(page, REMARK)
    assert seen(page) == ("8", [1, 2, 4], REMARK, "2 of 3 left")
    press(page, "ArrowRight", "3", "3")
    assert seen(page) == ("", [], "", "2 of 3 left")  # Not a zero.
    page.get_by_role("button", name=REMARK).click()
    press(page, "0", "u", "c", "f", "1")  # In the comment's box, keys are letters.

    later = page.context.new_page()
    page.close()
    later.goto(graded.as_uri())
    wait_for_marks(later)
    assert seen(later) == ("", [], "f1", "1 of 3 left")
    press(later, "ArrowLeft")
    assert seen(later) == ("0", [], REMARK, "1 of 3 left")
    press(later, "ArrowLeft")
    assert seen(later) == ("8", [1, 2, 4], REMARK, "1 of 3 left")
    assert "3 kept in this browser, not yet in a file" in later.inner_text("header")

    later.get_by_label("Hide names").check()
    reload(later)
    for _ in NAMES:
        assert not any(word in later.inner_text("body") for word in [*NAMES, *NAMES.values()])
        press(later, "ArrowRight")


def test_an_assistant_marks_a_share_and_feedback_shows_the_criteria(
    graded, out, open_page, save, tmp_path
):
    assert main(["share", str(out), "ann", "--students", "102", "--hide-names"]) == 0
    sent = unzipped(out / "for-ann.zip", tmp_path / "ann")
    assert sorted(path.suffix for path in sent.parent.glob("files/*")) == [".pdf", ".txt"]
    assert not any(word in sent.read_text() for word in [*NAMES.values(), "Case $0$", "Case $2$"])
    page = open_page(sent, viewport={"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    link = page.get_by_role("link", name=".pdf").get_attribute("href")
    assert (sent.parent / link).read_bytes() == b"%PDF"
    press(page, "1", "3", "M", "2", "Enter")
    assert seen(page)[:2] == ("2", [1, 3])  # What is typed replaces the sum.
    press(page, "m", "1", "1")
    assert seen(page)[3] == "2 of 2 left" and "from 0 to 10" in page.inner_text("aside:visible")
    page.locator(".mark:visible").fill("5,5")
    press(page, "Enter")
    comment(page, REMARK)
    press(page, "ArrowRight", "f")
    returned = save(page)
    assert returned.stat().st_size < 1000 and '"=' not in returned.read_text()

    assert main(["merge", str(out), str(returned)]) == 0
    assert [marks(out)["102"][at] for at in ("exact_gate", "total")] == ["5.5", "15.5"]
    assert f"'{REMARK}" in [row["comment"] for row in read_rows(out / "hand-marks.csv")]

    def ticks():
        feedback = BeautifulSoup(next(out.glob("feedback/sampleben*")).read_text(), "html.parser")
        section = feedback.find("code", string="exact_gate").find_parent("section")
        return "".join(one.span.text for one in section.select(".criterion")), section.text

    assert ticks()[0] == "✓✗✓✗" and "gave 5.5, and not the sum" in ticks()[1]
    enter(out, "102", "comment", exact_gate="Better.")
    merge(out, [])
    assert ticks()[0] == "✓✗✓✗"
    enter(out, "102", exact_gate="9")
    merge(out, [returned])
    assert (gates(out)[1], ticks()[0]) == ("9", "")


def test_files_from_one_page_follow_each_other_and_two_markers_conflict(
    graded, out, open_page, save, tmp_path
):
    sent = unzipped(share(out, "--questions", "exact_gate"), tmp_path / "ann")
    ann, lecturer = open_page(sent), open_page(graded)
    ann.evaluate(
        "id => { location.hash = id }", lecturer.locator("article").first.get_attribute("id")
    )
    ann.locator("article:visible", has_text="exampleada").wait_for()
    files = []
    for keys in (["1"], ["2"], ["2"]):  # 3, then 7, then 3 again.
        press(ann, *keys)
        files.append(save(ann))
    for returned, expected in [(1, "7"), (0, "7"), (2, "3"), (1, "3")]:
        merge(out, [files[returned]])
        assert gates(out) == [expected, "", ""]

    press(lecturer, "f", "ArrowRight", "4")
    with pytest.raises(ValueError, match="exact_gate for exampleada: 3, but 10 in"):
        merge(out, [own := save(lecturer)])
    enter(out, "101", "recheck", exact_gate="settled")
    merge(out, [own])
    assert gates(out) == ["3", "1", ""]
    reload(lecturer)  # What has been merged is now shown as the folder has it.
    press(lecturer, "ArrowLeft")
    assert seen(lecturer) == ("3", [1], "", "1 of 3 left")
    press(lecturer, "2")
    merge(out, [save(lecturer)])
    assert gates(out) == ["7", "1", ""]


def test_a_mark_given_in_the_page_waits_if_the_work_then_changes(
    graded, grade_class, out, open_page, save
):
    page = open_page(graded)
    press(page, "1")
    grade_class({"exampleada_101_9999_hw.ipynb": ipynb(only_proofs("New."))})
    reload(page)
    assert seen(page) == ("3", [1], "", "3 of 3 left")
    merge(out, [save(page)])
    assert gates(out) == ["", "", ""]
    reload(page)
    page.get_by_role("button", name="The mark stands").click()
    merge(out, [save(page)])
    assert gates(out) == ["3", "", ""]


def test_a_browser_that_keeps_nothing_says_so_and_can_still_save(graded, out, open_page, save):
    page = open_page(graded)
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw Error() }})")
    reload(page)
    assert "will not keep your marks" in page.inner_text("header")
    press(page, "f")
    merge(out, [save(page)])
    assert gates(out) == ["10", "", ""]


def test_ticks_are_not_shown_beside_another_rubric_nor_merged_into_another_class(
    graded, grade_class, out, open_page, save, tmp_path
):
    page = open_page(graded)
    press(page, "1")
    merge(out, [returned := save(page)])
    rubrics = shutil.copytree(SOLUTIONS, tmp_path / "rubrics") / "multiplication.toml"
    rubrics.write_text(rubrics.read_text().replace("Shows that the gate", "Denies that the gate"))
    notices = grade_class(CLASS, solutions=rubrics.parent).notices
    assert gates(out)[0] == "3" and any("rubric of exact_gate has changed" in n for n in notices)
    assert "Denies" not in next(out.glob("feedback/exampleada*")).read_text()

    shutil.rmtree(rubrics.parent)  # As when the folder has moved to another computer.
    merge(out, [])
    assert "Denies" in graded.read_text()

    shutil.rmtree(out)
    grade_class({"exampleada_101_9999_hw.ipynb": ipynb(only_proofs("A resit."))})
    with pytest.raises(ValueError, match=r"row 2: it marks work that this folder does not hold"):
        merge(out, [returned])


def test_the_parts_of_a_class_cover_it_once(graded, out, tmp_path):
    pages = [unzipped(share(out, "--part", f"{k}/2"), tmp_path / str(k)) for k in (1, 2)]
    counts = [[page.read_text().count(f"{name} (") for page in pages] for name in NAMES.values()]
    assert sorted(counts) == [[0, 2], [0, 2], [2, 0]]


def test_unread_work_is_shared_only_if_it_is_named(graded, grade_class, out, tmp_path, capsys):
    grade_class({"mockeve_105_9105_hw.ipynb": b'{"cells": ['})
    archive = share(out)
    page, said = unzipped(archive, tmp_path / "all").read_text(), capsys.readouterr().out
    assert ("Answers in it: 6." in said, page.count("<article"), "mockeve" in page) == (
        True,
        6,
        False,
    )
    assert "Left for you, since their work could not be read: mockeve (105)." in said
    assert f"Send {archive} to ann" in said
    assert "mockeve" in unzipped(share(out, "--students", "105"), tmp_path / "one").read_text()
    assert "Answers in it: 2." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["../ann"], "Use one word"),
        (["ann", "--questions", "gate"], "'gate' is none of exact_gate, one_neuron"),
        (["ann", "--students", "7"], "has the id '7'"),
        (["ann", "--part", "1/9"], "no answers"),
    ],
)
def test_a_share_that_cannot_be_made_is_refused(words, message, graded, out, capsys):
    assert main(["share", str(out), *words]) == 1
    assert message in capsys.readouterr().err and not list(out.glob("*.zip"))


def test_every_reload_finds_the_marks_and_keeps_the_next(graded, open_page):
    """A store that was opened too early came up empty, on about one reload in ten under load."""
    page = open_page(graded)
    for turn in range(30):
        comment(page, "x")
        reload(page)
        assert seen(page)[2] == "x" * (turn + 1)
