"""Run a page's cells from the top, in a namespace of their own, and show what one of them gives."""

import ast
import linecache
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from symtable import symtable
from types import ModuleType
from typing import Any

from .outputs import Output, Stream, describe, displayed

Send = Callable[[dict[str, Any]], None]
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
PASSED_OVER = "Jupyter's % and ! commands do nothing in the page. Passed over in {}: {}"


class Run:
    """A job has `cells`, the index of its `own`, and the name of its `set` if it is in one.

    A cell has a `name`, a `source`, and perhaps a package that it `lacks`. Each message that is
    sent is a `status`, a `warning`, an `output`, or the number of cells that the result `ran`.
    """

    def __init__(self, job: dict[str, Any], send: Send) -> None:
        self.job, self.cells, self.own, self.send = job, job["cells"], job["own"], send
        self.main = sys.modules["__main__"] = ModuleType("__main__")
        self.names, self.done = vars(self.main), 0  # the cells that have run without an error
        if job.get("set"):  # as in marking
            exec("import math, numpy as np, lecture_code as lc", self.names)

    def down_to_own(self, last: "Run | None" = None) -> None:
        """If all that the `last` run did was to run cells above this one, go on from there."""
        if (
            last
            and last.done == last.own + 1
            and last.cells[: last.done] == self.cells[: min(last.done, self.own)]
        ):
            self.main = sys.modules["__main__"] = last.main
            self.names, self.done = last.names, last.done
        for index in range(self.done, self.own + 1):
            self.cell(index)
        self.send({"ran": self.own + 1})

    def check(self) -> None:
        """Check the problem whose cell is the job's own, or all of them if that is the total.

        As in marking, an answer gets the better of its marks at its own check and at the end.
        """
        from lecture_code.problems import problem_set, selfcheck  # A chapter need not load these.

        own, problems = self.cells[self.own], problem_set(self.job["set"]).problems
        is_total = own["kind"] == "total"
        lacking = {one.name: one for one in problems if is_total or one.name == own["name"]}
        best: dict[str, Any] = {}

        def attempt(name: str, slot: int | None) -> None:
            self.send({"status": f"Checking {name}…"})
            with self.printing(slot):
                result = selfcheck.attempt(lacking[name], self.names.get(name), 0)
            best[name] = max(best.get(name, result), result, key=lambda one: one.marks)
            if result.marks == result.problem.points:
                del lacking[name]

        ran, slot = 0, 0 if is_total else 1
        while lacking and self.cells[ran]["kind"] != "total":
            self.cell(ran)
            if (name := self.cells[ran]["name"]) in lacking:
                attempt(name, slot)
            ran += 1
        for name in list(lacking):
            attempt(name, None)
        found = [*best.values()]
        text = selfcheck.total(self.job["set"], found) if is_total else selfcheck.report(*found)
        verdict = {"output_type": "stream", "name": "stdout", "text": f"{text}\n"}
        self.send({"slot": slot, "output": verdict, "apart": True})
        self.send({"ran": ran})

    def cell(self, index: int) -> None:
        """Run a cell as Jupyter would, up to its first error.

        In a set, the statements after an error run as well. Of a cell that lacks a package, only
        the imports and the functions do.
        """
        cell, is_own = self.cells[index], index == self.own
        place = f"{cell['name']}, {'above' if index < self.own else 'below'}"
        self.send({"status": "Running…" if is_own else f"Running {place}…"})
        with self.printing(0 if is_own else None):
            outputs = self._run(cell, is_own and not cell["source"].rstrip().endswith(";"))
        self.done += bool(cell.get("lacks")) or not any("ename" in one for one in outputs)
        for one in outputs:
            if is_own:
                self.send({"slot": 0, "output": one})
            elif index < self.own and not cell.get("lacks"):
                self.send({"warning": f"In {place}: {one['ename']}: {one['evalue'][:200]}"})

    @contextmanager
    def printing(self, slot: int | None) -> Iterator[None]:
        """What is printed joins the outputs of the cell (0), of its check (1), or of neither."""

        def show(output: Output) -> None:
            if slot is not None:
                self.send({"slot": slot, "output": output})

        out, err = Stream("stdout", show), Stream("stderr", show)
        with redirect_stdout(out), redirect_stderr(err), warnings.catch_warnings():
            yield
        out.show_rest()
        err.show_rest()

    def _run(self, cell: dict[str, Any], shows_value: bool) -> list[Output]:
        """Run the statements, and give their errors and the last one's value, as outputs."""
        source, file, outputs = cell["source"], f"[{cell['name']}]", []
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        try:
            statements = self._parsed(source.split("\n"), file)
        except (SyntaxError, ValueError) as error:
            return [describe(error)]
        for one in statements:
            try:
                if cell.get("lacks") and not isinstance(one, _DEFINITIONS):
                    # No name may keep a value that Jupyter would have replaced.
                    for name in symtable(ast.unparse(one), file, "exec").get_symbols():
                        if name.is_assigned():
                            self.names.pop(name.get_name(), None)
                elif shows_value and one is statements[-1] and isinstance(one, ast.Expr):
                    value = eval(compile(ast.Expression(one.value), file, "eval"), self.names)
                    outputs += displayed(value)
                else:
                    exec(compile(ast.Module([one], []), file, "exec"), self.names)
            except BaseException as error:
                outputs.append(describe(error))
                if not (self.job.get("set") or cell.get("lacks")):
                    break
        return outputs

    def _parsed(self, lines: list[str], file: str) -> list[ast.stmt]:
        """The statements. A line that is not Python, and starts with % or !, is passed over."""
        while True:
            try:
                return ast.parse("\n".join(lines), file).body
            except SyntaxError as error:
                line = lines[number := min(error.lineno or 1, len(lines)) - 1]
                if not line.lstrip().startswith(("%", "!")):
                    raise
                lines[number] = line.removesuffix(line.lstrip()) + "pass"
                self.send({"warning": PASSED_OVER.format(file[1:-1], line.strip())})
