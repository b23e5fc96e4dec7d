"""Open decks in the Chromium that is on PATH."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = (
    "--disable-quic",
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
def open_deck(browser: "Browser", url: str, faults: list[str]) -> Iterator["Page"]:
    """A deck, ready to show. Console errors, and requests to any host, are added to `faults`."""
    with browser.new_context(viewport={"width": 1280, "height": 720}, offline=True) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(f"console error: {error}"))
        page.on(
            "console",
            lambda line: (
                faults.append(f"console error: {line.text} {line.location['url']}")
                if line.type == "error"
                else None
            ),
        )
        page.on(
            "request",
            lambda request: (
                faults.append(f"request to another host: {request.url}")
                if request.url.startswith("http")
                else None
            ),
        )
        page.goto(url)
        page.evaluate("deckReady")
        page.wait_for_function("[...document.images].every(image => image.complete)")
        yield page
