"""What the class report counts."""

import re
from collections import Counter, defaultdict
from typing import Any

from course_tools.grading.folder.totals import Standing
from course_tools.grading.folder.versions import contents_of
from course_tools.grading.likeness import proof_likeness


def survey(standings: list[Standing]) -> dict[str, Any]:
    """Problems `untried`, `mistakes`, `automatic` totals, and the groups whose work is `alike`."""
    untried, mistakes, automatic = Counter[str](), Counter[tuple[str, ...]](), []
    groups = defaultdict(list)  # By a question, or "" for the code, and the work's fingerprint.
    for one in standings:
        record = one.record
        groups["", record.code].append(one)
        for name, proof in record.proofs.items():
            # "See the attached PDF" is a copy only if the PDF is.
            files = [] if re.search(r"[$\\]|;base64,", proof) else one.folder.paths(one.student.key)
            attached = contents_of(path.read_bytes() for path in record.attachments(files, name))
            groups[name, proof and proof_likeness(proof, one.student) + attached].append(one)
        for name, marked in record.problems.items():
            if name in record.doubts or not marked.mistakes:
                continue
            if name in record.tried:
                mistakes[name, marked.mistakes[0], marked.hints[0]] += 1
            else:
                untried[name] += 1
        marks = [one.marks[name] for name in one.marks if name not in one.folder.settings.questions]
        if None not in marks:
            automatic.append(sum(filter(None, marks)))
    alike = [(item, group) for (item, likeness), group in groups.items() if likeness and group[1:]]
    return {"untried": untried, "mistakes": mistakes, "automatic": automatic, "alike": alike}


def tenths(marks: list[float], points: float) -> list[int]:
    """How many marks fall in each tenth of the range. Full marks count in the top tenth."""
    counts = Counter(min(int(10 * mark / points), 9) for mark in marks)
    return [counts[tenth] for tenth in range(10)]
