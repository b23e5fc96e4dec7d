"""What runs on Gradescope, as root: mark the one submission, and write results.json."""

import json
import sys
from pathlib import Path
from typing import Any

from course_tools.grading.downloads.submissions import read_files, walk
from course_tools.grading.marking import mark_files
from course_tools.grading.records import Held, Record
from course_tools.grading.running.sandbox import Sandbox
from lecture_code.problems import ProblemSet, problem_set

HELD = "NOT MARKED"


def main(root: Path, set_name: str, seconds: float, megabytes: int) -> None:
    problems, seed = problem_set(set_name), (root / "source/seed").read_text().strip()
    try:
        files = read_files(walk(root / "submission"))
        record = mark_files(problems, seed, files, Sandbox("unprivileged", seconds, megabytes))
    except Held as reason:
        record = Record(held=str(reason))
    (root / "results/results.json").write_text(json.dumps(_results(problems, record)))


def _results(problems: ProblemSet, record: Record) -> dict[str, Any]:
    """Students see at once what was found, and the cases only when the grades are published.

    Gradescope requires a total. With one, a row needs no score, so unmarked work shows none.
    """
    lines = [f"Received {record.file}."] if record.file else []
    tests: list[dict[str, Any]] = []
    held = " ".join(filter(None, [record.held, *record.doubts.values()]))
    if held:
        text = (
            f"{HELD}. {held} The autograder's total leaves that out, and is not your mark. "
            "Mend your notebook and hand it in again, or tell your instructor."
        )
        lines.insert(0, text)
        tests.append(_row(HELD, text, "visible") | {"status": "failed"})
    for problem in problems.problems:
        if marked := record.problems.get(problem.name):
            cases = [f"{'✓' if ok else '✗'} {call}: {text}" for call, ok, text in marked.cases]
            hints = [f"Hint: {hint}" for hint in marked.hints]
            row = _row(problem.name, "\n".join(cases + hints), "after_published")
            if problem.name in record.doubts:
                tests.append(row | {"name": f"{problem.name}: held", "status": "failed"})
                continue
            tests.append(row | {"score": marked.marks, "max_score": problem.points})
            if marked.mistakes[:1] in (["missing"], ["blank"], ["syntax"]):
                lines.append(f"No working definition of {problem.name} was found.")
    for question in problems.questions:
        if record.file and not record.proofs[question.name]:
            lines.append(f"No answer to {question.name} was found.")
        text = f"Its {question.points} points are given by hand, and are not in this total."
        tests.append(_row(f"{question.name}: marked by hand", text, "visible"))
    return {
        "score": round(sum(test.get("score", 0) for test in tests), 2),
        "output": "\n".join(lines),
        "output_format": "text",
        "visibility": "visible",
        "tests": tests,
    }


def _row(name: str, output: str, visibility: str) -> dict[str, Any]:
    return {"name": name, "output": output, "output_format": "text", "visibility": visibility}


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], float(sys.argv[3]), int(sys.argv[4]))
