"""Made-up submissions to the set on multiplication, built from its model answers."""

import ast
import csv
import io
import json
import zipfile
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from course_tools.grading.running.runner import Runner
from course_tools.problems.notebooks import notebook
from course_tools.problems.written import PLACEHOLDER, answer_cell
from lecture_code.problems import problem_set

ROOT = Path(__file__).parents[2]
SOLUTIONS = ROOT / "exercises/solutions"
SET = problem_set("multiplication")
NAMES = [problem.name for problem in SET.problems]
QUESTIONS = [question.name for question in SET.questions]
FULL = {problem.name: problem.points for problem in SET.problems}
PROOF = r"Since $\xi^2 \ge 0$, the claim follows."


def model():
    """The model answers by name. Their helpers are under "helpers"."""
    if not SOLUTIONS.exists():
        pytest.skip("the solutions are kept elsewhere")
    nodes = ast.parse((SOLUTIONS / "multiplication.py").read_text(encoding="utf-8")).body
    answers = {n.name: ast.unparse(n) for n in nodes if getattr(n, "name", "") in NAMES}
    helpers = [n for n in nodes[1:] if getattr(n, "name", "") not in NAMES]
    return answers | {"helpers": "\n".join(ast.unparse(n) for n in helpers).partition("\n")[2]}


def blank():
    return [(cell["cell_type"], "".join(cell["source"])) for cell in notebook(SET)["cells"]]


def solved(proof=PROOF, **changed):
    """The students' notebook, filled in. `changed` replaces answers by name."""
    answers, cells = model() | changed, []
    for kind, source in blank():
        name = source.removeprefix("def ").partition("(")[0]
        cells.append((kind, answers.get(name, source.replace(PLACEHOLDER, proof))))
    return [*cells[:2], code(answers["helpers"]), *cells[2:]]


def only_proofs(proof=PROOF):
    """A notebook that is quick to mark, since it has no code to run."""
    return [("markdown", answer_cell(one).replace(PLACEHOLDER, proof)) for one in SET.questions]


def said(command, *arguments):
    with redirect_stdout(io.StringIO()) as text:
        command(*arguments)
    return text.getvalue().splitlines()


def code(source):
    return "code", source


def ipynb(cells, kernel="python3", **cell_fields):
    document = notebook(SET)
    document["metadata"]["kernelspec"]["name"] = kernel
    document["cells"] = [
        {"cell_type": kind, "id": f"c{i}", "metadata": {}, "source": source.splitlines(True)}
        | ({"outputs": [], "execution_count": None} | cell_fields if kind == "code" else {})
        for i, (kind, source) in enumerate(cells)
    ]
    return json.dumps(document).encode()


def printed(text):
    """The saved outputs of a cell that printed this."""
    return [{"output_type": "stream", "name": "stdout", "text": text.splitlines(True)}]


def errors(sandbox, *sources):
    """Run each source as a cell, and return how each failed, or None."""
    (runner := Runner(sandbox, SET.name, {})).run(list(sources), {})
    failures = runner.failures
    how = {
        i: one.reason if one.mistake == "exception" else one.mistake for i, one in failures.items()
    }
    return [how.get(i) for i in range(len(sources))]


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def read_rows(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream, delimiter=delimiter))


def write_rows(path, rows, encoding="utf-8-sig", **dialect):
    with path.open("w", encoding=encoding, errors="replace", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


def enter(out, student_id, column="mark", **by_question):
    """Type into hand-marks.csv."""
    rows = read_rows(out / "hand-marks.csv")
    for row in rows:
        if row["student_id"] == student_id and row["question"] in by_question:
            row[column] = by_question[row["question"]]
    write_rows(out / "hand-marks.csv", rows)


def marks(out):
    return {row["student_id"]: row for row in read_rows(out / "marks.csv")}
