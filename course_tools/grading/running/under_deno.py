"""The sandbox for every system: the page's Pyodide under Deno, which may read two folders only.

One holds Pyodide and the packages, and the other the course's code. Both are made once, in the
cache, with their bytecode: to compile it at every start would take three times as long.
"""

import shutil
import subprocess
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from deno import find_deno_bin
from filelock import FileLock

from course_tools.files import digest
from course_tools.grading.running.sandbox import COURSE, CannotRun, environment
from course_tools.page.packages import Unavailable, fetch

# IPython, what some version of it imports, and tqdm. They are pure Python, so our own copies serve.
_COPIED = """IPython traitlets pygments ipython_pygments_lexers prompt_toolkit wcwidth decorator
stack_data executing asttokens pure_eval typing_extensions tqdm"""


def command(megabytes: int) -> tuple[str, ...]:
    """The command that runs `student.py`. The first call fetches and prepares what it needs."""
    try:
        fetched = fetch().resolve()
    except Unavailable as error:
        raise CannotRun(f"Pyodide cannot be fetched: {error}") from None
    packages = fetched.with_name(f"marking-{fetched.name}-{version('ipython')}")
    course = packages / "courses" / digest(*COURSE.values())
    with FileLock(fetched.with_name("marking.lock")):
        if not (course / "ready").exists():
            print("Preparing Pyodide for marking", flush=True)
            for place, source in COURSE.items():
                _copy(source, course / place)
            if not (packages / "ready").exists():
                _install(fetched, packages)
            compiling = _deno(packages, course, "bytecode", "write")
            variables = environment(home=str(packages / "deno"))
            done = subprocess.run(compiling, env=variables, capture_output=True)
            if done.returncode:
                raise CannotRun(f"Deno said: {done.stderr.decode(errors='replace')[:1000]}")
            for compiled in packages.glob("site/python_stdlib.zip"):
                compiled.replace(packages / "pyodide" / compiled.name)
            (packages / "ready").touch()
            (course / "ready").touch()
    return _deno(packages, course, "student", megabytes=megabytes)


def _install(fetched: Path, packages: Path) -> None:
    _copy(fetched / "pyodide", packages / "pyodide")
    for wheel in fetched.glob("*/*.whl"):
        shutil.unpack_archive(wheel, packages / "site", "zip")
    for spec in filter(None, map(find_spec, _COPIED.split())):
        source = Path(str(spec.origin))
        source = source.parent if spec.submodule_search_locations else source
        _copy(source, packages / "site" / source.name)


def _copy(source: Path, place: Path) -> None:
    if source.is_dir():
        left_out = shutil.ignore_patterns(".*", "__pycache__")
        shutil.copytree(source, place, ignore=left_out, dirs_exist_ok=True)
    elif source.is_file():
        shutil.copy(source, place)


def _deno(
    packages: Path, course: Path, module: str, *rights: str, megabytes: int = 2048
) -> tuple[str, ...]:
    """The command that calls a module's `main`, with the right to read the two folders."""
    folders = [packages / "pyodide", packages / "site", course]
    listed = ",".join(str(one).replace(",", ",,") for one in folders)
    # Optimising is put off, since for most submissions it costs more than it saves.
    flags = f"--wasm-max-mem-pages={min(16 * megabytes, 2**16)},--wasm-tiering-budget=1000000000"
    return (
        *(find_deno_bin(), "run", f"--v8-flags={flags}"),
        *(f"--no-{what}" for what in ("prompt", "remote", "npm", "config", "lock", "code-cache")),
        *(f"--allow-{right}={listed}" for right in ("read", *rights)),
        *map(str, (Path(__file__).with_suffix(".mjs"), packages, course)),
        f"from course_tools.grading.running.inside.{module} import main; main()",
    )
