"""A student's cells in IPython's own shell, with each answer called whenever it may be ready."""

import __future__

import asyncio
import base64
import importlib
import json
import math
import re
import shlex
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

import lecture_code as lc
from course_tools.grading.running.inside import wide_integers
from course_tools.grading.running.inside.stand_ins import STREAM, Inert, StandIns, fix_randomness
from lecture_code.problems import Case, Outcome, Problem, problem_set, run_case, selfcheck
from lecture_code.problems.answers import describe

_UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")


class Shell(InteractiveShell):
    """A kernel's shell, with no screen. Of the shell commands, only `mkdir` does anything."""

    session: "Session"

    def system(self, command: str, *_: Any) -> None:
        if not command.startswith("mkdir "):
            self.session.send(lacks="shell")
            return
        for word in shlex.split(self.var_expand(command, depth=1))[1:]:
            if not word.startswith("-"):
                Path(word).mkdir(parents=True, exist_ok=True)

    def getoutput(self, cmd: str, *_: Any, **__: Any) -> SList:
        self.system(cmd)
        return SList()

    def should_run_async(self, *arguments: Any, **options: Any) -> bool:
        """Cells run in an event loop, as in Jupyter. A forgiving run has none, like a script."""
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            if not self.session.job["forgiving"]:
                return True
        return super().should_run_async(*arguments, **options)

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        return None, "inline"

    def ask_exit(self) -> None:
        raise SystemExit

    def showtraceback(self, *_: Any, **__: Any) -> None:
        pass


class LazyCheck:
    """What `lc.check` returns here. It does the judging only if the student's code looks at it."""

    def __init__(self, check: Callable[[], selfcheck.Checked]) -> None:
        self._checked = cache(check)

    def __bool__(self) -> bool:
        return bool(self._checked())

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._checked(), name)


class Session:
    """One run of the cells. A step is a cell, or the call of an answer during or after a cell.

    Answers are called at each `lc.check` and at the end, on the practice cases and then on those
    for marking. A forgiving run also calls each as soon as it is defined, and tries again whatever
    came before a name that it needs.
    """

    def __init__(self, job: dict[str, Any], channel: TextIO) -> None:
        self.job, self.channel = job, channel
        wanted = [one for one in problem_set(job["set"]).problems if one.name in job["cases"]]
        self.problems = {one.name: one for one in wanted}
        # IPython 9 stores each error's traceback, and a full one is slow to make.
        quiet = {"display_page": True, "xmode": "Minimal"}
        config = Config({"HistoryManager": {"enabled": False}, "Shell": quiet})
        self.shell = Shell.instance(config=config)
        self.shell.session = self
        if sys.version_info < (3, 14):  # The page's Python does not evaluate annotations.
            self.shell.compile.flags |= __future__.annotations.compiler_flag
        formatter: Any = self.shell.display_formatter  # Nobody would see pictures or widgets.
        formatter.active_types = ["text/plain"]
        formatter.mimebundle_formatter.enabled = formatter.ipython_display_formatter.enabled = False
        self.shell.push({"np": np, "lc": lc, "math": math, "help": Inert()})
        self.shell.push({"__file__": str(Path("work.py").absolute())})  # For scripts.
        for magic in ("bash", "sh", "script", "conda", "mamba"):
            self.shell.register_magic_function(lambda *_: self.shell.system(""), "line_cell", magic)
        vars(sys)["modules"]["google.colab"] = Inert()
        if sys.platform == "emscripten":
            wide_integers.install(self.shell)
            drawing = {"matplotlib", "matplotlib_inline", "mpl_toolkits", "ipywidgets"}
            sys.meta_path.append(StandIns(drawing, partial(self.send, lacks="plots")))
        for module in (lc, lc.problems):
            vars(module)["check"] = self.check
        self.cell = self.steps = 0
        self.waiting: list[tuple[str, Callable[[], None]]] = []
        self.begun: set[tuple[int, str]] = set()
        self.stopped: list[object] = []
        self.reported: dict[int, object] = {}
        self.borrowed: dict[tuple[int, int], Outcome] = {}

    def run(self) -> None:
        fix_randomness()
        names, defined = self.shell.user_ns, dict.fromkeys(self.problems)
        for index in range(len(self.job["cells"])):
            self.run_cell(index)
            while self.job["forgiving"]:
                for name, problem in self.problems.items():
                    if names.get(name) is not defined[name]:
                        defined[name] = names.get(name)
                        self.call(problem, defined[name])
                if not (ready := next((one for one in self.waiting if one[0] in names), None)):
                    break
                self.waiting.remove(ready)
                ready[1]()
        self.cell = len(self.job["cells"])
        # The notebook may only have imported the student's file of answers.
        modules = [sys.modules.get(file.removesuffix(".py")) for file in self.job["files"]]
        for name, problem in self.problems.items():
            found = [names.get(name), *(getattr(module, name, None) for module in modules)]
            self.call(problem, next(filter(callable, found), None))
        self.send(done=True)

    def run_cell(self, index: int) -> None:
        self.cell = index
        if (index, "") in self.job["stopped"]:
            return
        self.begin("")
        importlib.invalidate_caches()  # The last cell may have written a module.
        result = self.shell.run_cell(self.job["cells"][index], store_history=True)
        if (error := result.error_before_exec or result.error_in_exec) is not None:
            reason, line = describe(error)
            self.send(error=reason, line=line)
            self.wait_for(reason, partial(self.run_cell, index))
        getattr(self.shell.history_manager, "outputs", {}).clear()  # IPython 9 keeps all printing.

    def check(self, answer: Any, *, seed: int | str = 0) -> LazyCheck:
        namespace = sys._getframe(1).f_globals
        for problem, function in selfcheck.answers_meant(namespace, answer):
            if problem.name in self.problems:
                self.call(problem, function, str(seed), by_check=True)
        return LazyCheck(partial(selfcheck.check_in, namespace, answer, seed))

    def call(self, problem: Problem, answer: Any, seed: str = "0", by_check: bool = False) -> None:
        step = self.cell, problem.name
        if step in self.job["stopped"]:
            self.stopped.append(answer)
            return
        # A function that hung or crashed gets one more try, since a global may have been mended.
        tries = 1 if self.job["forgiving"] else 2
        if not callable(answer) or sum(one is answer for one in self.stopped) >= tries:
            return
        # Only a cell's first call has time of its own, so that a loop of checks comes to an end.
        is_first = step not in self.begun
        self.begun.add(step)

        def run(cases: list[Case]) -> list[Outcome]:
            if is_first:
                self.begin(problem.name)
            return [run_case(problem, answer, case) for case in cases]

        practice, marking = run(problem.cases(seed)), run(self.job["cases"][problem.name])
        # A function that borrowed once stays refused, if it gives the same numbers from a cache.
        numbers = id(answer), hash(str([_encoded(one)[0] for one in marking]))
        for one in practice + marking:
            if one.mistake == "borrowed":
                self.borrowed[numbers] = one
        if numbers in self.borrowed:
            practice[0] = marking[0] = self.borrowed[numbers]
        lists = {"practice": [*map(_encoded, practice)], "marking": [*map(_encoded, marking)]}
        if (said := hash((id(answer), problem.name, seed, str(lists)))) not in self.reported:
            self.reported[said] = answer  # Kept, so that no other function gets its id.
            self.send(of=problem.name, seed=seed, by_check=by_check, **lists)
        self.wait_for(marking[0].reason, partial(self.call, problem, answer))
        if is_first:
            self.begin("")

    def wait_for(self, reason: str, retry: Callable[[], None]) -> None:
        if (lacked := _UNDEFINED.match(reason)) and lacked[1] not in self.shell.user_ns:
            self.waiting.append((lacked[1], retry))

    def begin(self, answer: str) -> None:
        """Report the step to which the time is charged from now on."""
        self.send(cell=self.cell, answer=answer)
        self.steps += 1
        STREAM.seed(self.steps)  # Whatever the libraries have drawn from it so far.

    def send(self, **message: Any) -> None:
        print(json.dumps(message), file=self.channel, flush=True)


def _encoded(outcome: Outcome) -> tuple[list, str | None, str]:
    arrays = [(one.shape, base64.b64encode(one.tobytes()).decode()) for one in outcome.arrays]
    return arrays, outcome.mistake, outcome.reason
