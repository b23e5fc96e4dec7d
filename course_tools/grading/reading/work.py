"""Finding a student's work among their files: one notebook or script, or a reason to hold it."""

import re
from dataclasses import dataclass

from course_tools.grading.reading.notebooks import Notebook, read_notebook, read_script
from course_tools.grading.reading.pictures import DATA
from course_tools.grading.reading.proofs import read_writing
from course_tools.grading.reading.statements import Statement, defines, definitions_in, statements
from course_tools.grading.records import Held
from lecture_code.problems import ProblemSet

MOST_CHARACTERS = 500_000
"""Of code and text together. Outputs and pictures do not count."""
MOST_BYTES_BESIDE = 16 * 2**20

_NOTEBOOK = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)
_SCRIPT = re.compile(r"\.py(\.txt)?$", re.IGNORECASE)
_COPY_NUMBER = re.compile(r"(?:-(\d+)| ?\((\d+)\))(?=\.\w+(\.txt)?$)")  # Canvas's, or a browser's


@dataclass(frozen=True)
class Work:
    """One file: the `statements` of its code cells, and code `rescued` from its text cells."""

    file: str
    beside: dict[str, bytes]
    notebook: Notebook
    rescued: list[Statement]
    statements: list[Statement]
    proofs: dict[str, str]
    text: list[str]

    @property
    def written(self) -> list[str]:
        """Every statement but the stubs. Text comes first, so that prose never overrides code."""
        return [one.source for one in self.rescued + self.statements if not one.is_stub]


def find_work(problem_set: ProblemSet, files: dict[str, bytes]) -> Work:
    """The one file that answers the set. Raises `Held` if there is none, or a choice."""
    notebooks = {
        name: read_notebook(name, content)
        for name, content in files.items()
        # Jupyter can leave an empty Untitled behind. Any other empty file may be a failed upload.
        if _NOTEBOOK.search(name) and (content.strip() or not name.startswith("Untitled"))
    }
    scripts = {name: read_script(name, files[name]) for name in files if _SCRIPT.search(name)}
    if not notebooks | scripts:
        raise Held(f"There is no notebook or script. The files are: {', '.join(files) or 'none'}.")
    works = [_work(problem_set, *each, files) for each in (notebooks | scripts).items()]
    used = {work.file: [one for one in works if _uses(work, one.file)] for work in works}
    helpers = {one.file for file in notebooks or scripts for one in used[file]}
    candidates = [work for work in works if work.file not in helpers]
    names = [problem.name for problem in problem_set.problems]
    begun = [w for w in candidates if any(_is_begun(one, names) for one in [w, *used[w.file]])]
    if different := [work.file for work in begun[1:] if not _same(begun[0], work)]:
        listed = ", ".join([begun[0].file, *different])
        raise Held(f"There are different candidates, and only one can be marked: {listed}.")
    definition = re.compile(rf"def ({'|'.join(names)})\(")  # A stub, or one inside a magic.
    blank = [w for w in candidates if any(definition.search(c.source) for c in w.notebook.code)]
    if not begun + blank:
        listed = ", ".join(notebooks | scripts)
        raise Held(f"Nothing in {listed} answers the set {problem_set.name}.")
    return (begun + blank)[0]


def _beside(file: str, files: dict[str, bytes]) -> dict[str, bytes]:
    """The other files, for the work to import or read. The last `helpers-N.py` is `helpers.py`."""
    beside, room = {}, MOST_BYTES_BESIDE
    for name in sorted(files, key=lambda name: len(files[name])):
        if name != file and (room := room - len(files[name])) >= 0:
            beside[name] = files[name]
    return beside | {_original_name(one): beside[one] for one in sorted(beside, key=_copy_number)}


def _original_name(name: str) -> str:
    """A file's name before a website or a mail program changed it."""
    return _SCRIPT.sub(".py", _COPY_NUMBER.sub("", name))


def _copy_number(name: str) -> int:
    found = _COPY_NUMBER.search(name)
    return int(found[1] or found[2]) if found else 0


def _uses(work: Work, file: str) -> bool:
    """Whether the work imports or runs this other file, which is then no rival to it."""
    module = re.escape(_original_name(file).removesuffix(".py"))
    use = re.compile(rf"(?m)^[ \t]*(from|import( [\w ,]*,)?|%run( -\w)*) *(\./)?{module}\b")
    return file != work.file and any(use.search(cell.source) for cell in work.notebook.code)


def _is_begun(work: Work, names: list[str]) -> bool:
    return any(work.proofs.values()) or any(defines(one, n) for one in work.written for n in names)


def _same(first: Work, second: Work) -> bool:
    """Whether two files hold the same work. An export's text is not compared with its notebook."""
    is_export = _NOTEBOOK.search(first.file) and _SCRIPT.search(second.file)
    return _code(first) == _code(second) and bool(is_export or first.proofs == second.proofs)


def _code(work: Work) -> list[str]:
    """The functions in text, and the code without the magics, which some exports leave out."""
    functions = [one for one in work.rescued if one.source.startswith("def ")]
    sources = [one.source for one in functions + work.statements if not one.is_broken]
    return [source for source in sources if not source.startswith("get_ipython()")]


def _work(problem_set: ProblemSet, file: str, notebook: Notebook, files: dict[str, bytes]) -> Work:
    if sum(len(DATA.sub("", cell.source)) for cell in notebook.cells) > MOST_CHARACTERS:
        raise Held(f"{file} has more than {MOST_CHARACTERS:,} characters of code and text.")
    texts = [cell.source for cell in notebook.cells if cell.kind != "code"]
    rescued = [one for text in texts for one in definitions_in(text)]
    found = [one for cell in notebook.code for one in statements(cell.source)]
    proofs, text = read_writing(problem_set, notebook.cells, files)
    return Work(file, _beside(file, files), notebook, rescued, found, proofs, text)
