"""Each hand mark's history, and the rule by which copies of the marks are merged.

A row names the revision that it was written with. What differs from that revision is what the row's
marker changed, and only that is taken. It is a conflict if another copy changed the same otherwise.
"""

from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

from course_tools.grading.folder.versions import fingerprint
from course_tools.grading.spreadsheets import numeral


class Award(NamedTuple):
    """A mark, with the version of the `work` that it was given to and the `criteria` ticked."""

    mark: float | None = None
    work: str = ""
    out_of: float = 0
    criteria: str = ""

    def __repr__(self) -> str:
        return numeral(self.mark) or "no mark"


class Entry(NamedTuple):
    """What markers gave one answer. A `note`, under `recheck`, keeps the mark from counting."""

    award: Award = Award()
    comment: str = ""
    note: str = ""

    @property
    def is_stale(self) -> bool:
        return self.award.mark is not None and bool(self.note)


class Source(NamedTuple):
    """Where a row comes from. A row that `settles` a conflict counts whatever other copies say."""

    revision: str = ""
    page: str = ""  # If it was changed in a page of proofs: in which browser, and when.
    time: int = 0
    settles: bool = False


UNNAMED = Source("format 1")  # The source of every row from before rows named their revisions.


class Revision(NamedTuple):
    """The `entry` after a row from `source` was merged, and what that row had `given`."""

    name: str = "v0"
    entry: Entry = Entry()
    given: Entry = Entry()
    source: Source = UNNAMED


@dataclass
class History:
    """The revisions of one student's mark for one question, oldest first."""

    revisions: list[Revision] = field(default_factory=lambda: [Revision()])
    is_settled: bool = False  # A row settled it in this run, and overrules every other.

    @classmethod
    def from_json(cls, stored: list[Any]) -> "History":
        def entry(award: list[Any], *words: str) -> Entry:
            return Entry(Award(*award), *words)

        return cls([Revision(n, entry(*e), entry(*g), Source(*s)) for n, e, g, s in stored])

    @property
    def latest(self) -> Revision:
        return self.revisions[-1]

    def add(self, entry: Entry, given: Entry, source: Source) -> None:
        name = "v" + fingerprint([self.latest.name, str([*entry.award, entry, source])])[1:9]
        self.revisions.append(Revision(name, entry, given, source))

    def works(self) -> list[str]:
        """Each version of the work that the present mark has stood for, the latest first."""
        awards = (one.entry.award for one in reversed(self.revisions))
        same = takewhile(lambda one: one.mark == self.latest.entry.award.mark, awards)
        return [one.work for one in same if one.work]

    def page_times(self) -> dict[str, int]:
        """The time of the latest change that has been merged from each page."""
        return {one.source.page: one.source.time for one in self.revisions if one.source.page}

    def base(self, source: Source) -> list[Entry]:
        """The row before its marker changed it; then other entries that are not changes either."""
        own = [one.given for one in self.revisions if one.source[:2] == source[:2]]
        if source.page and own:  # A page's later file follows on from its earlier one.
            return own[-1:]
        if named := [one.entry for one in self.revisions if one.name == source.revision]:
            return named + own
        # A row that names no revision could have been written with any of the older ones.
        older = [one for one in self.revisions if one.source == UNNAMED]
        return [older[-1].entry, *own, *(one.given for one in older)]

    def merge(self, given: Entry, source: Source) -> None:
        """Take what a row changed. An overruled row is only recorded, so it never counts later."""
        if source.settles and not self.is_settled:
            # It is taken whole, unless it was taken before and its copy has only been saved again.
            if all((one.given, one.source) != (given, source) for one in self.revisions):
                self.add(given, given, source)
                self.is_settled = True
            return
        if source.page and source.time <= self.page_times().get(source.page, -1):
            return
        known, now = self.base(source), self.latest.entry
        changed = [i for i, new in enumerate(given) if all(new != one[i] for one in known)]
        for i in [] if self.is_settled else changed:
            # Awards are compared as they print: two markers who give the same mark agree.
            if repr(now[i]) not in (repr(known[0][i]), repr(given[i])):
                raise ValueError(f"{now[i]!r}, but {given[i]!r}")
            now = Entry._make([*now[:i], given[i], *now[i + 1 :]])
        if changed or source.page:
            self.add(now, given, source)
