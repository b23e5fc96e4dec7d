"""Copies of hand-marks.csv merge by what each one changed since it was written."""

import shutil

import pytest
from grading.handins import enter, ipynb, marks, only_proofs, read_rows, said, write_rows
from hypothesis import given, settings
from hypothesis import strategies as st

from course_tools.grading.commands import merge
from course_tools.grading.folder.revisions import Award, Entry, History, Source
from course_tools.grading.pages.rendering import Pages

CLASS = {f"{name}.ipynb": ipynb(only_proofs(f"By {name}'s law.")) for name in ("ada", "ben")}


@pytest.fixture
def sheet(grade_class, out):
    grade_class(CLASS)
    enter(out, "ada", exact_gate="7")
    enter(out, "ada", "comment", exact_gate="Why?")
    merge(out, [])
    return out / "hand-marks.csv"


@pytest.fixture
def older(sheet, tmp_path):
    """A folder with a second marker's copy of the sheet. The first marker then makes the 7 an 8."""
    (tmp_path / "b").mkdir()
    shutil.copy(sheet, tmp_path / "b")
    enter(sheet.parent, "ada", exact_gate="8")
    assert "Marks changed: exact_gate for ada (7 to 8)." in said(merge, sheet.parent, [])
    return tmp_path / "b"


def hand_in(folder, out, saved_over):
    if saved_over:
        shutil.copy(folder / "hand-marks.csv", out)
    return said(merge, out, [] if saved_over else [folder / "hand-marks.csv"])


def entries(out):
    rows = read_rows(out / "hand-marks.csv")
    found = {r["student"]: (r["mark"], r["comment"]) for r in rows if r["question"] == "exact_gate"}
    assert {name: row["exact_gate"] for name, row in marks(out).items()} == {
        name: mark for name, (mark, _) in found.items()
    }
    return found


@pytest.mark.parametrize("saved_over", [True, False])
def test_an_older_copy_brings_its_own_edits_and_undoes_none(saved_over, older, out):
    enter(older, "ben", exact_gate="3")
    enter(older, "ada", "comment", exact_gate="Why not?")
    notices = hand_in(older, out, saved_over)
    assert entries(out) == {"ada": ("8", "Why not?"), "ben": ("3", "")}
    assert any("These are kept: exact_gate for ada (8)" in notice for notice in notices)

    enter(out, "ben", exact_gate="4")
    merge(out, [])
    enter(older, "ben", "comment", exact_gate="Short.")
    hand_in(older, out, saved_over)  # Its 3 was merged before, so it is no news.
    assert entries(out) == {"ada": ("8", "Why not?"), "ben": ("4", "Short.")}


@pytest.mark.parametrize("saved_over", [True, False])
@pytest.mark.parametrize("theirs", ["6", ""])
def test_a_real_conflict_stops_until_it_is_settled(theirs, saved_over, older, sheet, out):
    enter(older, "ada", exact_gate=theirs)
    enter(older, "ben", exact_gate="3")
    with pytest.raises(ValueError, match=f"exact_gate for ada: 8, but {theirs or 'no mark'} in"):
        hand_in(older, out, saved_over)
    assert [marks(out)[name]["exact_gate"] for name in ("ada", "ben")] == ["8", ""]

    enter(out, "ada", exact_gate="7.5")
    enter(out, "ada", "recheck", exact_gate="Settled")
    settled = sheet.read_bytes()
    for _ in range(2):
        merge(out, [older / "hand-marks.csv"])
        assert entries(out) == {"ada": ("7.5", "Why?"), "ben": ("3", "")}

    enter(out, "ada", exact_gate="9")
    merge(out, [])
    sheet.write_bytes(settled)
    merge(out, [])
    assert entries(out)["ada"] == ("9", "Why?")


def test_a_copy_whose_titles_were_tidied_merges_the_same(older, out):
    enter(older, "ada", "comment", exact_gate="")
    rows = read_rows(copy := older / "hand-marks.csv")
    write_rows(copy, [{at.replace("_", " ").title(): row[at] for at in row} for row in rows])
    hand_in(older, out, saved_over=True)
    assert entries(out)["ada"] == ("8", "")


def test_two_markers_who_agree_are_no_conflict(older, out):
    enter(older, "ada", exact_gate="8,0")
    hand_in(older, out, saved_over=True)
    assert entries(out)["ada"] == ("8", "Why?")


def test_two_different_comments_are_a_conflict(older, out):
    enter(out, "ada", "comment", exact_gate="Mine.")
    enter(older, "ada", "comment", exact_gate="Theirs.")
    with pytest.raises(ValueError, match=r"'Mine.', but 'Theirs.' in .*, row 2"):
        hand_in(older, out, saved_over=False)


def test_sheets_pasted_one_under_another_merge_and_keep_their_own_columns(older, sheet, out):
    enter(older, "ben", exact_gate="3")
    ours = [row | {"by": "A" * bool(row["mark"])} for row in read_rows(sheet)]
    theirs = [row | {"by": "B" * bool(row["mark"])} for row in read_rows(older / sheet.name)]
    write_rows(sheet, [*ours, {title: title for title in ours[0]}, *theirs])
    merge(out, [])
    assert entries(out) == {"ada": ("8", "Why?"), "ben": ("3", "")}
    assert [row["by"] for row in read_rows(sheet)] == ["A; B", "B", *[""] * (len(ours) - 2)]


@pytest.mark.parametrize("lost", ["sheet", "rows", "comment", "recheck", "as_written", "work"])
def test_what_is_deleted_from_the_sheet_is_written_again(lost, sheet, out):
    before = read_rows(sheet)
    rows = [{title: row[title] for title in row if title != lost} for row in before]
    write_rows(sheet, rows[3:] if lost == "rows" else rows)
    if lost == "sheet":
        sheet.unlink()
    merge(out, [])
    unnamed = {"as_written": ""}
    assert [row | unnamed for row in read_rows(sheet)] == [row | unnamed for row in before]


def test_an_emptied_cell_takes_the_mark_away_and_it_can_be_given_again(sheet, out):
    enter(out, "ada", exact_gate="")
    assert "Marks changed: exact_gate for ada (7 to no mark)." in said(merge, out, [])
    assert entries(out)["ada"] == ("", "Why?")
    enter(out, "ada", exact_gate="7")
    merge(out, [])
    assert entries(out)["ada"] == ("7", "Why?")


def test_a_note_of_the_markers_own_keeps_the_mark_pending(sheet, out):
    enter(out, "ada", "recheck", exact_gate="Ask Ann")
    for _ in range(2):
        merge(out, [])
        assert (marks(out)["ada"]["exact_gate"], read_rows(sheet)[0]["recheck"]) == ("", "Ask Ann")
    enter(out, "ada", "recheck", exact_gate="")
    merge(out, [])
    assert entries(out)["ada"] == ("7", "Why?")


def test_drop_marks_takes_the_sheet_as_it_stands(older, sheet, grade_class, out):
    enter(out, "ben", exact_gate="3")
    merge(out, [])
    write_rows(sheet, read_rows(older / sheet.name)[:1])
    grade_class(CLASS, drop_marks=True)
    grade_class(CLASS)
    assert entries(out) == {"ada": ("7", "Why?"), "ben": ("", "")}


def test_a_sheet_that_a_spreadsheet_has_locked_changes_nothing(sheet, out, monkeypatch):
    def locked(path, mode="r", *rest, **options):
        if path == sheet and mode != "rb" and "r" not in mode:
            raise PermissionError
        return opened(path, mode, *rest, **options)

    enter(out, "ada", exact_gate="8")
    with monkeypatch.context() as patch, pytest.raises(ValueError, match=r"Close .*hand-marks"):
        opened = type(sheet).open
        patch.setattr(type(sheet), "open", locked)
        merge(out, [])
    enter(out, "ada", exact_gate="9")
    merge(out, [])
    assert entries(out)["ada"] == ("9", "Why?")


def test_a_merge_that_was_interrupted_can_be_run_again(older, out, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    enter(older, "ben", exact_gate="3")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Pages, "write", interrupt)
        hand_in(older, out, saved_over=False)
    hand_in(older, out, saved_over=False)
    assert entries(out) == {"ada": ("8", "Why?"), "ben": ("3", "")}
    assert "3 / 10" in next(out.glob("feedback/ben-*")).read_text()


EDITS = st.tuples(st.integers(0, 2), st.sampled_from(["mark", "comment", "copy", "hand in"]))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(EDITS, max_size=25))
def test_merging_agrees_with_a_log_of_who_wrote_what_after_seeing_what(steps):
    """Every edit is a new value. The oracle knows which cells were edited, and compares none."""
    history, counts = History(), {"award": Award(), "comment": ""}
    writes = dict.fromkeys(counts, 0)
    copies = [(Entry(), Source("v0"), dict(writes), set()) for _ in range(3)]
    for value, (who, step) in enumerate(steps):
        entry, source, seen, edited = copies[who]
        if step == "copy":
            copies[who] = history.latest.entry, Source(history.latest.name), dict(writes), set()
        elif step != "hand in":
            cell = {"award": Award(value)} if step == "mark" else {"comment": str(value)}
            copies[who] = entry._replace(**cell), source, seen, edited | set(cell)
        elif any(seen[part] != writes[part] for part in edited):
            with pytest.raises(ValueError, match=", but "):
                history.merge(entry, source)
        else:
            history.merge(entry, source)
            for part in edited:
                counts[part], writes[part] = getattr(entry, part), writes[part] + 1
            edited.clear()
        assert history.latest.entry == Entry(**counts)
