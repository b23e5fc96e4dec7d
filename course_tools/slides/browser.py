"""Start the Chromium, Chrome or Edge that this computer has, and open decks in it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Error, Page, sync_playwright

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


@contextmanager
def chromium() -> Iterator[Browser]:
    """The first that starts of: a Chromium on PATH, Chrome, Edge, and Playwright's own."""
    routes: list[dict[str, Any]] = [
        {"executable_path": path} for path in map(shutil.which, NAMES) if path
    ]
    failures = []
    with sync_playwright() as playwright:
        for route in (*routes, {"channel": "chrome"}, {"channel": "msedge"}, {}):
            try:
                browser = playwright.chromium.launch(args=QUIET, **route)
            except Error as error:
                failures.append(error.message.splitlines()[0])
                continue
            yield browser
            browser.close()
            return
    raise FileNotFoundError(
        "no browser could be started. Install Chrome or Edge, or run: playwright install chromium\n"
        f"On Debian: apt install chromium\nThe first attempt ended with: {failures[0]}"
    )


@contextmanager
def open_deck(browser: Browser, deck: Path, faults: list[str]) -> Iterator[Page]:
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
