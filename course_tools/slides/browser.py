"""Open decks in the Chromium that is on PATH."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
QUIET = (
    "--disable-quic",
    "--disable-gpu",
    # Each window would spend a second on its unseen address bar. This switch replaces
    # Playwright's own, so the last two lines repeat what matters of that.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
    "AimEnabled,HttpsUpgrades,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,Translate,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding",
)


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, NAMES)), None)


@contextmanager
def chromium() -> Iterator["Browser"]:
    from playwright.sync_api import sync_playwright

    path = find_chromium()
    if path is None:
        raise FileNotFoundError("chromium is not on PATH. On Debian: apt install chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


@contextmanager
def open_deck(browser: "Browser", deck: Path, faults: list[str]) -> Iterator["Page"]:
    """A deck, ready to show. Leaving adds its errors, and its requests to hosts, to `faults`."""
    requests = []
    with browser.new_page(viewport={"width": 1280, "height": 720}, offline=True) as page:
        page.on("request", lambda request: requests.append(request.url))
        page.goto(deck.as_uri())
        page.evaluate("deckReady")
        page.wait_for_function("[...document.images].every(image => image.complete)")
        yield page
        logged = (line for line in page.console_messages() if line.type == "error")
        errors = [*page.page_errors(), *(f"{line.text} {line.location['url']}" for line in logged)]
    faults += [f"console error: {error}" for error in errors]
    faults += [f"request to another host: {url}" for url in requests if url.startswith("http")]
