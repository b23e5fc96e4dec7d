"""Watching an answer as it runs, for calls to our constructions and for starting a process.

The sandbox allows no second process, so the self-check must not pass an answer that needs one.
"""

import os
import sys
import traceback
from functools import cache
from types import FrameType
from typing import Any

import lecture_code

TOOLS = ["Network", "activation", "Activation", "parallel", "side_by_side", "affine", "compose"]
TOOLS += ["certify"]
"""An answer may call the modules that define these, and the parts of the engine that serve them."""
LIBRARY = ("lecture_code", "lecture_engine")
ENGINE_PARTS = ("arguments", "numbers", "formulas", "layers", "certify")

_STARTS_A_PROCESS = frozenset(
    {("multiprocessing.process", "start"), ("subprocess", "_execute_child")}
    # These need shared memory, even for threads, and the sandbox has none.
    | {(f"multiprocessing.{part}", "__init__") for part in ("pool", "queues", "heap")}
    | {(os.name, name) for name in ("fork", "forkpty", "system", "posix_spawn", "posix_spawnp")}
)


class Watch:
    """Notes what is borrowed, and whether a process starts, inside a `with` block.

    Only the call that enters the library is judged: a tool may use whatever it needs.
    """

    borrowed = ""
    started_a_process = False
    _entry: FrameType | None = None

    def __enter__(self) -> None:
        self._previous = sys.getprofile()
        sys.setprofile(self._notice)

    def __exit__(self, *_: object) -> None:
        sys.setprofile(self._previous)

    def _notice(self, frame: FrameType, event: str, value: Any) -> None:
        if event == "call":
            module, function = frame.f_globals.get("__name__"), frame.f_code.co_name
            if self._entry is None and str(module).startswith(LIBRARY) and module != __name__:
                self._entry = frame
                if not (self.borrowed or function == "<module>" or is_allowed(module)):
                    self.borrowed = f"{module}.{function}"
        elif event == "c_call":
            module, function = value.__module__, value.__name__
        else:
            if event == "return" and frame is self._entry:
                self._entry = None
            return
        if (module, function) in _STARTS_A_PROCESS and not _loading_a_package(frame):
            self.started_a_process = True


@cache
def is_allowed(module: Any) -> bool:
    """Whether this module of the library defines a tool, or serves one."""
    if module == "lecture_code" or module.removeprefix("lecture_engine.").startswith(ENGINE_PARTS):
        return True
    return any(getattr(lecture_code, name).__module__ == module for name in TOOLS)


def _loading_a_package(frame: FrameType) -> bool:
    """Some packages ask the system about itself as they load, and do without if it refuses."""
    return any(one.f_code.co_name == "_find_and_load" for one, _ in traceback.walk_stack(frame))
