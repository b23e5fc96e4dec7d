"""What the automatic marking leaves behind for each student."""

from dataclasses import dataclass, field
from pathlib import Path

TRIED_AGAIN = "The computer may have been busy, so the next run of marking tries it again."


class Held(Exception):
    """A submission that the instructor must look at. The message is the reason."""


@dataclass(frozen=True)
class Marked:
    """The result for one problem. Each case is (the call, whether it passed, a message)."""

    marks: float
    mistakes: list[str]
    hints: list[str]
    cases: list[tuple[str, bool, str]]


@dataclass(frozen=True)
class Record:
    """All that is known of a submission before any hand marks.

    `held` is the reason why the submission could not be marked, or empty. `doubts` gives the reason
    for each answer that is held: its result in `problems` is shown, and does not count. `code` is a
    fingerprint that copies share, and `conditions` one of all that the result depends on.
    """

    held: str = ""
    file: str = ""
    problems: dict[str, Marked] = field(default_factory=dict)
    proofs: dict[str, str] = field(default_factory=dict)
    text: list[str] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)
    code: str = ""
    conditions: str = ""

    @property
    def is_final(self) -> bool:
        """Whether marking again would give the same: not so if the clock stopped something."""
        return not any(TRIED_AGAIN in reason for reason in [self.held, *self.doubts.values()])

    @property
    def tried(self) -> list[str]:
        """The problems that have an answer, right or wrong."""
        untried = (["blank"], ["missing"])
        return [name for name, one in self.problems.items() if one.mistakes[:1] not in untried]

    def attachments(self, paths: list[Path], question: str) -> list[Path]:
        """The files offered under an answer. The notebook is one only if it has no proof."""
        return [path for path in paths if path.name != self.file or not self.proofs.get(question)]
