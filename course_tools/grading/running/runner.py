"""Supervising a run. When a step passes a limit or crashes, the run starts again without it."""

import json
import pickle
import threading
import time
from base64 import b64decode
from collections import defaultdict
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import psutil

from course_tools.grading.records import TRIED_AGAIN, Held
from course_tools.grading.running.sandbox import CannotRun, Process, Sandbox, end
from lecture_code.problems import Case, Outcome, problem_set

MOST_REPORTED_BYTES = 64 * 2**20
SUBMISSION_FACTOR = 40
"""A whole submission may take this many times the limit for one step."""
WAITING_FACTOR = 4
"""By the clock, a step may take this many times its limit of processor time."""
_START_SECONDS = 120
_DENOS_OWN_MEGABYTES = 256
_TOO_LONG_BY_THE_CLOCK = "timeout", "It took too long by the clock."
_CRASHED = "crash", "It crashed Python, made it exit, or sent back too much."


class Failure(NamedTuple):
    """A cell that did not reach its end. `mistake` is "exception", "timeout" or "crash"."""

    cell: str
    line: str
    mistake: str
    reason: str

    @property
    def kind(self) -> str:
        """The name of the exception, if it was one."""
        return self.reason.partition(":")[0]


class Call(NamedTuple):
    """What an answer gave on the practice cases of this seed, and then on the cases for marking."""

    seed: str
    practice: list[Outcome]
    marking: list[Outcome]
    by_check: bool = False


def seconds_allowed(sandbox: Sandbox) -> float:
    """The time by the clock for one whole submission."""
    return SUBMISSION_FACTOR * max(sandbox.seconds, 2)


class Runner:
    """Runs one submission beside its other `files`. Raises `Held` once its time in all is up.

    `calls` has each answer's calls: the runs in order, and within a run the latest first.
    `failures` has the last run's, by cell. `kept_waiting` has the answers that the clock stopped,
    and "" if it stopped a cell. `lacks` has "shell" or "plots", if the code tried to use them.
    """

    def __init__(self, sandbox: Sandbox, set_name: str, files: dict[str, bytes]) -> None:
        self.sandbox, self.allowed = sandbox, seconds_allowed(sandbox)
        self.deadline = time.monotonic() + self.allowed
        self.job: dict[str, Any] = {"set": set_name, "files": files, "path": sandbox.path}
        self.job |= {"kind": sandbox.kind, "megabytes": sandbox.megabytes, "seconds": self.allowed}
        self.problems = {one.name: one for one in problem_set(set_name).problems}
        self.calls: dict[str, list[Call]] = {name: [] for name in self.problems}
        self.failures: dict[int, Failure] = {}
        self.kept_waiting: set[str] = set()
        self.lacks: set[str] = set()

    def run(self, cells: list[str], cases: dict[str, list[Case]], forgiving: bool = False) -> None:
        """Run the cells afresh, and call the answers that have `cases`."""
        cases = json.loads(json.dumps(cases))  # The job is read before NumPy can be imported.
        job = self.job | {"cells": cells, "cases": cases, "forgiving": forgiving, "stopped": []}
        calls: dict[str, list[Call]] = {name: [] for name in cases}
        self.failures, is_done = {}, False
        while not is_done:
            self.check_time()
            with self.sandbox.start() as process:
                is_done = self._follow(process, job, calls)
        for name in cases:
            self.calls[name] += reversed(calls[name])

    def check_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise Held(f"The code was still running after {self.allowed:g} seconds. {TRIED_AGAIN}")

    def _follow(self, process: Process, job: dict[str, Any], calls: dict[str, list[Call]]) -> bool:
        """Record what one process reports. False if it stopped before the end."""
        assert process.stdin and process.stdout
        cell, answer, said, room = None, "", b"", MOST_REPORTED_BYTES
        cells, cases = [*job["cells"], ""], job["cases"]
        watchdog = Watchdog(process, self.sandbox, self.deadline)
        with suppress(OSError), process.stdin as stream:
            stream.write(pickle.dumps(job))  # Only what goes in is pickled.
        while line := process.stdout.readline(room):
            room -= len(line)
            try:
                match json.loads(line):
                    case {"cell": int(index), "answer": str(name)} if 0 <= index < len(cells):
                        cell, answer = index, name if name in cases else ""
                        watchdog.begin(object() if answer else cell)
                    case {"error": str(error), "line": str(at)} if cell is not None:
                        failure = Failure(cells[cell], _text(at), "exception", _text(error))
                        self.failures[cell] = failure
                    case {"of": str(name), "seed": str(seed)} as call if cell is not None:
                        practice = _outcomes(call["practice"], self.problems[name].cases(seed))
                        marking = _outcomes(call["marking"], cases[name])
                        calls[name].append(Call(seed, practice, marking, call["by_check"]))
                    case {"lacks": str(what)}:
                        self.lacks.add(what)
                    case {"done": True}:
                        return True
            except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
                if cell is not None:
                    break
                said = (said + line)[-1000:]
        if cell is None:
            raise CannotRun(said.decode(errors="replace").strip() or "Python did not start")
        why = watchdog.passed or _CRASHED
        if why == _TOO_LONG_BY_THE_CLOCK:
            self.kept_waiting.add(answer)
        if (cell, answer) in job["stopped"]:
            again = f" {TRIED_AGAIN}" * bool(self.kept_waiting)
            raise Held(f"The code keeps stopping Python, outside any one cell or answer.{again}")
        job["stopped"].append((cell, answer))
        if answer:
            lost = [Outcome((), *why)]
            practice = lost * len(self.problems[answer].cases(0))
            calls[answer].append(Call("0", practice, lost * len(cases[answer])))
        else:
            self.failures[cell] = Failure(cells[cell], "", *why)
        return False


def _outcomes(sent: Any, cases: list[Case]) -> list[Outcome]:
    """What the process sent for these cases. Raises an error if it has any other form."""
    outcomes = []
    for (parts, mistake, reason), _ in zip(sent, cases, strict=True):
        arrays = tuple(np.frombuffer(b64decode(data)).reshape(shape) for shape, data in parts)
        outcomes.append(Outcome(arrays, _text(mistake)[:40] if mistake else None, _text(reason)))
    return outcomes


def _text(value: object) -> str:
    return str(value)[:600].encode(errors="replace").decode()


class Watchdog:
    """Looks at a process ten times a second while its output is open, and ends it at a limit.

    `passed` then has the mistake, and the reason to give.
    """

    def __init__(self, process: Process, limits: Sandbox, deadline: float) -> None:
        self.process, self.limits, self.deadline = process, limits, deadline
        self.step: object = None
        self.family: list[psutil.Process] = []
        self.until = time.monotonic() + _START_SECONDS
        self.passed: tuple[str, str] | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def begin(self, step: object) -> None:
        """Charge the processor time to this step from now on, on top of what it had before."""
        patience = max(WAITING_FACTOR * self.limits.seconds, 5)
        self.step, self.until = step, min(time.monotonic() + patience, self.deadline)
        if not self.family:  # Bubblewrap runs Python as its grandchild.
            with suppress(psutil.Error):
                parent = psutil.Process(self.process.pid)
                self.family = [parent, *parent.children(recursive=True)]

    def _watch(self) -> None:
        seconds, megabytes = self.limits.seconds, self.limits.megabytes
        most_bytes = (megabytes + _DENOS_OWN_MEGABYTES) << 20
        spent: dict[object, float] = defaultdict(float)
        used = 0.0
        while not self.passed:
            time.sleep(0.1)
            if not self.process.stdout or self.process.stdout.closed:
                return
            if time.monotonic() > self.until:
                self.passed = _TOO_LONG_BY_THE_CLOCK
            with suppress(psutil.Error):
                before, used = used, sum(sum(one.cpu_times()[:2]) for one in self.family)
                spent[step := self.step] += used - before if before else 0  # Starting is free.
                if spent[step] > seconds:
                    self.passed = "timeout", f"It ran past the time limit of {seconds:g} seconds."
                if sum(one.memory_info().rss for one in self.family) > most_bytes:
                    self.passed = "crash", f"It used more than {megabytes} MB of memory."
        end(self.process)
