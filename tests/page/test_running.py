"""Running cells as a reader does: editing, Reset, Stop, the keyboard, and what it costs."""

import gzip
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from in_page import PAGES, PHONE, button, field, finished, page_data, run, text_of, write
from playwright.sync_api import expect

from course_tools.slides.browser import NAMES, QUIET

RUNTIME = (".whl", ".wasm", ".asm.mjs", ".zip")


@pytest.fixture(scope="module")
def chapters(site):
    """Those that have plenty of cells, the lightest first."""
    paths = {name: site / f"{name}.html" for name in PAGES}
    data = {name: page_data(path) for name, path in paths.items()}
    found = [name for name in PAGES if data[name].get("kind") == "chapter"]
    found = [name for name in found if len(data[name]["parts"]) > 8]
    return sorted(found, key=lambda name: paths[name].stat().st_size)


def cells(page):
    return page.locator(".runnable:not(details *)")


def size(site, paths):
    return sum(len(gzip.compress((site / path[1:]).read_bytes(), 6)) for path in paths)


@pytest.mark.firefox_too
def test_a_reader_edits_runs_stops_and_resets(site, host, open_page, chapters):
    page = open_page(host.url(chapters[0]))
    first = cells(page).first
    second = page.locator(".runnable:has(.cell_output):not(details *)").nth(1)
    book = text_of(second)
    assert not [path for path in host.asked if path.endswith(RUNTIME)]

    # A host that answers with some other page, as a hotel's network does.
    host.instead["numpy"] = 200, b"<h1>Please log in</h1>"
    assert "may want you to log in" in run(first, "import lecture_code as lc")
    host.instead.clear()
    assert run(first, "import lecture_code as lc\nlc.multiply(eps=0.1, R=1).neurons") == "4"
    runtime = {path for path in host.asked if path.endswith(RUNTIME)}
    assert 15e6 < size(site, runtime) < 19.6e6  # The rest of the 20 MB is for our scripts.
    assert not [path for path in runtime if "sympy" in path or "mpmath" in path]
    expect(first).to_contain_text("32 bits")

    # The cell above counts as it now stands. So a result goes when that cell changes.
    helper = "areas = []\ndef note(side):\n    areas.append(side**2)\n    return side\n"
    write(first, helper + "side = note(3)\narea = sum(areas)")
    expect(second).to_have_class(re.compile("edited"))
    assert run(second, "print('<b>area</b>', area)") == "<b>area</b> 9"
    expect(second.locator(".cell_output")).to_be_hidden()
    assert run(second, "x = 1\nassert area == 10, 'no'").splitlines() == [
        f"In {second.locator('.cell-name').text_content()}, line 2:",
        "    assert area == 10, 'no'",
        "AssertionError: no",
    ]
    write(first, "area = 1 / 0")
    expect(second.locator(".printed")).to_have_count(0)
    label = first.locator(".cell-name").text_content()
    assert "NameError" in run(second, "area")
    expect(second).to_contain_text(f"In {label}, above: ZeroDivisionError")
    assert "No module named 'scipy'" in run(second, "import scipy.optimize")
    expect(second).to_contain_text("needs SciPy")
    assert second.locator(".cell-note a").get_attribute("href").endswith(f"{chapters[0]}.ipynb")

    write(first, "6 * 7")
    write(second, "while True: print('on and on')")
    page.keyboard.press("Shift+Enter")
    expect(second.locator(".printed")).to_contain_text("on and on")
    button(first, "Run").click()
    expect(first).to_contain_text("Waiting for another cell")
    button(second, "Stop").click()
    expect(second.locator(".cell-status")).to_have_text("Stopped.")
    assert finished(first) == "42"

    button(second, "Reset").click()
    assert text_of(second) == book
    expect(second.locator(".cell_output")).to_be_visible()
    expect(second.locator(".cell-result")).to_be_empty()
    button(second, "Undo").click()
    assert text_of(second) == "while True: print('on and on')"

    host.instead["mpmath"] = 200, b"<h1>Please log in</h1>"
    quarter = "import mpmath\nmpmath.mpf(1) / 4"
    assert "none-any.whl could not be downloaded" in run(first, quarter)
    host.instead.clear()
    assert run(first) == "mpf('0.25')"


def test_python_is_downloaded_once_for_the_whole_book(host, playwright, need, chapters, tmp_path):
    launch = playwright.chromium.launch_persistent_context  # with a cache on the disk
    host.skip_typesetting()
    with launch(tmp_path, executable_path=need(*NAMES), args=QUIET) as context:
        page = context.pages[0]
        for name in chapters[:2]:
            page.goto(host.url(name))
            assert run(cells(page).first, "import mpmath\nmpmath.mpf(1) / 4") == "mpf('0.25')"
    runtime = [path for path in host.asked if path.endswith(RUNTIME)]
    assert len(runtime) == len(set(runtime)) == 8


def test_a_private_window_fetches_nothing_twice(site, host, chromium, chapters):
    host.skip_typesetting()
    with chromium.new_page() as page:  # Its cache is in memory, and takes no large file.
        page.goto(host.url(chapters[0]))
        host.asked.clear()
        assert run(cells(page).first, "6 * 7") == "42"
    fetched = [path for path in host.asked if "/in-page/" in path or path.endswith(".whl")]
    assert len(fetched) == len(set(fetched)) and size(site, fetched) < 20e6


@pytest.mark.parametrize(
    ("file", "status", "cause"),
    [
        ("numpy", 404, "refuse files that end in .whl"),
        ("does_size_matter", 403, "answered 403"),
        ("python_stdlib.zip", 503, "error 503"),
        ("pyodide.asm.wasm", 404, "refuse files that end in .wasm"),
        ("pyodide.mjs", 200, "sends .mjs files as text/html"),
    ],
)
def test_a_refused_file_is_named_with_the_cause(
    file, status, cause, site, host, chromium, chapters
):
    (path,) = (one for one in site.rglob(f"{file}*.*" if "." not in file else file))
    host.skip_typesetting()
    host.instead[path.name] = status, path.read_bytes() if status == 200 else b""
    (worker,) = site.rglob("in-page/**/worker.js")
    patient = worker.read_text("utf-8").replace("SLOW_START = 20_000", "SLOW_START = 1e9")
    assert "SLOW_START = 1e9" in patient  # so that it is never the wait that finds the fault
    with chromium.new_page() as page:  # It logs an error, which `open_page` would not allow.
        page.route(
            "**/worker.js", lambda it: it.fulfill(body=patient, content_type="text/javascript")
        )
        page.goto(host.url(chapters[0]))
        said = run(cells(page).first)
    assert said.startswith(f"{path.name} could not be downloaded") and cause in said


def test_a_policy_that_forbids_webassembly_is_named(host, chromium, chapters):
    host.skip_typesetting()
    host.policy = host.policy.replace("'wasm-unsafe-eval'", "")
    with chromium.new_page() as page:
        page.goto(host.url(chapters[0]))
        assert "content security policy" in run(cells(page).first).lower()


def test_the_download_shows_its_progress(visit, chapters):
    page = visit(chapters[0])
    box = cells(page).first
    box.locator(".cell-status").evaluate(
        "e => { window.said = []; new MutationObserver(() => said.push(e.textContent))"
        ".observe(e, {childList: true}) }"
    )
    button(box, "Run").click()
    page.wait_for_function("() => new Set(said.filter(text => text.includes(' MB'))).size > 3")
    assert page.evaluate("said.find(text => text.includes(' MB'))").startswith("Loading")
    button(box, "Stop").dispatch_event("click")


@pytest.mark.firefox_too
def test_the_keyboard_is_never_trapped(host, open_page, chapters):
    host.skip_typesetting()
    page = open_page(host.url(chapters[0]))
    box = cells(page).first
    book = text_of(box)
    button(box, "Run").focus()
    page.keyboard.press("Shift+Tab")
    expect(field(box)).to_be_focused()
    page.keyboard.press("Tab")
    expect(button(box, "Run")).to_be_focused()
    assert text_of(box) == book
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("if x:\ny")
    page.keyboard.press("Tab")
    assert text_of(box) == "if x:\n        y"
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(button(box, "Run")).to_be_focused()


def test_what_is_typed_before_the_editor_has_loaded_is_kept(visit, chapters):
    page, held = visit(chapters[0]), []
    page.route("**/codemirror.js", lambda route: held.append(route))
    box = cells(page).first
    box.locator("textarea").fill("early")
    page.keyboard.press("ArrowLeft")
    while not held:
        page.wait_for_timeout(50)
    held[0].continue_()
    expect(box.locator(".cm-content")).to_be_focused()
    page.keyboard.type("!")
    assert text_of(box) == "earl!y"


def test_from_a_file_the_button_says_how_to_serve_the_site(site, host, open_page, chapters):
    a_set = next(name for name in PAGES if page_data(site / f"{name}.html").get("kind") == "set")
    for name, label in ((chapters[0], "Run"), (a_set, "Check")):
        page = open_page(site / f"{name}.html")
        button(page, label).first.click()
        expect(page.locator("article")).to_contain_text("python3 -m http.server")
        # A file's page may be given storage that keeps nothing, so it must take no work.
        expect(page.locator("article :is(textarea, [contenteditable], [type=file])")).to_have_count(
            0
        )


@pytest.mark.parametrize("kind", ["chapter", "laboratory", "set"])
def test_the_heaviest_page_is_light_and_accessible_on_a_phone(kind, site, host, open_page):
    paths = [site / f"{name}.html" for name in PAGES]
    paths = [path for path in paths if page_data(path).get("kind") == kind]
    heaviest = max(paths, key=lambda path: path.stat().st_size).relative_to(site)
    page = open_page(host.url(heaviest.with_suffix("").as_posix()), color_scheme="dark", **PHONE)
    page.wait_for_load_state("networkidle")
    files = [site / path[1:] for path in set(host.asked)]
    assert sum(len(gzip.compress(file.read_bytes(), 6)) for file in files) < 1.5e6
    assert any("@codemirror" in path for path in host.asked) == (kind == "set")
    text_of(cells(page).first)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    checked = Axe().run(page, context=".runnable, .set-panel, .cell-note").response["violations"]
    assert not [(one["id"], one["nodes"][0]["html"]) for one in checked]


def test_slides_and_notebooks_carry_no_buttons(site, host):
    for path in [*site.glob("slides/*.html"), *site.glob("notebooks/*/*.ipynb")]:
        assert "in-page/" not in path.read_text("utf-8")
