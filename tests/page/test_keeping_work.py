"""A student's work on a set is never lost, and their text stays text. No Python runs here."""

import json
import os
import random
import signal
from pathlib import Path

import pytest
from in_page import PAGES, button, download, part, text_of, upload, write
from playwright.sync_api import expect

from course_tools.problems.notebooks import notebook
from course_tools.slides.browser import NAMES, QUIET
from lecture_code.problems import SET_NAMES, problem_set

SET, *OTHERS = [problem_set(name) for name in SET_NAMES if f"exercises/{name}" in PAGES]
PAGE = f"exercises/{SET.name}"
CODE, MORE_CODE, PROOF = SET.problems[0].name, SET.problems[1].name, SET.questions[0].name
ANSWER = f"def {CODE}(*case):\n    return 'σ </script> \\\\ 😀'\n"
ARGUMENT = "  Let $x_1 < y_2$.\n\nThen *so*.\n"
# Only our own scripts are refused, since Sphinx's would log an error.
NO_STORAGE = """for (const name of %s) {
  const real = window[name];
  Object.defineProperty(window, name, { get() {
    if (new Error().stack.includes("/in-page/")) throw new DOMException("refused", "SecurityError");
    return real;
  } });
}"""
NO_ANSWER = """indexedDB.open = () =>
  Object.assign(Object.create(IDBOpenDBRequest.prototype), { addEventListener() {} })"""


@pytest.fixture
def page(visit):
    return visit(PAGE)


def work(page):
    return text_of(part(page, CODE)), text_of(part(page, PROOF))


def begin(page):
    write(part(page, CODE), ANSWER)
    write(part(page, PROOF), ARGUMENT)


def stored(page):
    return page.evaluate("""new Promise(done => {
      indexedDB.open("does-size-matter-work").onsuccess = ({target: {result}}) =>
        result.transaction("values").objectStore("values").getAll().onsuccess =
          event => done(event.target.result)
    })""")


def sources(file):
    return [cell["source"] for cell in json.loads(file.read_bytes())["cells"]]


def earlier(box):
    box.get_by_text("Earlier versions").click()
    expect(box.locator(".versions pre").first).to_be_visible()
    return box.locator(".versions pre").all_text_contents()


@pytest.mark.firefox_too
def test_work_survives_a_reload_and_a_reset_and_stays_in_its_course(host, open_page):
    host.skip_typesetting()
    page = open_page(host.url(PAGE))
    blank = work(page)
    begin(page)
    page.reload()
    assert work(page) == (ANSWER, ARGUMENT)
    for name in (CODE, PROOF):
        button(part(page, name), "Reset").click()
    assert work(page) == blank
    button(part(page, PROOF), "Undo").click()
    page.reload()
    assert work(page) == (blank[0], ARGUMENT)
    assert earlier(part(page, CODE)) == [ANSWER]
    button(part(page, CODE), "Restore").click()
    assert work(page) == (ANSWER, ARGUMENT)
    page.goto(host.url(PAGE, course="another"))
    assert work(page) == blank


@pytest.mark.parametrize("name", [CODE, PROOF])
def test_text_that_is_pasted_over_can_be_had_back(name, page):
    texts = ["a = 1", "b = 2", "c = 3 # and much longer than it was", "c = 3", "x"]
    for text in texts:
        write(part(page, name), text)
    page.reload()
    assert earlier(part(page, name)) == texts[-2::-1]


def test_typing_and_erasing_keep_only_the_text_before_the_erasing(page):
    part(page, PROOF).locator("textarea").focus()
    page.keyboard.type("So it is odd.")
    for _ in "odd.":
        page.keyboard.press("Backspace")
    page.keyboard.type("even.")
    assert earlier(part(page, PROOF)) == ["So it is odd."]


def test_no_run_of_edits_loses_a_character(page):
    """Each text is a draft, or can be had from one by deleting."""
    draw, texts = random.Random(0), [""]
    for _ in range(400):
        text, at = texts[-1], draw.randint(0, len(texts[-1]))
        put, taken = draw.choice([(1, 0), (1, 0), (4, 0), (0, 1), (0, 1), (0, 5), (1, 1), (3, 3)])
        texts.append(text[:at] + "".join(draw.choices("abcdefgh", k=put)) + text[at + taken :])
    kept = page.evaluate(
        """async texts => {
          const script = document.querySelector("script[src*='start.js']").src;
          const drafts = new (await import(new URL("drafts.js", script))).Drafts();
          texts.forEach(text => drafts.save("part", {text}));
          return drafts.of("part").map(draft => draft.text);
        }""",
        texts,
    )

    def is_within(text, draft):
        rest = iter(draft)
        return all(letter in rest for letter in text)

    assert kept[0] == texts[-1] and len(kept) < len(texts)
    assert all(any(is_within(text, draft) for draft in kept) for text in texts)


def test_two_tabs_keep_in_step_and_overwrite_nothing(page):
    other, deaf = page.context.new_page(), page.context.new_page()
    deaf.add_init_script(
        "window.BroadcastChannel = class { postMessage() {} };"
        "addEventListener('visibilitychange', event => event.stopPropagation(), true)"
    )
    for tab in (other, deaf):
        tab.goto(page.url)
        work(tab)
    page.bring_to_front()
    begin(page)
    other.bring_to_front()
    expect(part(other, PROOF).locator("textarea")).to_have_value(ARGUMENT)
    deaf.bring_to_front()
    write(part(deaf, PROOF), "Obvious.")
    deaf.reload()
    assert work(deaf) == (ANSWER, "Obvious.")
    assert earlier(part(deaf, PROOF)) == [ARGUMENT]


def test_work_survives_a_crash_of_the_whole_browser(host, playwright, need, tmp_path):
    def start():
        launch = playwright.chromium.launch_persistent_context
        page = launch(tmp_path, executable_path=need(*NAMES), args=QUIET).pages[0]
        page.goto(host.url(PAGE))
        return page

    host.skip_typesetting()
    page = start()
    begin(page)
    while len(stored(page)) < 2:
        page.wait_for_timeout(50)
    session = page.context.browser.new_browser_cdp_session()
    processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
    with page.context.expect_event("close"):
        os.kill(next(one["id"] for one in processes if one["type"] == "browser"), signal.SIGKILL)
    page = start()
    assert work(page) == (ANSWER, ARGUMENT)
    page.context.close()


def test_work_survives_a_site_in_which_its_problem_has_changed_or_gone(page, host, site):
    begin(page)
    html = (site / f"{PAGE}.html").read_text("utf-8")
    html = html.replace("Your code here.", "Mended.").replace(PROOF, "renamed")
    host.instead[f"{PAGE}.html"] = 200, html.encode()
    page.goto(f"{page.url}?again")
    assert text_of(part(page, CODE)) == ANSWER
    assert "Mended." in text_of(part(page, MORE_CODE))
    assert page.locator(".set-panel pre").text_content() == ARGUMENT


@pytest.mark.parametrize("refused", [["localStorage"], ["indexedDB"]])
def test_either_kind_of_storage_will_do(refused, page):
    page.add_init_script(NO_STORAGE % refused)
    page.reload()
    begin(page)
    page.wait_for_timeout(500)
    page.reload()
    assert work(page) == (ANSWER, ARGUMENT)
    expect(page.locator(".storage-warning")).not_to_contain_text("will not store")


@pytest.mark.parametrize(
    "fault", [NO_STORAGE % ["indexedDB"], NO_ANSWER], ids=["refused", "never answers"]
)
def test_a_database_that_fails_on_a_later_visit_hides_no_answer(fault, page, tmp_path):
    write(part(page, CODE), "first = 1")
    begin(page)
    page.wait_for_function("() => !JSON.stringify(localStorage).includes('first = 1')")
    later = page.context.new_page()
    later.add_init_script(fault)
    later.goto(page.url)
    assert work(later) == (ANSWER, ARGUMENT)
    expect(later.get_by_role("alert")).to_contain_text("earlier work may be missing")
    assert ANSWER in sources(download(later, tmp_path))
    write(part(later, CODE), "third = 3")
    page.reload()
    assert earlier(part(page, CODE)) == [ANSWER, "first = 1"]
    expect(page.locator(".storage-warning")).to_be_empty()


def test_a_student_can_erase_their_work_and_only_by_meaning_to(page):
    other = page.context.new_page()
    other.goto(page.url)
    page.bring_to_front()
    blank = work(page)
    write(part(page, CODE), "first = 1")
    begin(page)
    button(page, "Erase my work").first.click()
    button(page, "Keep it").click()
    page.reload()
    assert work(page) == (ANSWER, ARGUMENT)
    button(page, "Erase my work").first.click()
    with page.expect_event("load"), other.expect_event("load"):
        button(page, "Erase for good").click()
    assert work(page) == work(other) == blank
    assert stored(page) == [] and "-answer" not in page.evaluate("JSON.stringify(localStorage)")


@pytest.mark.parametrize("lasts", [True, False])
def test_the_page_says_if_lasting_storage_is_refused(lasts, page):
    page.add_init_script(f"navigator.storage.persist = async () => {json.dumps(lasts)}")
    page.reload()
    begin(page)
    expect(page.get_by_text("so it may be lost")).to_be_visible(visible=not lasts)


def test_a_frame_warns_offers_a_tab_and_claims_no_download(page, host):
    allowed = "allow-scripts allow-same-origin allow-popups"
    html = f'<iframe sandbox="{allowed}" src="{page.url}" width=1100 height=650></iframe>'
    host.instead["portal"] = 200, html.encode()
    with page.context.browser.new_page() as portal:  # The blocked download logs an error.
        portal.goto(host.url("portal"))
        frame = portal.frame_locator("iframe")
        expect(frame.locator(".in-frame")).to_contain_text("your work may be lost")
        frame.get_by_label(f"Proof for {PROOF}", exact=True).fill("Framed.")
        button(frame, "Download my notebook").first.click()
        expect(frame.locator(".set-panel").first).to_contain_text("was asked to save")
        button(frame, "Show it as text").click()
        cells = json.loads(frame.locator(".set-panel textarea").input_value())["cells"]
        assert any("".join(cell["source"]).endswith("Framed.") for cell in cells)
        with portal.expect_popup() as tab:
            frame.get_by_role("link", name="tab of its own").click()
        assert text_of(part(tab.value, PROOF)) == "Framed."
        expect(tab.value.locator(".in-frame")).to_have_count(0)


def test_a_browser_that_stores_nothing_says_so_at_once(page, tmp_path):
    page.add_init_script(NO_STORAGE % ["localStorage", "indexedDB"])
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("will not store your work")
    begin(page)
    expect(page.get_by_role("alert")).to_be_in_viewport()
    assert ANSWER in sources(download(page, tmp_path))


def test_storage_that_fills_up_says_so(page):
    begin(page)
    page.evaluate("""() => { Storage.prototype.setItem = IDBObjectStore.prototype.put = () => {
      throw new DOMException("full", "QuotaExceededError") } }""")
    write(part(page, PROOF), "More.")
    expect(page.get_by_role("alert")).to_contain_text("will not store your work")


def test_a_saved_total_does_not_bring_back_its_old_code(page, tmp_path):
    blank = sources(download(page, tmp_path))
    key = f"does-size-matter-work /course/ {SET.name} total 1-2"
    draft = {"format": 1, "key": key, "part": "total", "time": 1, "text": "old()"}
    page.evaluate("draft => localStorage.setItem(draft.key, JSON.stringify(draft))", draft)
    page.reload()
    assert sources(download(page, tmp_path)) == blank


def test_work_stored_in_format_1_opens_and_a_later_format_is_left_alone(page):
    text = (Path(__file__).parent / "format-1.json").read_text("utf-8")
    for name, value in {"SET": SET.name, "CODE": CODE, "PROOF": PROOF}.items():
        text = text.replace(name, value)
    drafts = json.loads(text)
    drafts.append(drafts[-1] | {"format": 2, "key": drafts[-1]["key"] + "0", "text": "Later."})
    work(page)
    page.evaluate(
        """all => new Promise(done => indexedDB.open("does-size-matter-work").onsuccess = event => {
          const change = event.target.result.transaction("values", "readwrite");
          all.forEach(one => change.objectStore("values").put(JSON.stringify(one), one.key));
          change.oncomplete = () => done();
        })""",
        drafts,
    )
    page.reload()
    assert work(page) == (f"def {CODE}():\n    return 2", "By $σ'' \\ne 0$.")
    expect(part(page, CODE).locator(".printed")).to_contain_text("0 of 10 points")
    expect(part(page, CODE)).to_contain_text("may have changed since this saved result")
    assert earlier(part(page, CODE)) == [f"def {CODE}():\n    return 1"]
    expect(page.get_by_role("alert")).to_contain_text("later version")


def test_a_download_brings_the_work_back_on_another_machine(page, host, open_page, tmp_path):
    begin(page)
    file = download(page, tmp_path)
    other = open_page(host.url(PAGE))
    write(part(other, PROOF), "An attempt of my own.")
    write(part(other, MORE_CODE), "only_here = 1")
    assert upload(other, file).startswith("Brought in 2 answers.")
    other.reload()
    assert work(other) == (ANSWER, ARGUMENT)
    assert text_of(part(other, MORE_CODE)) == "only_here = 1"
    assert earlier(part(other, PROOF)) == ["An attempt of my own."]


def test_a_notebook_from_jupyter_is_read_and_a_wrong_file_changes_nothing(page, tmp_path):
    def cell(kind, source, **rest):
        return {"cell_type": kind, "source": source.splitlines(True), **rest}

    cells = notebook(SET)["cells"]
    at = {one.pop("id"): i for i, one in enumerate(cells)}  # as some programs do
    printed = [{"output_type": "stream", "name": "stdout", "text": ["<i>a</i>\n", "b\n"]}]
    cells[at[f"{CODE}-check"]]["outputs"] = printed
    changes = {
        at[f"{CODE}-answer"]: [
            cell("code", "helper = 1"),
            cell("code", ANSWER.replace("\n", "\r\n")),
        ],
        at[f"{PROOF}-answer"]: [
            cell("markdown", f"**Answer to `{PROOF}`**\n\nFirst."),
            cell("markdown", "Second.", attachments={"scan.png": {}}),
        ],
    }
    cells = [new for i, one in enumerate(cells) for new in changes.get(i, [one])]
    file = tmp_path / "mine.ipynb"
    file.write_text(json.dumps({"cells": cells}), encoding="utf-8-sig")
    assert "1 other cell or picture has no place" in upload(page, file)
    expected = f"helper = 1\n\n{ANSWER}", "First.\n\nSecond."
    assert work(page) == expected
    expect(part(page, CODE).locator(".printed")).to_have_count(0)  # Other code may have given it.

    wrong = {
        file.read_bytes()[:-40]: "cut short",
        b"": "not a Jupyter notebook",
        b'{"cells": [null]}': "not a Jupyter notebook",
        json.dumps(notebook(SET)).encode(): "no answers in it",
    } | {json.dumps(notebook(other)).encode(): "not a notebook of the set" for other in OTHERS[:1]}
    for content, reason in wrong.items():
        file.write_bytes(content)
        assert reason in upload(page, file)
    assert work(page) == expected


def test_hints_open_one_at_a_time_with_no_python(page, host):
    hints = page.locator("section", has=part(page, CODE)).last.locator(".problem-hint")
    expect(hints).to_have_count(len(SET.problems[0].hints))
    for number, hint in enumerate(SET.problems[0].hints):
        expect(hints.locator("p:visible")).to_have_count(number)
        hints.nth(number).locator("summary").first.click()
        expect(hints.nth(number).locator("p").first).to_have_text(hint)
    assert not [path for path in host.asked if path.endswith(".whl")]
