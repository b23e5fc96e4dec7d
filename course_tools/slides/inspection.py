"""`course slides`: visit every slide with all of its steps shown, and say what is wrong."""

import re
from pathlib import Path

from playwright.sync_api import Page

from course_tools.paths import DECK_FOLDER, deck_path
from course_tools.site.build import build
from course_tools.slides.browser import chromium, open_deck

BORROWING = re.compile(r"\{slide-from\}|^@[\w-]+/", re.MULTILINE)
FAULTS = Path(__file__).with_name("faults.js")
SHOW_SLIDE = """index => {
    Reveal.slide(index);
    while (Reveal.nextFragment());
    document.getAnimations().forEach(animation => animation.finish());
    return Reveal.getCurrentSlide().id.replace(/^slide-/, "");
}"""
LEFT_OUT = "[...document.querySelectorAll('meta[name=left-out]')].map(meta => meta.content)"


def check_decks(course: Path, out: Path | None, chapters: list[str]) -> int:
    names = [Path(chapter).stem for chapter in chapters]
    sources = (path for name in names for path in course.glob(f"chapters/{name}.md"))
    needs_whole_book = any(BORROWING.search(path.read_text("utf-8")) for path in sources)
    site = build(course, out, only=[] if needs_whole_book else names)
    status = 0
    with chromium() as browser:
        for deck in [site / deck_path(name) for name in names] or sorted(site.glob(deck_path("*"))):
            if not deck.exists():
                raise ValueError(
                    f"{deck.stem} has no {{slide}}, or is not in _toc.yml: see docs/building.md"
                )
            pictures = site.parent / DECK_FOLDER / deck.stem
            for old in pictures.glob("*.png"):
                old.unlink()
            faults: list[str] = []
            with open_deck(browser, deck, faults) as page:
                faults += slide_faults(page, pictures)
                count = page.evaluate("Reveal.getTotalSlides()")
            print(f"{deck}: {count} slides", *faults or ["no faults"], pictures, sep="\n  ")
            status |= bool(faults)
    return status


def slide_faults(page: Page, pictures: Path | None = None) -> list[str]:
    """The faults of an open deck, one a line. `pictures` is a folder for a PNG of each slide."""
    script = FAULTS.read_text(encoding="utf-8")
    faults = [f"left out: {slide}" for slide in page.evaluate(LEFT_OUT)]
    for index in range(page.evaluate("Reveal.getTotalSlides()")):
        name = page.evaluate(SHOW_SLIDE, index)
        faults += [f"slide {index + 1} ({name}): {fault}" for fault in page.evaluate(script)]
        if pictures:
            page.screenshot(path=pictures / f"{index + 1:02}.png")
    return faults
