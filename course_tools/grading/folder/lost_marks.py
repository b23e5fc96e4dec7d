"""Noticing that hand-marks.csv has lost marks or comments. history/ has what was last read."""

import filecmp
from collections.abc import Iterator
from pathlib import Path

from course_tools.grading.folder.store import Folder
from course_tools.grading.spreadsheets import Sheet, from_text, number, open_sheet, plain

_ESSENTIAL = ("key", "question", "mark")
_MOST_LISTED = 5
_NONE = None, ""

Entry = tuple[float | None, str]


def open_hand_marks(path: Path) -> tuple[Sheet, Iterator[tuple[int, list[str]]]]:
    """The sheet's header and its numbered rows. A missing sheet has neither."""
    if not path.exists():
        return Sheet([], []), iter(())
    return open_sheet(path, set(_ESSENTIAL).issubset, f"the columns {', '.join(_ESSENTIAL)}")


def _entries(path: Path) -> dict[tuple[str, str], Entry]:
    """The mark and the comment on each row that has either, by key and question."""
    found: dict[tuple[str, str], Entry] = {}
    sheet, rows = open_hand_marks(path)
    columns = [sheet.column(title) for title in (*_ESSENTIAL, "comment")]
    for _, row in rows:
        key, question, mark, comment = (
            row[i].strip() if i is not None and i < len(row) else "" for i in columns
        )
        place, value = (plain(key), plain(question)), number(mark)
        if key and (value is not None or comment):  # Pasted sheets give a place two rows.
            earlier, remark = found.get(place, _NONE)
            found[place] = earlier if value is None else value, remark or from_text(comment)
    return found


def _is_lost(before: Entry, now: Entry) -> bool:
    """A comment that goes as its mark is changed was about the old mark."""
    if before[0] is not None and before[0] != now[0]:
        return now[0] is None
    return bool(before[1]) and not now[1]


def check_nothing_is_lost(folder: Folder, path: Path, names: dict[str, str]) -> bool:
    """Raise if the sheet is gone, has lost an entry, or is an older copy. Else: is it edited?"""
    copies = folder.copies(path)
    now, before = _entries(path), _entries(copies[-1]) if copies else {}
    changed = [place for place in before if now.get(place) != before[place]]
    if not path.exists():
        lost, what = list(before), "is missing. The last run read"
    elif changed and any(filecmp.cmp(path, copy, shallow=False) for copy in copies):
        lost, what = changed, "is an older copy of itself. Since then you had changed"
    else:
        lost = [at for at in changed if _is_lost(before[at], now.get(at, _NONE))]
        what = "may have been saved over by an older sheet. It no longer has"
    if not lost:
        return now != before
    listed = [f"{question} for {names.get(key, key)}" for key, question in lost[:_MOST_LISTED]]
    more = f", and {len(lost) - _MOST_LISTED} more" if len(lost) > _MOST_LISTED else ""
    raise ValueError(
        f"{path} {what} these marks or comments: {', '.join(listed)}{more}. "
        f"They are in {copies[-1]}.\n"
        f"  To keep them, copy that file to {path}, or paste its rows under those that are there.\n"
        "  To go on without them, run `course grade` with --drop-marks."
    )
