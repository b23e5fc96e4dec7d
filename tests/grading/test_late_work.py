"""The work that counts is the last to be handed in, whatever the order of grading."""

import itertools
import os
import re
import shlex
import time
import zipfile

import pytest
from grading.handins import SET, enter, ipynb, marks, only_proofs, write_folder
from hypothesis import given, settings
from hypothesis import strategies as st

from course_tools.grading.batch import grade
from course_tools.grading.commands import choose
from course_tools.grading.downloads.file_names import Student
from course_tools.grading.folder.store import Folder
from course_tools.grading.folder.versions import Receipt, Version

QUICK = ipynb(only_proofs())


@pytest.fixture
def arrive(warm, pool, tmp_path, out):
    """`arrive("canvas A 3")` grades Eve's proof "A", as it came by that route on that day."""
    count = itertools.count()

    def run(event):
        route, proof, day = event.split()
        work, date = ipynb(only_proofs(proof)), (2020, 1, int(day), 12, 0, 0)
        name = {"canvas": f"mockeve_105_{day}_hw.ipynb", "mail": "105.ipynb"}.get(
            route, "Eve Mock_105_assignsubmission_file/hw.ipynb"
        )
        source = tmp_path / str(next(count))
        if route in ("canvas", "moodle"):
            with zipfile.ZipFile(source, "w") as archive:
                archive.writestr(zipfile.ZipInfo(name, date), work)
        else:
            os.utime(
                write_folder(source, {name: work}) / name, (time.mktime((*date, 0, 0, -1)),) * 2
            )
        return grade(SET.name, source, out, sandbox=warm, jobs=1).notices

    return run


def counted(out):
    (key,) = Folder(out).receipts
    return (
        "held"
        if marks(out)["105"]["status"] == "held"
        else Folder(out).record(key).proofs["exact_gate"]
    )


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ("canvas A 1, canvas B 2, canvas A 3", "A"),
        ("moodle A 1, moodle B 2, moodle A 3", "A"),
        ("canvas B 2, canvas A 1", "B"),
        ("moodle A 1, moodle A 3, moodle B 2", "A"),
        ("canvas A 1, mail C 3, canvas A 1", "C"),
        ("moodle A 1, mail C 3, moodle A 4", "C"),
        ("canvas A 1, mail C 3, canvas B 4", "held"),
        ("moodle A 1, mail C 3, moodle B 4", "held"),
        ("canvas B 4, mail A 2", "held"),
        ("mail A 1, mail B 2, mail A 1", "B"),
        ("mail A 1, mail B 2, mail A 3", "held"),
        ("unzipped A 1, unzipped B 2, unzipped A 3", "held"),
        ("canvas A 1, mail C 3, canvas B 4, canvas C 5", "C"),
    ],
)
def test_the_evidence_decides_or_the_student_is_held(events, expected, arrive, out):
    for event in events.split(", "):
        arrive(event)
    assert counted(out) == expected


@pytest.mark.parametrize(("option", "expected"), [(0, "C"), (1, "B")])
def test_a_printed_command_settles_it_for_good(option, expected, arrive, course, out):
    arrive("moodle A 1")
    assert re.fullmatch(r"Earlier work was replaced .*: Eve Mock \(105\)\.", arrive("mail C 3")[0])
    commands = [shlex.split(line, comments=True) for line in arrive("moodle B 4")[1:3]]
    assert " ".join(commands[option]) in (out / "report.html").read_text()
    assert course(*commands[option][1:]).returncode == 0
    for event in ("moodle B 4", "moodle B 5", "mail C 3", "moodle A 1"):
        arrive(event)
        assert counted(out) == expected
    with pytest.raises(ValueError, match="not a version"):
        choose(out / "students")


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.data(), st.sampled_from(["canvas", "moodle"]), st.text("ABC", min_size=1, max_size=6))
def test_downloads_in_any_order_leave_the_last_one_handed_in(data, origin, history):
    versions = [Version(work, origin, day, day, work) for day, work in enumerate(history, 1)]
    first, *rest = graded = data.draw(st.lists(st.sampled_from(versions), min_size=1))
    receipt = Receipt(Student("eve", "105", origin), first, (first,))
    for version in rest:
        receipt = receipt.adding(version)
    assert (receipt.digest, receipt.rivals) == (max(graded, key=lambda v: v.time).digest, ())


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("fictionfinn_106_9_hw.ipynb", "finn.ipynb"),
        ("fictionfinn_106_9_hw.ipynb", "106_late.ipynb"),
        ("Fínn Fiction_106_assignsubmission_file/hw.ipynb", "hw1 Finn.ipynb"),
        ("finn_fiction.ipynb", "finn.ipynb"),
        ("finn.ipynb", "fictionfinn_106_9_hw.ipynb"),
        ("lab_2_106_9_hw.ipynb", "lab_2_107_10_hw.ipynb"),
    ],
)
@pytest.mark.parametrize("is_same", [True, False])
def test_nobody_quietly_gets_a_double(first, second, is_same, grade_class, out):
    grade_class({first: QUICK, "exampleada.ipynb": QUICK})
    (known,) = set(marks(out)) - {"exampleada"}
    enter(out, known, exact_gate="4")
    late = {second: ipynb([*only_proofs(), ("markdown", "More.")])}
    with pytest.raises(ValueError, match=f"--same .*={known}.*--new") as refusal:
        grade_class(late)
    new = shlex.split(str(refusal.value).partition("--new")[2])[0]
    grade_class(late, **{"same": [(new, known)]} if is_same else {"new": [new]})
    grade_class(late)
    given = sorted(row["exact_gate"] for row in marks(out).values())
    assert given == (["", "4"] if is_same else ["", "", "4"])


def test_a_late_file_dropped_into_the_download_is_no_double_either(grade_class, out):
    files = {"fictionfinn_106_9_hw.ipynb": QUICK, "finn.ipynb": QUICK}
    with pytest.raises(ValueError, match="--same finn=106"):
        grade_class(files)
    with pytest.raises(ValueError, match="has the id '160'"):
        grade_class(files, same=[("finn", "160")])
    grade_class(files, same=[("finn", "106")])
    assert list(marks(out)) == ["106"]


def test_namesakes_who_hand_in_the_same_file_are_not_merged(grade_class):
    grade_class({"leekim_7_90_hw.ipynb": QUICK})
    with pytest.raises(ValueError, match="--new 8"):
        grade_class({"leekim_8_91_hw.ipynb": QUICK})


def test_the_older_of_two_notebooks_can_be_picked(grade_class, warm, tmp_path, out):
    grade_class({"ada/a.ipynb": QUICK, "ada/b.ipynb": ipynb(only_proofs("Another."))})
    os.utime(write_folder(tmp_path / "pick", {"ada.ipynb": QUICK}) / "ada.ipynb", (1e9, 1e9))
    grade(SET.name, tmp_path / "pick", out, sandbox=warm)
    assert marks(out)["ada"]["status"] == "pending"


def test_newcomers_who_are_like_nobody_are_only_listed(grade_class):
    grade_class({f"hw_{name}.ipynb": QUICK for name in ("ada_smith", "joanna", "student1")})
    notices = grade_class({"hw_ben_smith.ipynb": QUICK, "hw_ann.ipynb": QUICK}).notices
    assert notices[0] == "New to this folder: hw_ann, hw_ben_smith."
