"""Trying the sandbox, and what to tell an instructor whose computer cannot start it."""

import compileall
import shutil
from contextlib import suppress
from pathlib import Path

from course_tools.grading.running.runner import Runner
from course_tools.grading.running.sandbox import SHARED, CannotRun, Sandbox

APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")

_TOO_OLD = """\
This bubblewrap is older than 0.8, as Ubuntu 22.04's is, and cannot close the sandbox.
Put a newer bwrap first on the PATH: conda-forge's package `bubblewrap`, or one that you build
from github.com/containers/bubblewrap."""
_APPARMOR = """\
AppArmor refuses user namespaces to programs that have no profile, as on Ubuntu 24.04.
Give bubblewrap one:
  echo 'abi <abi/4.0>, profile bwrap {program} flags=(unconfined) {{ userns, }}' |
    sudo tee /etc/apparmor.d/bwrap
  sudo apparmor_parser --replace /etc/apparmor.d/bwrap"""
_NO_NAMESPACES = """\
The system refuses bubblewrap user namespaces, as Docker does by default.
Grade outside the container, or ask its administrator to allow them."""


def try_out(sandbox: Sandbox, set_name: str) -> None:
    """Raise `CannotRun`, with the cause and its cure, if this computer can run nobody's code."""
    for folder in SHARED:
        compileall.compile_dir(folder, quiet=2)  # Or each sandbox would compile it anew.
    try:
        Runner(sandbox, set_name, {}).run([], {})
    except CannotRun as error:
        if sandbox.kind != "bubblewrap":
            raise
        raise CannotRun(
            f"There is no sandbox to run students' code in: {str(error).rstrip('.')}.\n"
            f"{_cure(str(error))}The other choices are:\n"
            f"  - let Gradescope run the code: course gradescope {set_name}\n"
            "  - add --trust-submissions, to run it with access to your files and network."
        ) from None


def _cure(error: str) -> str:
    if not (program := shutil.which("bwrap")):
        return "On Linux, install bubblewrap 0.8 or later: sudo apt install bubblewrap\n"
    if "Unknown option" in error:
        return _TOO_OLD + "\n"
    if error.startswith("bwrap:") and ("permi" in error.lower() or "namespace" in error):
        with suppress(OSError):
            if APPARMOR_SWITCH.read_text().strip() == "1":
                return _APPARMOR.format(program=Path(program).resolve()) + "\n"
        return _NO_NAMESPACES + "\n"
    return ""
