"""`course problems`."""

import argparse
import sys

from course_tools.options import add_course


def add_commands(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = subparsers.add_parser("problems", help="write each problem set's blank notebook")
    add_course(parser)
    parser.set_defaults(run=_problems)


def _problems(args: argparse.Namespace) -> None:
    if not (args.course / "exercises/sets").is_dir():
        raise ValueError(f"{args.course} is not a copy of the course: it has no exercises/sets.")
    sys.path.insert(0, str(args.course.resolve()))
    from course_tools.problems.checking import every_set
    from course_tools.problems.notebooks import write_notebook

    for assignment in every_set():
        print(write_notebook(assignment, args.course / "exercises"))
