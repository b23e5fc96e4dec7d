"""`course slides`: build decks, list their faults and picture them."""

import argparse
import re
from pathlib import Path

from course_tools.options import add_build_folder, add_course

BORROWING = re.compile(r"\{slide-from\}|^@[\w-]+/", re.MULTILINE)


def add_commands(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = subparsers.add_parser(
        "slides", help="check decks for overflow and other faults, and save pictures of them"
    )
    parser.add_argument(
        "chapters", nargs="*", metavar="CHAPTER", help="check only these (default: every deck)"
    )
    add_course(parser)
    add_build_folder(parser)
    parser.set_defaults(run=check_decks)


def _borrows(course: Path, name: str) -> bool:
    """Whether a deck takes anything from another chapter, and so needs the whole book."""
    source = course / "chapters" / f"{name}.md"
    return source.is_file() and bool(BORROWING.search(source.read_text(encoding="utf-8")))


def check_decks(args: argparse.Namespace) -> int:
    from course_tools.paths import DECK_FOLDER, deck_path
    from course_tools.site.build import build
    from course_tools.slides.browser import chromium, open_deck
    from course_tools.slides.inspection import save_pictures, slide_faults

    names = [Path(chapter).stem for chapter in args.chapters]
    alone = [] if any(_borrows(args.course, name) for name in names) else names
    site = build(args.course, args.out, only=[f"chapters/{name}" for name in alone])
    decks = [site / deck_path(name) for name in names] or sorted(site.glob(deck_path("*")))
    status = 0
    with chromium() as browser:
        for deck in decks:
            if not deck.exists():
                raise ValueError(
                    f"{deck.stem} has no {{slide}}, or is not in _toc.yml: see docs/slides.md"
                )
            faults: list[str] = []
            pictures: list[bytes] = []
            with open_deck(browser, deck, faults) as page:
                faults += slide_faults(page, pictures)
            sheets = save_pictures(pictures, site.parent / DECK_FOLDER, deck.stem)
            print(f"{deck}: {len(pictures)} slides", *faults or ["no faults"], *sheets, sep="\n  ")
            status |= bool(faults)
    return status
