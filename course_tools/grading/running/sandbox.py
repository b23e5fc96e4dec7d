"""Where a student's code runs: in bubblewrap, in Pyodide, as another user, or on trust."""

import errno
import os
import platform
import shutil
import struct
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from course_tools.files import library_folders
from lecture_code.problems import sets
from lecture_code.problems.selfcheck import TIME_LIMIT

Kind = Literal["bubblewrap", "pyodide", "unprivileged", "trust"]
Process = subprocess.Popen[bytes]

_LIBRARY, _ENGINE, _FIGURES = (folder.resolve() for folder in library_folders())
_INSIDE = Path(__file__).resolve().with_name("inside")
COURSE = {
    "lecture_code": _LIBRARY,
    "lecture_engine": _ENGINE,
    "chapters/figures": _FIGURES,
    "exercises/sets": sets.FOLDER,
    "course_tools/grading/running/inside": _INSIDE,
}
"""The folders of the course that a submission sees, by their places under /course."""
_PROGRAM = "course_tools/grading/running/inside/student.py"
_TOOLS = _INSIDE.parents[3]
# The interpreter itself, and not a virtual environment's link to it or copy of it.
_PYTHON = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
_SYSTEM = ["/usr/lib", "/usr/lib64", "/usr/local/lib", "/lib", "/lib64", "/etc/alternatives"]
_ENVIRONMENT = {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "DENO_NO_UPDATE_CHECK": "1",
    "NO_COLOR": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONWARNINGS": "ignore",
    "MALLOC_ARENA_MAX": "1",
    **{f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL")},
}
# For each processor: its code in seccomp, the number of clone, and the calls that are refused
# (fork and vfork where they exist, then shmget and msgget, whose memory no limit would count).
_SYSTEM_CALLS = {
    "x86_64": (0xC000003E, 56, (57, 58, 29, 68)),
    "aarch64": (0xC00000B7, 220, (194, 186)),
}


class CannotRun(OSError):
    """The fault is with this computer, and not with a submission."""


@dataclass(frozen=True)
class Sandbox:
    """The limits on one submission. `private` folders stay hidden wherever they lie."""

    kind: Kind = "bubblewrap"
    seconds: float = TIME_LIMIT
    megabytes: int = 2048
    private: tuple[Path, ...] = ()
    command: tuple[str, ...] = ()
    """What starts Pyodide. `trial.try_out` fills it in."""

    @property
    def name(self) -> str:
        names = {"pyodide": "Pyodide under Deno", "trust": "no sandbox, on trust"}
        return names.get(self.kind, self.kind)

    @property
    def path(self) -> list[str]:
        """What `student.py` adds to `sys.path`."""
        ours = ["/course"] if self.kind == "bubblewrap" else [_LIBRARY.parent, _TOOLS]
        return [] if self.kind == "pyodide" else [*map(str, [*ours, *package_folders()])]

    @contextmanager
    def start(self) -> Iterator[Process]:
        """A new process of `student.py`, which is ended on leaving the block."""
        with ExitStack() as stack:
            # -S leaves out .pth files, by which an editable install would add the whole checkout.
            command = [str(_PYTHON), "-S", "-P", "-B"]
            folder, descriptors = None, []
            if self.kind == "bubblewrap":
                rules = stack.enter_context(tempfile.TemporaryFile(buffering=0))
                rules.write(_one_process_only())
                rules.seek(0)
                descriptors = [rules.fileno()]
                command = [*self._bubblewrap(rules.fileno()), *command, f"/course/{_PROGRAM}"]
            else:
                scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
                folder = stack.enter_context(scratch)
                command = [*self.command] or [*command, str(_TOOLS / _PROGRAM)]
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=folder,
                env=environment(folder or "/tmp"),
                pass_fds=descriptors,
                start_new_session=self.kind != "pyodide",  # Deno should end with the terminal.
            )
            stack.enter_context(suppress(BrokenPipeError))
            stack.enter_context(process)
            stack.callback(end, process)
            yield process

    def _bubblewrap(self, rules: int) -> list[str]:
        if not (program := shutil.which("bwrap")):
            raise CannotRun("bwrap is not on the PATH")
        # Never a whole prefix: that can be a home directory, or the checkout itself.
        python = [Path(sys.base_prefix, "lib"), Path(sysconfig.get_path("stdlib"))]
        folders = [*map(Path, _SYSTEM), *python, *package_folders()]
        shown = {form for one in folders if one.is_dir() for form in (one, one.resolve())}
        shown |= {_PYTHON, Path("/etc/ld.so.cache")}
        outermost = sorted(one for one in shown if shown.isdisjoint(one.parents))
        command = [program, "--unshare-all", "--unshare-user", "--disable-userns"]
        command += ["--die-with-parent", "--cap-drop", "ALL", "--seccomp", str(rules)]
        command += ["--size", str(64 << 20), "--tmpfs", "/tmp", "--dev", "/dev", "--proc", "/proc"]
        for path in map(str, outermost):
            command += ["--ro-bind-try", path, path]
        for secret in sorted(one.resolve() for one in self.private if one.exists()):
            for folder in outermost:
                if secret.is_relative_to(folder.resolve()):
                    place = str(folder / secret.relative_to(folder.resolve()))
                    cover = ["--size", "4096", "--tmpfs"] if secret.is_dir() else None
                    command += [*(cover or ["--ro-bind", os.devnull]), place]
        for place, folder in COURSE.items():
            command += ["--ro-bind-try", str(folder), f"/course/{place}"]
        for place in ("/dev", "/proc", "/"):
            command += ["--remount-ro", place]
        return [*command, "--chdir", "/tmp"]


def end(process: Process) -> None:
    """Kill a process from `Sandbox.start`, and anything that it started."""
    if sys.platform != "win32" and process.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, 9)
    process.kill()


def environment(home: str) -> dict[str, str]:
    """All the environment variables of a student's process. Deno stores its data in `home`."""
    kept = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
    return _ENVIRONMENT | kept | dict.fromkeys(("HOME", "USERPROFILE", "DENO_DIR"), home)


def package_folders() -> list[Path]:
    """Where the packages that an answer can import are installed."""
    folders = map(Path, sys.path)
    return [one.absolute() for one in folders if one.name in ("site-packages", "dist-packages")]


def _one_process_only() -> bytes:
    """A seccomp filter that allows threads and no new processes.

    The memory limit applies to each process, and RLIMIT_NPROC does not bind root.
    """
    if platform.machine() not in _SYSTEM_CALLS:
        raise CannotRun(f"the sandbox does not know the processor {platform.machine()}")
    processor, clone, refused = _SYSTEM_CALLS[platform.machine()]
    load, if_equal, if_at_least, if_bits, result = 0x20, 0x15, 0x35, 0x45, 0x06
    allow = (result, 0, 0, 0x7FFF0000)
    refuse = (result, 0, 0, 0x50000 | errno.EPERM)
    unknown = (result, 0, 0, 0x50000 | errno.ENOSYS)
    clone3, clone_thread, x32_calls = 435, 0x10000, 0x40000000
    # Each line is (operation, lines to skip if true, lines to skip if false, operand).
    program = [(load, 0, 0, 4), (if_equal, 1, 0, processor), refuse]
    program += [(load, 0, 0, 0), (if_at_least, 0, 1, x32_calls), refuse]
    program += [(if_equal, 0, 1, clone3), unknown]  # The C library then falls back on clone.
    for call in refused:
        program += [(if_equal, 0, 1, call), refuse]
    program += [(if_equal, 0, 3, clone), (load, 0, 0, 16), (if_bits, 1, 0, clone_thread)]
    return b"".join(struct.pack("HBBI", *line) for line in [*program, refuse, allow])
