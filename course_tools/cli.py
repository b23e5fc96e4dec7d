"""The `course` command: read the options, and call the subcommand's function with them."""

import os
import pkgutil
import sys
from collections.abc import Sequence
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from course_tools.options import parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand, and return the exit status."""
    if isinstance(sys.stdout, TextIOWrapper):  # Windows' cp1252 lacks many letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _call(**vars(parser().parse_args(argv))) or 0
    except ModuleNotFoundError as error:
        print(f'course: {error}. In the course folder, run: pip install ".[book]"', file=sys.stderr)
    except (OSError, ValueError) as error:
        print(f"course: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1


def _call(function: str, folder: Path | None = None, **options: Any) -> int | None:
    """Call the function. It is imported late, so `--help` is quick and `--course` takes effect."""
    if folder:
        options["course"] = folder
    if function.startswith("grading"):
        _prepare_for_grading(options.pop("course", Path()))
    return pkgutil.resolve_name(f"course_tools.{function}")(**options)


def _prepare_for_grading(course: Path) -> None:
    """Take the problems from the instructor's copy of the course, as `course build` does."""
    if (course / "lecture_code/problems").is_dir():
        sys.path.insert(0, str(course.resolve()))
    elif course != Path():
        raise ValueError(f"{course} is not a copy of the course: it has no lecture_code/problems.")
    for library in ("OPENBLAS", "OMP", "MKL"):  # Each core has a judge of its own.
        os.environ[f"{library}_NUM_THREADS"] = "1"
