"""Filling in Canvas's gradebook and Moodle's worksheet."""

import re

import pytest
from grading.handins import enter, ipynb, marks, only_proofs

from course_tools.grading.export.upload import export

QUICK = ipynb(only_proofs())
CANVAS = [
    ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (4)", "Multiplication (5)"],
    ["", "", "", "", "", "", "Manual Posting"],
    ["    Points Possible", "", "", "", "", "5.00", "100.00"],
    ["Example, Zoë", "2", "0012", "zoe2", "A", "4.50", "55"],
    ["Example, Zoë", "1", "0011", "zoe1", "A", "EX", ""],
    ["Mock, Eve", "3", "0013", "eve", "A", "", ""],
    ["Fiction, Finn", "6", "0016", "finn", "A", "", ""],
]
MOODLE = [
    [
        "Identifier",
        "Full name",
        "Status",
        "Grade",
        "Maximum Grade",
        "Last modified (grade)",
        "Notes",
    ],
    ["Participant 2", "Zoë Example", "Submitted", "55.00", "100.00", "Friday, 1 May, 9:00", "- ok"],
    ["Participant 1", "Zoë Example", "Submitted", "", "100.00", "-", ""],
    ["Participant 3", "Eve Mock", "Submitted", "", "100.00", "-", ""],
    ["Participant 6", "Finn Fiction", "No submission", "", "100.00", "-", ""],
]
NAMING = {
    "canvas": "examplezoë_{}_90_hw.ipynb",
    "moodle": "Zoë Mock_{}_assignsubmission_file/hw.ipynb",
}
UPLOAD = [[*row[:5], row[6]] for row in CANVAS]
BOOKS = {"canvas": (CANVAS, UPLOAD, 4, 5), "moodle": (MOODLE, MOODLE, 2, 3)}


@pytest.fixture
def marked(grade_class, out):
    """Student 1 has 9.5, 2 is pending, 3 is held, and 4 has a total but is not in the sheets."""

    def prepare(naming):
        grade_class({naming.format(i): b"" if i == 3 else QUICK for i in (1, 2, 3, 4)})
        for student in ("1", "4"):
            enter(out, student, exact_gate="7.5", one_neuron="2")

    return prepare


def with_cell(rows, row, column, cell):
    return [
        [cell if (i, j) == (row, column) else c for j, c in enumerate(r)]
        for i, r in enumerate(rows)
    ]


def stripped(rows):
    return [[cell.strip() for cell in row] for row in rows]


@pytest.mark.parametrize("kind", BOOKS)
def test_only_graded_students_are_filled_in_and_the_rest_are_listed(kind, marked, fill):
    marked(NAMING[kind])
    book, upload, row, column = BOOKS[kind]
    rows, done = fill(book)
    assert stripped(rows) == stripped(with_cell(upload, row, column, "9.5"))
    listed = [(why, who.partition("(")[2][0]) for why, who in sorted(done.left_out)]
    assert listed == [("held", "3"), ("no submission", "6"), ("pending", "2"), ("unmatched", "4")]

    assert fill([row[::-1] for row in book])[1].left_out == done.left_out

    european = [[cell.replace(".", ",") for cell in row] for row in book]
    resaved = [["My class"], [], european[0], [""] * 7, *european[1:], [""] * 7]
    rows, again = fill(resaved, ";", "utf-8-sig")
    expected = [[cell.replace(".", ",") for cell in cells] for cells in upload]
    assert stripped(rows) == stripped(with_cell(expected, row, column, "9,5"))
    assert again.left_out == done.left_out


def test_moodle_in_another_language_needs_the_column_named(marked, fill):
    marked(NAMING["moodle"])
    header = ["ID", "Vollständiger Name", "Status", "Bewertung", "Bestwertung", "Geändert", "Text"]
    book = [
        header,
        *([row[0].replace("Participant ", "Teilnehmer/in"), *row[1:]] for row in MOODLE[1:]),
    ]
    with pytest.raises(ValueError, match="--column"):
        fill(book)
    assert fill(book, column="Bewertung")[0] == with_cell(book, 2, 3, "9.5")


def test_another_maximum_needs_a_decision(marked, fill):
    marked(NAMING["canvas"])
    with pytest.raises(ValueError, match="out of 100, and the sheet's column is out of 5"):
        fill(CANVAS, column="quiz")
    with pytest.raises(ValueError, match="maximum as '#REF!'"):
        fill(with_cell(CANVAS, 2, 6, "#REF!"))
    assert fill(with_cell(CANVAS, 2, 6, "2.00E+01"), scale=True)[0][4][5] == "1.9"
    assert fill(CANVAS, column="Quiz", scale=False, overwrite=True)[0][3][5] == "4.50"
    assert fill(with_cell(CANVAS, 4, 5, ""), column="Quiz", scale=False)[0][4][5] == "9.5"


@pytest.mark.parametrize("name", ["11", "0011", "Zoe1"])
def test_a_folders_names_match_any_kind_of_id(name, grade_class, out, fill):
    grade_class({f"{name}.ipynb": QUICK, "Example, Zoë.ipynb": QUICK})
    for student in (name, "Example, Zoë"):
        enter(out, student, exact_gate="1", one_neuron="2")
    assert [row[5] for row in fill(CANVAS)[0][3:]] == ["55", "3", "", ""]


def test_an_id_that_fits_twice_is_left_out(marked, fill):
    marked(NAMING["canvas"])
    assert fill(with_cell(CANVAS, 6, 1, "1"))[1].filled == 0


def test_names_stay_text(marked, fill):
    marked(NAMING["canvas"])
    assert fill(with_cell(CANVAS, 4, 0, "=1+1"))[0][4][0] == "'=1+1"


def test_the_wrong_sheet_is_refused(marked, fill, tmp_path, out):
    marked(NAMING["moodle"])
    with pytest.raises(ValueError, match="came from Moodle, and the sheet is from Canvas"):
        fill(CANVAS)
    with pytest.raises(ValueError, match=r"0 assignments.*'Quiz \(4\)'"):
        fill(CANVAS, column="Homework")
    with pytest.raises(ValueError, match="not in UTF-8"):
        fill(MOODLE, encoding="cp1252")
    with pytest.raises(ValueError, match="no header row"):
        fill([["Name", "Mark"]])
    for path in (tmp_path / "book.csv", out / "hand-marks.csv"):
        with pytest.raises(ValueError, match="must name a new"):
            export(out, tmp_path / "book.csv", path)
    assert not (tmp_path / "upload.csv").exists()


def reasons(done):
    return dict(done.left_out)


@pytest.mark.parametrize("overwrite", [False, True])
def test_what_the_gradebook_holds_is_kept_unless_asked(overwrite, marked, fill):
    marked(NAMING["canvas"])
    rows, done = fill(with_cell(CANVAS, 4, 6, "EX"), overwrite=overwrite)
    assert (rows[4][5], done.filled) == ("EX", 0)
    assert "The total is 9.5" in reasons(done)["excused"]
    rows, done = fill(with_cell(CANVAS, 4, 6, "0.00"), overwrite=overwrite)
    assert rows[4][5] == ("9.5" if overwrite else "0.00")
    assert ("already marked" in reasons(done)) is not overwrite
    rows, done = fill(with_cell(CANVAS, 4, 6, "9.50"), overwrite=overwrite)
    assert (rows[4][5], done.filled) == ("9.50", 1)


def test_the_feedback_shows_every_total_that_is_exported(marked, fill, out):
    marked(NAMING["canvas"])
    for mark, total in [("7.5", "9.5"), ("8", "10")]:
        enter(out, "1", exact_gate=mark)
        assert fill(CANVAS)[0][4][5] == marks(out)["1"]["total"] == total
        pages = [page.read_text() for page in out.glob("feedback/*")]
        assert any(f"<strong>{total}</strong> out of 100" in page for page in pages)
    assert not any("new hand marks" in notice for notice in fill(CANVAS)[1].notices)


def test_a_comment_does_not_choose_the_decimal_separator(marked, fill):
    marked(NAMING["moodle"])
    book = with_cell(MOODLE, 1, 6, "1,2")
    assert fill(book)[0] == with_cell(book, 2, 3, "9.5")


@pytest.mark.parametrize(("title", "no"), [("Grade can be changed", "No"), ("Änderbar", "Nein")])
def test_locked_rows_and_scales_are_reported(title, no, marked, fill):
    marked(NAMING["moodle"])
    book = [[*row[:5], no if i else title, *row[5:]] for i, row in enumerate(MOODLE)]
    rows, done = fill(book)
    assert (rows, done.filled) == (book, 0)
    assert reasons(done)["locked"].startswith("Zoë Example (1)")
    on_a_scale = [
        [*row[:4], "Fail\nPass" if i else "Scale", *row[5:]] for i, row in enumerate(book)
    ]
    with pytest.raises(ValueError, match=r"on a scale \(Fail, Pass\)"):
        fill(on_a_scale, scale=False)
    assert "too high" in reasons(fill(with_cell(MOODLE, 1, 4, "5.00"), scale=False)[1])


@pytest.mark.parametrize(
    ("kind", "start"), [("canvas", b"LastName,"), ("moodle", b"\xef\xbb\xbfId")]
)
def test_only_moodle_gets_a_byte_order_mark(kind, start, marked, fill, tmp_path):
    marked(NAMING[kind])
    split = [[*[*row[0].split(", "), ""][:2], *row[1:]] for row in CANVAS]
    split[0][:2] = "LastName", "FirstName"
    assert fill(split if kind == "canvas" else MOODLE, encoding="utf-8-sig")[1].filled == 1
    assert (tmp_path / "upload.csv").read_bytes().startswith(start)


TEAMS = [
    ["Identifier", "Full name", "Status", "Group", "Grade", "Maximum Grade", "Last modified"],
    ["Participant 1", "Ada Example", "", "R&D: b_team", "", "100.00", "-"],
    ["Participant 2", "Ben Sample", "", "Team A", "", "100.00", "-"],
    ["Participant 3", "Eve Mock", "", "Team A", "", "100.00", "-"],
    ["Participant 4", "Dev Placeholder", "", "R&D: b_team", "", "100.00", "-"],
    ["Participant 5", "Finn Fiction", "", "Default group", "", "100.00", "-"],
    ["Participant 6", "Zoë Specimen", "", "Team C", "", "100.00", "-"],
]


def test_every_member_of_a_moodle_group_gets_its_mark_and_nobody_else(totals, fill):
    folders = {"Team A_1": 7, "Ramp;D b team_2": 3, "Default group": 1, "Team Gone_6": 9}
    totals({f"{name}_assignsubmission_file/hw.ipynb": total for name, total in folders.items()})
    expected = ["3", "7", "7", "3", "1", ""]
    rows, done = fill(TEAMS)
    assert [row[4] for row in rows[1:]] == expected
    assert reasons(done)["unmatched"] == "Team Gone (6). No row has this group."
    german = [
        ["ID", "Name", "Status", "Gruppe", "Bewertung", "Bestwertung", "Geändert"],
        *TEAMS[1:],
    ]
    assert [row[4] for row in fill(german, column="Bewertung")[0][1:]] == expected
    for cell in ([], [""]):  # The column was deleted, or was hidden for the download.
        without = [[*row[:3], *cell, *row[4:]] for row in TEAMS]
        assert fill(without)[1].filled == 0


def test_late_work_for_a_moodle_group_is_not_known_by_a_number(totals, grade_class, fill, out):
    totals({"Team A_1_assignsubmission_file/hw.ipynb": 7})
    totals({"1.ipynb": 8, "4.ipynb": 2, "Team C.ipynb": 5}, new=["Team C"])
    rows, done = fill(TEAMS)
    assert [row[4] for row in rows[1:]] == ["", "", "", "", "", "5"]
    assert "or that of Ada Example (1)" in reasons(done)["unmatched"]
    enter(out, "1", "recheck", exact_gate="", one_neuron="")
    grade_class({"Team A.ipynb": ipynb(only_proofs("1.ipynb"))})
    assert [row[4] for row in fill(TEAMS)[0][1:]] == ["", "8", "8", "", "", "5"]


def test_an_older_moodle_gives_each_member_a_folder(totals, fill):
    totals({"Team A-Ben Sample_2_assignsubmission_file_/hw.ipynb": 7})
    assert [row[4] for row in fill(TEAMS)[0][1:]] == ["", "7", "", "", "", ""]


def test_hidden_identities_in_moodle_are_matched_by_number(totals, fill):
    totals({"Participant_1_assignsubmission_file/hw.ipynb": 7})
    assert [row[2] for row in fill([[row[0], *row[2:]] for row in MOODLE])[0][1:3]] == [
        "55.00",
        "7",
    ]


CLASS = [
    ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Multiplication (5)"],
    *([name, i, "", "", "A", ""] for name, i in [("Lee, Kim", "2"), ("Example, Ada", "101")]),
    *([name, i, "", "", "A", ""] for name, i in [("Sample, Ben", "102"), ("Mock, Eve", "205")]),
]


def test_a_canvas_groups_other_members_are_named_and_can_be_given_the_mark(
    totals, grade_class, fill, tmp_path
):
    totals({"lab_2_101_9001_hw.ipynb": 7})
    grade_class({"101.ipynb": ipynb(only_proofs("lab_2_101_9001_hw.ipynb"))})
    rows, done = fill(CLASS)
    assert [row[5] for row in rows[1:]] == ["", "7", "", ""]
    assert re.search(r"lab_2 \(handed in by Example, Ada.*--groups", " ".join(done.notices))
    roster = tmp_path / "roster.csv"
    members = "K,2,Lab 3\nA,101,Caf\xe9\nB,102,cafe\u0301\nE,205,"
    roster.write_text(f"name,canvas_user_id,group_name\n{members}", encoding="utf-8")
    rows, done = fill(CLASS, groups=roster)
    assert [row[5] for row in rows[1:]] == ["", "7", "7", ""]
    assert "--groups" not in " ".join(done.notices)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("room_205_101_9001_hw.ipynb", ["", "7", "", ""]),
        ("mockeve_205_101_9001_hw.ipynb", ["", "", "", "7"]),
        ("leekim_2_101_9001_hw.ipynb", ["7", "", "", ""]),
        ("room_101_9001_2027_hw.ipynb", ["", "7", "", ""]),
        ("lab_2_101_9001_99999_hw.ipynb", ["", "7", "", ""]),
        ("room_205_999_9001_hw.ipynb", ["", "", "", ""]),
    ],
)
def test_the_gradebook_settles_a_name_that_reads_two_ways(name, expected, totals, fill):
    totals({name: 7})
    assert [row[5] for row in fill(CLASS)[0][1:]] == expected


def test_anonymous_work_is_matched_once_it_is_downloaded_with_names(grade_class, out, fill):
    grade_class({"anon_Ab3xY_9001_hw.ipynb": QUICK, "anon_205_9002_hw.ipynb": QUICK})
    for student in ("Ab3xY", "205"):
        enter(out, student, exact_gate="7", one_neuron="0")
    done = fill(CLASS)[1]
    assert done.filled == 0
    assert "anonymous" in reasons(done)["unmatched"]
    grade_class({"exampleada_101_9001_hw.ipynb": QUICK, "sampleben_102_9002_hw.ipynb": QUICK})
    assert [row[5] for row in fill(CLASS)[0][1:]] == ["", "7", "7", ""]


@pytest.mark.parametrize("nothing", ["-", " – ", "'-", "N/A", "none"])
def test_a_sign_for_no_group_is_not_a_group(nothing, totals, fill, tmp_path):
    totals({"exampleada_101_9001_hw.ipynb": 7})
    roster = tmp_path / "roster.csv"
    roster.write_text(f"ID,Group\n2,{nothing}\n101,{nothing}\n102,{nothing}\n", encoding="utf-8")
    assert [row[5] for row in fill(CLASS, groups=roster)[0][1:]] == ["", "7", "", ""]


def test_a_dash_in_moodles_worksheet_is_not_a_group(totals, fill):
    totals({"Ben Sample.ipynb": 7})
    book = with_cell(with_cell(TEAMS, 2, 3, "-"), 3, 3, "-")
    assert [row[4] for row in fill(book)[0][1:]] == ["", "7", "", "", "", ""]


def test_a_number_with_leading_zeros_is_not_the_services_own_id(totals, fill):
    totals({"00101.ipynb": 7})
    for registry, expected in [("", ""), ("00101", "7"), ("101", "7")]:
        rows = fill(with_cell(CLASS, 3, 2, registry))[0]
        assert [row[5] for row in rows[1:]] == ["", "", expected, ""]
    assert fill(with_cell(MOODLE, 2, 0, "Participant 101"))[1].filled == 0


def test_work_named_by_a_login_goes_to_one_group_though_anothers_name_is_like_it(totals, fill):
    totals({"ben.ipynb": 7})
    logins = ["Username", "ada", "ben", "eve", "dev", "finn", "zoe"]
    book = [[*row[:2], login, *row[3:]] for row, login in zip(TEAMS, logins, strict=True)]
    rows = fill(with_cell(book, 6, 3, "TeamA"))[0]
    assert [row[4] for row in rows[1:]] == ["", "7", "7", "", "", ""]
