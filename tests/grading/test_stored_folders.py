"""Every later release must pass these tests with the stored folders as they are."""

import shutil
from pathlib import Path

import pytest
from grading.handins import enter, marks, read_rows, write_rows

from course_tools.grading.commands import merge
from course_tools.grading.export.upload import export
from course_tools.grading.folder.hand_marks import HandMarks
from course_tools.grading.folder.store import Folder

HERE = Path(__file__).parent


def opened(name):
    return HandMarks(Folder(HERE / name)).standings


def test_a_folder_in_format_1_opens():
    found = opened("format-1")
    assert [(one.student.name, one.status, one.total) for one in found] == [
        ("=Ben Sample", "pending", None),
        ("Eve Mock", "held", None),
        ("Zoë Specimen", "graded", 9.5),
    ]
    assert found[2].by_hand["exact_gate"].comment == "- Très bien, but why?"


def test_a_folder_in_format_2_opens():
    found = opened("format-2")
    assert [(str(one.student), one.status, one.total) for one in found] == [
        ("ben_2027_01_15", "graded", 8),
        ("exampleada (101)", "graded", 2),
        ("lab_2 (103)", "graded", 4),
        ("mockeve (105)", "held", None),
    ]
    assert found[2].receipt.aliases == (("lab", "2"),)
    assert [version.serial for version in found[3].receipt.rivals] == [9010]


@pytest.fixture
def uploaded(out, tmp_path):
    """The marks that go to each id, from a copy of the folder with late work and misread names."""
    shutil.copytree(HERE / "format-1-late", out)
    people = {"2": "Lee, Kim", "101": "Example, Ada", "103": "Sample, Ben", "105": "Mock, Eve"}
    rows = [{"Student": name, "ID": i} for i, name in (people | {"2027": "Ito, Ken"}).items()]
    write_rows(tmp_path / "book.csv", [row | {"Multiplication (5)": ""} for row in rows])

    def run():
        export(out, tmp_path / "book.csv", out / "upload.csv")
        given = {row["ID"]: row["Multiplication (5)"] for row in read_rows(out / "upload.csv")}
        return {identifier: mark for identifier, mark in given.items() if mark}

    return run


def test_names_that_format_1_misread_give_nobody_a_mark(uploaded):
    assert uploaded() == {"101": "2", "105": "6"}


def test_a_regrade_of_format_1_mends_names_and_keeps_marks_and_late_work(
    uploaded, grade_class, out
):
    kept = {
        "exampleada_101_9001_hw.ipynb": "*/we1b341e7df54/*",
        "lab_2_103_9003_hw.ipynb": "*/w1ebfbde5a8b1/*",
        "mockeve_105_9005_hw.ipynb": "*/w60f9ce3edeab/*",
        "ben_2027_01_15.ipynb": "*/wc0273fbe8da2/*",
    }
    grade_class({name: next(out.glob(f"students/{at}")).read_bytes() for name, at in kept.items()})
    totals = {identifier: row["total"] for identifier, row in marks(out).items()}
    assert totals == {"101": "2", "103": "4", "105": "6", "ben_2027_01_15": "8"}
    assert uploaded() == {"101": "2", "103": "4", "105": "6"}
    assert "Why is $t^3$ odd?" in {row["comment"] for row in read_rows(out / "hand-marks.csv")}


@pytest.fixture
def marked(out):
    """A folder in the middle of marking. Its sheet has one edit that no run has read."""
    shutil.copytree(HERE / "format-2-marked", out)
    return out


def stored(student_id, name):
    folder = Folder(HERE / "format-2-marked")
    (key,) = (one.student.key for one in folder.receipts.values() if one.student.id == student_id)
    return (folder.students / key / folder.receipts[key].digest / name).read_bytes()


def by_hand(out):
    return {
        i: (row["exact_gate"], row["one_neuron"], row["total"]) for i, row in marks(out).items()
    }


AS_MARKED = {"101": ("8", "1", "9"), "102": ("5", "2.5", "7.5"), "104": ("6", "0", "15")}
AS_MARKED |= {"103": ("", "", "")}
AGAIN = {"sampleben_102_9003_hw.ipynb": "hw.ipynb", "sampleben_102_9004_proof.pdf": "proof.pdf"}
AGAIN = {name: stored("102", file) for name, file in AGAIN.items()}


@pytest.mark.parametrize("merged_first", [False, True])
def test_upgrading_format_2_sends_no_mark_back_though_proofs_now_show_their_code(
    merged_first, marked, grade_class
):
    if merged_first:
        merge(marked, [])
        assert by_hand(marked) == AS_MARKED
    for _ in range(2):
        grade_class(AGAIN)
        assert by_hand(marked) == AS_MARKED
    assert "print(1 / 4)" in (marked / "proofs/exact_gate.html").read_text()
    assert (marked / "report.html").read_text().count(">late<") == 1
    noted = [row["mark"] for row in read_rows(marked / "hand-marks.csv") if row["recheck"]]
    assert noted == ["4", "3"]
    enter(marked, "103", "recheck", exact_gate="", one_neuron="")
    merge(marked, [])
    assert by_hand(marked)["103"] == ("4", "3", "7")


def test_a_new_attachment_is_noticed_in_the_run_that_upgrades(marked, grade_class):
    notebook = stored("102", "hw.ipynb")
    grade_class({"sampleben_102_9020_hw.ipynb": notebook, "sampleben_102_9021_proof.pdf": b"new"})
    assert by_hand(marked) == AS_MARKED | {"102": ("", "", "")}


@pytest.mark.parametrize("upgraded_first", [False, True])
def test_an_older_sheet_of_format_1_undoes_nothing(upgraded_first, marked, grade_class):
    if upgraded_first:
        grade_class(AGAIN)
    shutil.copy(marked / "history/hand-marks-1.csv", marked / "hand-marks.csv")
    enter(marked, "102", exact_gate="6")
    enter(marked, "101", one_neuron="")
    grade_class(AGAIN)
    expected = ("6", "2.5", "8.5") if upgraded_first else ("6", "2", "8")
    assert by_hand(marked) == AS_MARKED | {"102": expected}


def test_a_folder_in_format_3_opens_and_knows_the_file_that_it_has_merged(out):
    ada, ben = opened("format-3")
    hers, his = ada.by_hand, ben.by_hand["exact_gate"]
    assert (ada.total, hers["one_neuron"].comment) == (10, "Why?")
    assert hers["exact_gate"].award.criteria.split()[1:] == ["1", "2"]
    assert (ben.receipt.is_late, his.award.mark, his.is_stale) == (True, 1, True)
    shutil.copytree(HERE / "format-3", out)
    enter(out, "101", exact_gate="6")
    merge(out, [out / "history/merged-1.csv"])
    assert by_hand(out)["101"] == ("6", "3", "9")
