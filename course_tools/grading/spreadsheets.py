"""CSV files as spreadsheets save them, and as spreadsheets can safely open them."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from itertools import islice
from pathlib import Path

SAVE_AS = 'Save it as "CSV UTF-8".'
UNDECODED = "\N{REPLACEMENT CHARACTER}"

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d\d?)?")
_FORMULA = re.compile(r"'*\s*[=+@-]")
_MOST_TITLE_ROWS = 20


@dataclass
class Sheet:
    """Every row is as wide as the header. `lines` are the rows' numbers in a spreadsheet."""

    header: list[str]
    rows: list[list[str]]
    delimiter: str = ","
    lines: Sequence[int] = ()

    @property
    def titles(self) -> list[str]:
        return [plain(cell) for cell in self.header]

    def columns(self, *titles: str) -> list[int]:
        return [index for index, title in enumerate(self.titles) if title in titles]

    def column(self, title: str) -> int | None:
        return min(self.columns(plain(title)), default=None)


def plain(cell: str) -> str:
    """A title or a name, without the differences of case and spacing that nobody means."""
    return " ".join(cell.split()).casefold()


def canonical(identifier: str) -> str:
    """An id, without the leading zeros that a spreadsheet drops or the decimals that it adds."""
    text = unicodedata.normalize("NFC", plain(from_text(identifier)))
    return re.sub(r"^0*(\d+?)(?:[.,]0{1,2})?$", r"\1", text)


def read_sheet(path: Path, is_header: Callable[[list[str]], bool], expected: str) -> Sheet:
    """The table under the first row whose plain cells satisfy `is_header`, less empty rows."""
    csv.field_size_limit(2**30)
    for delimiter in ",;\t":
        # Bytes that are not UTF-8 mostly lie in names. Callers refuse those that matter.
        text = TextIOWrapper(BytesIO(path.read_bytes()), "utf-8-sig", "replace", newline="")
        reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
        rows = ((n, row) for n, row in enumerate(reader, 1) if any(map(str.strip, row)))
        for _, header in islice(rows, _MOST_TITLE_ROWS):
            if is_header([plain(cell) for cell in header]):
                body = dict(rows)
                filled = [header, *body.values()]
                width = max(map(len, filled))
                header, *table = (row + [""] * (width - len(row)) for row in filled)
                return Sheet(header, table, delimiter, list(body))
    raise ValueError(f"{path} has no header row with {expected}. {SAVE_AS}")


def number(cell: str) -> float | None:
    """The number in a cell, with a decimal point or comma.

    >>> number(" 7,5"), number("7.5"), number("nan")
    (7.5, 7.5, None)
    """
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell.strip()) else None


def numeral(marks: float | None) -> str:
    """Marks as they are written everywhere: to two decimals at most, and empty for none."""
    return "" if marks is None else f"{marks:.2f}".rstrip("0").rstrip(".")


def as_text(cell: str) -> str:
    """A cell that no spreadsheet takes for a formula.

    >>> as_text("=1+1"), from_text(as_text("=1+1"))
    ("'=1+1", '=1+1')
    """
    return f"'{cell}" if _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def may_be_resaved(cell: str, original: str) -> bool:
    """Whether a spreadsheet could have made this cell of a name or an id.

    >>> may_be_resaved("Zo?", "Zoë"), may_be_resaved("1.23E+11", "123456789012")
    (True, True)
    """
    if re.fullmatch(r"[\d\s.,:/eE+-]+", original):  # It was taken for a number or a date.
        before, after = number(original), number(cell)
        if before is None or after is None:
            return not (original.isdecimal() or cell.isalpha())
        return before == after or (before > 1e10 and abs(after / before - 1) < 0.005)
    if cell.startswith("#"):  # It was taken for a formula.
        return bool(_FORMULA.match(original))
    pattern = ".+".join(map(re.escape, re.split(r"[^ -~]+", plain(original))))
    return bool(re.fullmatch(pattern, plain(from_text(cell))))


def as_csv(rows: Iterable[list[str]], delimiter: str = ",", encoding: str = "utf-8-sig") -> bytes:
    """Excel needs the byte-order mark to read names correctly."""
    text = TextIOWrapper(content := BytesIO(), encoding, newline="", write_through=True)
    bare = csv.writer(text, delimiter=delimiter)
    quoted = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL)
    for row in rows:
        # Opened in another locale, a cell could be split at the other delimiter.
        splits = any(re.search(r"[,;\t]\s*[=+@-]", cell) for cell in row)
        (quoted if splits else bare).writerow(row)
    return content.getvalue()
