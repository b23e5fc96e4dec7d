"""A student's cells in IPython's own shell, with each answer called whenever it may be ready."""

import base64
import importlib
import json
import math
import re
import signal
import sys
import traceback
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

import lecture_code as lc
from lecture_code import problems
from lecture_code.problems import Problem, problem_set, run_case, selfcheck

_UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")


class Unseen:
    """Stands in for whatever only shows things, or works only on Colab."""

    def __call__(self, *arguments: Any, **options: Any) -> "Unseen":
        return self

    def __getattr__(self, name: str) -> "Unseen":
        if name.startswith("__"):
            raise AttributeError(name)
        return self


class Shell(InteractiveShell):
    """A kernel's shell, with no screen and no shell commands. Plots are drawn on Agg."""

    def system(self, *_: Any) -> None:
        pass

    def getoutput(self, *_: Any, **__: Any) -> SList:
        return SList()

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        return None, "agg"

    def ask_exit(self) -> None:
        raise SystemExit

    def showtraceback(self, *_: Any, **__: Any) -> None:
        pass


class PutOff:
    """What `lc.check` returns here. The practice cases are run only if the result is looked at."""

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

    Answers are called at each `lc.check` and at the end. A forgiving run also calls each as soon
    as it is defined, and tries again whatever came before a name that it needs.
    """

    def __init__(self, job: dict[str, Any], channel: TextIO) -> None:
        self.job, self.channel = job, channel
        wanted = [one for one in problem_set(job["set"]).problems if one.name in job["cases"]]
        self.problems = {one.name: one for one in wanted}
        # IPython 9 stores each error's traceback, and a full one is slow to make.
        quiet = {"display_page": True, "xmode": "Minimal"}
        config = Config({"HistoryManager": {"enabled": False}, "Shell": quiet})
        self.shell = Shell.instance(config=config)
        formatter: Any = self.shell.display_formatter  # Nobody would see pictures or widgets.
        formatter.active_types = ["text/plain"]
        formatter.mimebundle_formatter.enabled = formatter.ipython_display_formatter.enabled = False
        self.shell.push({"np": np, "lc": lc, "math": math, "help": Unseen()})
        self.shell.push({"__file__": str(Path("work.py").absolute())})  # For scripts.
        for magic in ("bash", "sh", "script", "conda", "mamba"):
            self.shell.register_magic_function(lambda *_: None, "line_cell", magic)
        vars(sys)["modules"]["google.colab"] = Unseen()
        for module in (lc, problems):
            vars(module)["check"] = self.check
        self.cell = 0
        self.waiting: list[tuple[str, Callable[[], None]]] = []
        self.begun: set[tuple[int, str]] = set()
        self.stopped: list[object] = []
        self.reported: dict[tuple[str, int, str], object] = {}

    def run(self) -> None:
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
        if [index, ""] in self.job["stopped"]:
            return
        self.begin("", self.job["seconds"])
        importlib.invalidate_caches()  # The last cell may have written a module.
        result = self.shell.run_cell(self.job["cells"][index], store_history=True)
        if (error := result.error_before_exec or result.error_in_exec) is not None:
            reason, line = _describe(error)
            self.send(error=reason, line=line)
            self.wait_for(reason, partial(self.run_cell, index))
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")  # As Jupyter does, once it has shown them.
        getattr(self.shell.history_manager, "outputs", {}).clear()  # IPython 9 keeps all printing.

    def check(self, answer: Any, *, seed: int | str = 0) -> PutOff:
        namespace = sys._getframe(1).f_globals
        for problem, function in selfcheck.answers_meant(namespace, answer):
            if problem.name in self.problems:
                self.call(problem, function)
        return PutOff(partial(selfcheck.check_in, namespace, answer, seed))

    def call(self, problem: Problem, answer: Any) -> None:
        step = self.cell, problem.name
        if list(step) in self.job["stopped"]:
            self.stopped.append(answer)
            return
        # A function that hung or crashed gets one more try, since a global may have been mended.
        tries = 1 if self.job["forgiving"] else 2
        if not callable(answer) or sum(one is answer for one in self.stopped) >= tries:
            return
        # Only a cell's first call has time of its own, so that a loop of checks comes to an end.
        is_first = step not in self.begun
        self.begun.add(step)
        left_for_cell = self.begin(problem.name, self.job["seconds"]) if is_first else 0
        outcomes = [run_case(problem, answer, case) for case in self.job["cases"][problem.name]]
        arrays = [
            [(a.shape, base64.b64encode(a.tobytes()).decode()) for a in one.arrays]
            for one in outcomes
        ]
        # The same numbers are sent once: what was borrowed does not pass later, out of a cache.
        gist = str([data or one.reason for data, one in zip(arrays, outcomes, strict=True)])
        if (problem.name, id(answer), gist) not in self.reported:
            self.reported[problem.name, id(answer), gist] = answer  # Its id stays its own.
            pairs = zip(arrays, outcomes, strict=True)
            self.send(of=problem.name, outcomes=[(a, one.mistake, one.reason) for a, one in pairs])
        self.wait_for(outcomes[0].reason, partial(self.call, problem, answer))
        if is_first:
            self.begin("", left_for_cell)

    def wait_for(self, reason: str, retry: Callable[[], None]) -> None:
        if (lacked := _UNDEFINED.match(reason)) and lacked[1] not in self.shell.user_ns:
            self.waiting.append((lacked[1], retry))

    def begin(self, answer: str, seconds: float) -> float:
        """Report a step and give it this much time. Returns what the last step had left."""
        self.send(cell=self.cell, answer=answer)
        if sys.platform == "win32":
            return 0
        # The signal ends the process, even in compiled code.
        return signal.setitimer(signal.ITIMER_PROF, seconds)[0]

    def send(self, **message: Any) -> None:
        print(json.dumps(message), file=self.channel, flush=True)


def _describe(error: BaseException) -> tuple[str, str]:
    """An error's message, and the line of the cell that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [one.line for one in frames if one.filename.startswith("<ipython-input")]
    if isinstance(error, SyntaxError):
        lines.append(error.text)
    message = error.msg if isinstance(error, SyntaxError) else error
    return f"{type(error).__name__}: {str(message)[:300]}", next(filter(None, lines), "").strip()
