"""Print the decks, one page to a slide, with every step shown."""

from pathlib import Path

from playwright.sync_api import Page

from course_tools.paths import deck_path, deck_pdf_path
from course_tools.slides.browser import chromium, open_deck

# A link into the site would hold the address of this computer's copy.
UNLINK = """document.querySelectorAll('.slides a[href^=".."]')
    .forEach(link => link.removeAttribute("href"))"""


def as_pdf(deck: Page) -> bytes:
    deck.evaluate(UNLINK)
    deck.evaluate("window.Explorers?.showPrinted()")
    return deck.pdf(prefer_css_page_size=True, print_background=True)


def print_decks(site: Path) -> None:
    with chromium() as browser:
        for deck in sorted(site.glob(deck_path("*"))):
            faults: list[str] = []
            with open_deck(browser, deck, faults) as page:
                pdf = as_pdf(page)
            if faults:
                raise ValueError("\n".join([f"{deck} did not load cleanly:", *faults]))
            target = site / deck_pdf_path(deck.stem)
            target.write_bytes(pdf)
            print(target)
