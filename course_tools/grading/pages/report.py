"""The figures of the class report."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from course_tools.grading.folder.totals import Assessed
from lecture_code.problems import ProblemSet


def figures(problem_set: ProblemSet, students: Iterable[Assessed]) -> dict[str, Any]:
    """What report.html shows beside the list of students, gathered in one pass."""
    held, resubmitted, automatic = [], [], []
    marks: dict[str, list[float]] = {item.name: [] for item in problem_set.items}
    untried, mistakes, hints = Counter[str](), Counter[tuple[str, str]](), dict[Any, str]()
    for standing, receipt, record, _ in students:
        held += [(standing, receipt)] if standing.status == "held" else []
        resubmitted += [receipt] if len(receipt.versions) > 1 else []
        given = {n: mark for n, mark in zip(marks, standing.marks, strict=True) if mark is not None}
        for name, mark in given.items():
            marks[name].append(mark)
        if all(problem.name in given for problem in problem_set.problems):
            automatic.append(sum(given[problem.name] for problem in problem_set.problems))
        for name, marked in record.problems.items():
            if name in record.doubts or not marked.mistakes:
                continue
            if marked.mistakes[0] in ("blank", "missing"):
                untried[name] += 1
            else:
                mistakes[name, marked.mistakes[0]] += 1
                hints.setdefault((name, marked.mistakes[0]), marked.hints[0])
    return {
        "held": held,
        "resubmitted": resubmitted,
        "automatic": automatic,
        "marks": marks,
        "untried": untried,
        "mistakes": [(*key, count, hints[key]) for key, count in mistakes.most_common(12)],
    }


def tenths(marks: list[float], points: float) -> list[int]:
    """How many marks fall in each tenth of the range. Full marks count in the top tenth."""
    counts = Counter(min(int(10 * mark / points), 9) for mark in marks)
    return [counts[tenth] for tenth in range(10)]
