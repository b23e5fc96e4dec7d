"""The subcommands of `course`. Each calls a function, with its options as keyword arguments."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from functools import partial
from pathlib import Path
from typing import Any

COMMANDS = {
    "build": ("site.build:build_site", "build the site, its slides and notebooks"),
    "serve": ("serve:serve", "serve the built site to this computer"),
    "publish": ("site.publish:publish", "write what students may see to a folder"),
    "slides": ("slides.inspection:check_decks", "check decks, and picture them"),
    "pdf": ("pdf.commands:write_pdfs", "write each deck and the whole book as PDFs"),
    "problems": ("problems.commands:rewrite", "write each set's blank notebook"),
    "exam": ("exams.commands:print_exam", "print a paper's variants and mark schemes"),
    "grade": ("grading.commands:grade", "mark a class's submissions"),
    "share": ("grading.commands:share", "pack proofs for an assistant to mark in a browser"),
    "merge": ("grading.commands:merge", "take in hand marks, and update the totals"),
    "choose": ("grading.commands:choose", "say which version of a student's work counts"),
    "export": ("grading.commands:export", "return marks and feedback to Canvas or Moodle"),
    "gradescope": ("grading.commands:gradescope", "write a Gradescope autograder"),
    "held": ("grading.commands:held", "list the students who are held on Gradescope"),
}
DIR: dict[str, Any] = {"type": Path, "metavar": "DIR"}
SWITCH: dict[str, Any] = {"action": "store_true"}
MANY: dict[str, Any] = {"action": "append", "default": []}
COURSE: dict[str, Any] = DIR | {"default": Path(), "help": "the course's folder (default: here)"}


def parser() -> ArgumentParser:
    top = ArgumentParser(prog="course", description="Build, publish and grade the course.")
    subparsers = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (function, words) in COMMANDS.items():
        subparsers.add_parser(name, help=words).set_defaults(function=function)

    def option(commands: str, name: str, help: str, **settings: Any) -> None:
        for command in commands.split():
            subparsers.choices[command].add_argument(name, help=help, **settings)

    option("publish", "target", "a new or empty folder", **DIR)
    for command in ("build", "serve", "publish", "pdf"):  # DIR may stand alone, as for jupyter-book
        either = subparsers.choices[command].add_mutually_exclusive_group()
        either.add_argument("--course", **COURSE)
        either.add_argument("folder", nargs="?", type=Path, help="as --course")
    option("slides problems exam grade share merge export gradescope", "--course", **COURSE)
    option("build serve publish slides pdf", "--out", "where to build, not _build", **DIR)
    option("build", "--only", "preview these pages", nargs="+", default=(), metavar="PAGE")
    option("serve", "--port", "by default 8000, or a free one if that is taken", type=int)
    option("slides", "chapters", "default: every deck", nargs="*", metavar="CHAPTER")
    option("pdf", "--only", "write only these", choices=("slides", "book"))

    option("exam", "name", "midterm, final, or a problem set's name for its quiz", metavar="NAME")
    option("exam", "--variants", "how many (default: 1)", type=int, default=1, metavar="N")
    option("exam", "--out", "a private folder for the PDFs", **DIR, required=True)
    option("exam", "--seed", "any text (default: the one in exams/seed.txt, among the solutions)")
    option("exam grade", "--solutions", "default: exercises/solutions", **DIR)

    option("grade gradescope", "set_name", "a problem set, such as multiplication", metavar="SET")
    seconds = "processor time for one answer, or one statement of a cell (default: %(default)s)"
    option("grade gradescope", "--time-limit", seconds, type=_whole, default=20, metavar="SECONDS")
    memory, enough = "memory for one submission (default: %(default)s)", partial(_whole, least=512)
    option("grade gradescope", "--memory-limit", memory, type=enough, default=2048, metavar="MB")

    grade = partial(option, "grade")
    grade("submissions", "a folder, a Canvas zip or a Moodle zip", type=Path)
    grade("--out", "where results go", **DIR, required=True)
    grade("--jobs", "cores to use (default: all)", type=_whole, metavar="N")
    unsafe = "run students' code with no sandbox: it can read your files and use the network"
    grade("--trust-submissions", unsafe, **SWITCH)
    grade("--same", "the work named NEW is this student's", **MANY, type=_pair, metavar="NEW=ID")
    grade("--new", "this work is from a student who is not in DIR yet", **MANY, metavar="ID")
    grade("--drop-marks", "take hand-marks.csv as it stands, unmerged", **SWITCH)

    option("share merge export", "results", "the --out of `course grade`", **DIR)
    option("share", "marker", "the assistant's name, in one word")
    option("share", "--questions", "default: all", nargs="+", default=(), metavar="NAME")
    option("share", "--students", "default: all", nargs="+", default=(), metavar="ID")
    option("share", "--part", "of the students", type=_part, default=(1, 1), metavar="K/N")
    option("share", "--hide-names", "leave out names and ids", **SWITCH)
    option("merge", "files", "saved by pages, or copies of the sheet", type=Path, nargs="*")
    option("choose", "version", "its folder: DIR/students/KEY/VERSION", type=Path)

    option("export", "sheet", "the CSV file from Canvas or Moodle", type=Path)
    option("export", "--out", "default: DIR/upload.csv", type=Path, metavar="CSV")
    option("export", "--column", "the column to fill in", metavar="TITLE")
    option("export", "--scale", "fit totals to the column's maximum", action=BooleanOptionalAction)
    option("export", "--groups", "the roster of Canvas's groups", type=Path, metavar="CSV")
    option("export", "--overwrite", "replace typed marks too", **SWITCH)

    option("gradescope", "--out", "default: SET-autograder.zip", type=Path, metavar="ZIP")
    option("gradescope", "--seed-from", "use the cases of this `course grade` folder", **DIR)
    option("held", "export", "the zip from Gradescope's Export Submissions", type=Path)
    return top


def _whole(text: str, least: int = 1) -> int:
    if not (text.isdecimal() and least <= int(text) <= 1_000_000):
        raise ArgumentTypeError(f"{text!r} is not a whole number from {least} to 1000000")
    return int(text)


def _pair(text: str) -> tuple[str, str]:
    new, _, known = text.rpartition("=")
    if not (new and known):
        raise ArgumentTypeError(f"{text!r} is not of the form finn=106")
    return new, known


def _part(text: str) -> tuple[int, int]:
    which, _, parts = text.partition("/")
    if not (which.isdecimal() and parts.isdecimal() and 1 <= int(which) <= int(parts)):
        raise ArgumentTypeError(f"{text!r} is not of the form 1/2, for the first half")
    return int(which), int(parts)
