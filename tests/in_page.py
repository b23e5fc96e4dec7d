"""What a reader does on a page whose cells run."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect

ROOT = Path(__file__).parents[1]
PAGES = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text("utf-8"))
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True}
LONG = 600_000  # milliseconds: no test fails because the machine is slow
PASTE = """(field, text) => field.dispatchEvent(Object.assign(
  new Event("paste", {bubbles: true, cancelable: true}), {clipboardData: {getData: () => text}}))"""
ENDED = """(result, patience) => new Promise((resolve, reject) => {
  const look = () => result.ariaBusy === "false" && resolve();
  new MutationObserver(look).observe(result, {attributes: true});
  look();
  setTimeout(reject, patience, new Error("the cell has not ended"));
})"""

expect.set_options(timeout=60_000)


def page_data(path):
    """What the build told the scripts of this page."""
    found = re.search(r'id="page-data"[^>]*>(.*?)</script>', path.read_text("utf-8"), re.DOTALL)
    return json.loads(found[1]) if found else {}


def button(box, name):
    return box.get_by_role("button", name=name, exact=True)


def part(page, name):
    """The box of a problem or a question."""
    labels = f'[aria-label="Code for {name}"], [aria-label="Proof for {name}"]'
    return page.locator(".runnable", has=page.locator(labels))


def field(box):
    """The editor itself, which loads when the pointer comes to it."""
    box.scroll_into_view_if_needed()
    box.locator(".code-box, .proof-input").dispatch_event("pointerenter")
    return box.locator(".cm-content, .proof-input textarea")


def write(box, text):
    field(box).focus()
    box.page.keyboard.press("ControlOrMeta+a")
    if box.locator(".cm-content").count():  # In Firefox, `insert_text` adds a line there.
        field(box).evaluate(PASTE, text)
    else:
        box.page.keyboard.insert_text(text)


def text_of(box):
    lines = (
        "e => e.value ?? [...e.querySelectorAll('.cm-line')].map(l => l.textContent).join('\\n')"
    )
    return field(box).evaluate(lines)


def finished(box):
    """The output, once the cell has ended."""
    box.locator(".cell-result").evaluate(ENDED, LONG)
    return "\n".join(box.locator(".cell-result > :is(pre, .failure)").all_text_contents())


def run(box, text=None):
    """Press Run or Check, and give the output."""
    if text is not None:
        write(box, text)
    box.locator("button.primary").dispatch_event("click")
    return finished(box)


def download(page, folder):
    with page.expect_download() as started:
        button(page, "Download my notebook").first.click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def upload(page, path):
    """Gives what the page says of it."""
    panel = page.locator(".set-panel").first
    status = panel.locator(".cell-status")
    status.evaluate("e => e.textContent = ''")
    panel.locator("input[type=file]").set_input_files(path)
    expect(status).not_to_be_empty()
    return status.text_content()
