"""A mark belongs to all that its marker could see, and to nothing else."""

import shutil

import pytest
from grading.handins import code, enter, ipynb, marks, only_proofs, printed, read_rows

from course_tools.grading.commands import choose, merge

GATE, NEURON = only_proofs(r"On $\R$, see the attached.")
MACRO = "markdown", NEURON[1] + r" $\def\R{Q}$"
STUB = code("def multiplier(eps, R): ...")
FIRST = {"hw.ipynb": ipynb([STUB, GATE, code("# plot"), NEURON]), "a.pdf": b"1", "a.png": b"2"}


def upload(files, number, late=""):
    return {f"ada_{late}101_{number}{i}_{name}": files[name] for i, name in enumerate(files)}


def gate(out):
    row = next(one for one in read_rows(out / "hand-marks.csv") if one["question"] == "exact_gate")
    return marks(out)["101"]["exact_gate"], row["mark"], row["recheck"][:16]


STANDS, WAITS = ("7", "7", ""), ("", "7", "The work changed")


@pytest.fixture
def first(grade_class, out):
    grade_class(upload(FIRST, 1))
    enter(out, "101", exact_gate="7")
    merge(out, [])
    (version,) = out.glob("students/*/w*")
    return version


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"a.pdf": b"new"}, WAITS),
        ({"a.png": b"new"}, WAITS),
        ({"b.heic": b"more"}, WAITS),
        ({"hw.ipynb": ipynb([STUB, GATE, code("# plot it"), NEURON])}, WAITS),
        ({"hw.ipynb": ipynb([STUB, GATE, code("# plot"), NEURON], outputs=printed("1"))}, WAITS),
        ({"hw.ipynb": ipynb([("markdown", "Lemma."), GATE, code("# plot"), NEURON])}, WAITS),
        ({"hw.ipynb": ipynb([STUB, GATE, code("# plot"), MACRO])}, WAITS),
        ({"hw.ipynb": ipynb([GATE, code("# plot"), ("markdown", NEURON[1] + "!")])}, STANDS),
    ],
)
def test_a_resubmission_keeps_a_mark_only_if_it_looks_the_same(
    change, expected, first, grade_class, out
):
    grade_class(upload(FIRST | change, 2))
    assert gate(out) == expected


def test_the_same_files_under_other_names_keep_their_marks(first, grade_class, out):
    enter(out, "101", multiplier="3")
    grade_class(upload({name.replace(".", "-1."): FIRST[name] for name in FIRST}, 2, "LATE_"))
    assert (gate(out), marks(out)["101"]["multiplier"]) == (STANDS, "3")
    assert ">late<" not in (out / "report.html").read_text()


@pytest.mark.parametrize("is_confirmed", [False, True])
def test_going_back_clears_the_note_and_the_word_late(is_confirmed, first, grade_class, out):
    late = upload(FIRST | {"a.pdf": b"new"}, 2, "LATE_")
    grade_class(late)
    assert gate(out) == WAITS and ">late<" in (out / "report.html").read_text()
    if is_confirmed:
        enter(out, "101", "recheck", exact_gate="")
        merge(out, [])
        assert gate(out) == STANDS
    choose(first)
    grade_class(late)
    assert gate(out) == STANDS and ">late<" not in (out / "report.html").read_text()
    choose(next(one for one in first.parent.glob("w*") if one != first))
    grade_class(late)
    assert ">late<" in (out / "report.html").read_text()
    assert gate(out) == (STANDS if is_confirmed else WAITS)


def test_a_mark_for_the_new_work_does_not_count_for_the_old(first, grade_class, out):
    new = upload(FIRST | {"a.pdf": b"new"}, 2)
    grade_class(new)
    enter(out, "101", exact_gate="9")
    enter(out, "101", "recheck", exact_gate="")
    merge(out, [])
    choose(first)
    grade_class(new)
    assert gate(out) == ("", "9", "The work changed")


def test_a_mark_typed_in_a_copy_from_before_the_new_work_waits(first, grade_class, out, tmp_path):
    shutil.copy(out / "hand-marks.csv", tmp_path)
    grade_class(upload(FIRST | {"a.pdf": b"new"}, 2))
    enter(tmp_path, "101", one_neuron="5")
    merge(out, [tmp_path / "hand-marks.csv"])
    assert (gate(out), marks(out)["101"]["one_neuron"]) == (WAITS, "")
    assert [row["mark"] for row in read_rows(out / "hand-marks.csv") if row["recheck"]] == [
        "7",
        "5",
    ]
