"""Finding a sandbox that starts on this computer."""

import compileall
from dataclasses import replace

from course_tools.grading.running import under_deno
from course_tools.grading.running.runner import Runner
from course_tools.grading.running.sandbox import COURSE, CannotRun, Sandbox


def try_out(sandbox: Sandbox, set_name: str) -> Sandbox:
    """This sandbox if it starts, or Pyodide in place of bubblewrap. Else raises `CannotRun`."""
    if sandbox.kind == "pyodide":
        sandbox = replace(sandbox, command=under_deno.command(sandbox.megabytes))
    for folder in COURSE.values():
        compileall.compile_dir(folder, quiet=2)  # Or each sandbox would compile it anew.
    try:
        Runner(sandbox, set_name, {}).run([], {})
        return sandbox
    except CannotRun as error:
        if sandbox.kind != "bubblewrap":
            raise
        first = str(error).rstrip(".")
    try:
        return try_out(replace(sandbox, kind="pyodide"), set_name)
    except OSError as error:
        raise CannotRun(
            f"There is no sandbox to run students' code in.\nBubblewrap: {first}.\n"
            f"Pyodide under Deno: {error}\nThe other choices are:\n"
            f"  - let Gradescope run the code: course gradescope {set_name}\n"
            "  - add --trust-submissions, to run it with access to your files and network."
        ) from None
