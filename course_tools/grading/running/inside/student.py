"""The program that runs a student's code. It reads a job, and reports in lines of JSON.

It sets the limits that a process can set on itself, and starts a `Session`.
"""

import gc
import math
import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

NOBODY = 65534


def _limit(job: dict[str, Any]) -> None:
    if sys.platform in ("win32", "emscripten"):
        return
    import resource

    # Each refused fork leaks pipes, and the other answers must still be able to open files.
    limits = {"AS": job["megabytes"] << 20, "FSIZE": 16 << 20, "NOFILE": 1024, "CORE": 0}
    limits["CPU"] = math.ceil(job["seconds"])  # In case the supervisor is killed.
    if job["kind"] != "trust":  # On trust, the count would include the instructor's processes.
        limits["NPROC"] = 32
    for name, most in limits.items():
        with suppress(ValueError):  # A stricter limit is in force, or macOS has no such limit.
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))


def _become(user: int) -> None:
    """Give up root. Libraries under a closed folder, such as /root, stay within reach."""
    for index, folder in enumerate(map(Path, sys.path)):
        if folder.is_dir() and not all(above.stat().st_mode & 1 for above in folder.parents):
            sys.path[index] = f"/proc/self/fd/{os.open(folder, os.O_RDONLY)}"
    for module in list(sys.modules.values()):
        if hasattr(module, "__path__"):
            module.__path__ = [f"{folder}/{module.__name__}" for folder in sys.path]
    os.chown(".", user, user)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


def main() -> None:
    gc.disable()  # Looking for garbage would take a tenth of the time to start.
    job = pickle.loads(sys.stdin.buffer.read())
    sys.path += job["path"]
    if job["kind"] == "unprivileged":
        _become(NOBODY)
    from course_tools.grading.running.inside.session import Session  # Only now is it on the path.

    session = Session(job, os.fdopen(os.dup(1), "w"))
    gc.freeze()
    gc.enable()
    _limit(job)
    for name, content in job["files"].items():
        with suppress(OSError):
            Path(name).write_bytes(content)
    sys.path.append("")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    session.run()
    os._exit(0)  # Without waiting for the student's threads.


if __name__ == "__main__":
    main()
