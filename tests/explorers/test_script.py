"""explorers.js on a slow link, offline, after Back, and driven by a deck."""

import shutil
from contextlib import ExitStack
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import Error, expect

from course_tools.explorers import STATIC, as_html, frames
from lecture_code.explore import Choice, Slider, Switch, explorer

SHOWN = """() => [...document.querySelectorAll("img")]
    .map(image => image.complete && image.naturalWidth ? image.src.split("/").pop() : "broken")
    .concat(document.querySelector(".explorer-readout").textContent)"""
ELEMENT = "document.querySelector('.explorer')"
expect.set_options(timeout=30_000)
pytestmark = pytest.mark.firefox_too


@explorer(
    caption="A toy.",
    printed={"height": 4, "flip": True},
    height=Slider("height", [1, 2, 3, 4, 5]),
    colour=Choice("colour", ["red", "blue"]),
    flip=Switch("flip"),
)
def toy(view, height, colour, flip):
    for foot in (0, 6):
        ax = view.panel(alt=f"{height} high.", xlim=(0, 1), ylim=(0, 6), axes=False, size=(2, 2))
        ax.plot([flip, 1 - flip], [foot, height], color=colour)
    return f"{height} {colour} {flip}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    return shutil.copytree(STATIC, folder, dirs_exist_ok=True)


@pytest.fixture(scope="module")
def expected(folder):
    """What `SHOWN` should give in each state of the page, which this writes."""
    drawn = list(frames.draw(toy, folder))
    (folder / "away.html").write_text("Elsewhere")
    (folder / "index.html").write_text(
        '<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="explorers.css">'
        f'{as_html(toy, drawn, "")}<script src="explorers.js"></script>',
        encoding="utf-8",
    )
    return {s: [*f["files"], f["readout"]] for s, f in zip(toy.states(), drawn, strict=True)}


@pytest.fixture(scope="module")
def address(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def tab_of():
    """One tab for each browser, since opening one costs more than a test."""
    with ExitStack() as tabs:
        yield cache(lambda browser: tabs.enter_context(browser.new_context()).new_page())


@pytest.fixture
def page(browser, tab_of, address, expected, folder, tmp_path):
    """The page at an address of its own, so that nothing is cached or restored."""
    (folder / tmp_path.name).symlink_to(folder)
    page, errors = tab_of(browser), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(f"{address}{tmp_path.name}/")
    settled(page)
    yield page
    page.unroute_all(behavior="ignoreErrors")
    assert not errors


def settled(page):
    page.wait_for_selector(".explorer:not([data-status=loading])")
    return page.evaluate(SHOWN)


def test_on_a_slow_link_everything_changes_at_once_and_the_last_move_wins(page, expected):
    held = {}
    page.route("**/*.webp", lambda route: held.update({Path(route.request.url).name: route}))

    def deliver(file):
        for _ in range(1000):
            if file not in held:
                page.wait_for_timeout(30)
        with page.expect_event("requestfinished", lambda request: request.url.endswith(file)):
            held[file].continue_()

    page.get_by_role("slider").press("End")
    page.get_by_role("slider").press("ArrowLeft")
    expect(page.get_by_text("Loading…")).to_be_visible()
    expect(page.locator(".explorer-value")).to_have_text("4")
    expect(page.locator(".explorer-status")).to_have_css("opacity", "0.3")
    deliver(expected[3, 0, 0][0])
    assert page.evaluate(SHOWN) == expected[0, 0, 0]
    deliver(expected[3, 0, 0][1])
    assert settled(page) == expected[3, 0, 0]
    for file in expected[4, 0, 0][:2]:
        deliver(file)
    assert settled(page) == expected[3, 0, 0]
    expect(page.get_by_text("Loading…")).to_be_hidden()


@pytest.mark.parametrize(
    "retry",
    [
        lambda page: page.get_by_role("button", name="Try again").click(),
        lambda page: page.evaluate("dispatchEvent(new Event('online'))"),
    ],
)
def test_a_failure_is_shown_over_the_last_whole_frame_and_can_be_mended(page, expected, retry):
    page.route(f"**/{expected[4, 0, 0][1]}", lambda route: route.abort())
    page.get_by_role("slider").press("End")
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded")
    assert page.evaluate(SHOWN) == expected[0, 0, 0]
    page.unroute_all()
    retry(page)
    assert settled(page) == expected[4, 0, 0]
    expect(page.get_by_role("alert")).to_be_hidden()


def test_frames_fetched_ahead_need_no_connection(page, expected):
    page.evaluate("Explorers.fetchAhead()")
    page.route("**/*", lambda route: route.abort())
    for state, shown in expected.items():
        assert page.evaluate(f"state => Explorers.set({ELEMENT}, state)", list(state))
        assert page.evaluate(SHOWN) == shown
        assert page.evaluate(f"Explorers.state({ELEMENT})") == list(state)


def test_back_restores_every_kind_of_control(page, address, expected):
    page.get_by_role("slider").press("End")
    page.get_by_label("blue").check()
    page.get_by_label("flip").check()
    page.goto(f"{address}away.html")
    page.go_back()
    expect(page.locator(".explorer-value")).to_have_text("5")
    assert settled(page) == expected[4, 1, 1]


def test_a_deck_hears_of_a_persons_moves_and_not_of_its_own(page, expected):
    page.evaluate(
        "heard = []; addEventListener('explorer-change', e => heard.push(e.detail.state))"
    )
    page.evaluate("Explorers.showPrinted()")
    assert page.evaluate(SHOWN) == expected[3, 0, 1]
    page.get_by_label("blue").check()
    assert page.evaluate("heard") == [[3, 1, 1]]
    for state in ([5, 0, 0], [0, 0], [0.5, 0, 0]):
        with pytest.raises(Error, match="toy has no state"):
            page.evaluate(f"Explorers.set({ELEMENT}, {state})")
    assert settled(page) == expected[3, 1, 1]


def test_paper_gets_the_printed_state_unless_the_reader_has_moved(page, expected):
    def fire(event):
        page.evaluate(f"dispatchEvent(new Event('{event}'))")
        return settled(page)

    assert fire("beforeprint") == expected[3, 0, 1]
    assert fire("afterprint") == expected[0, 0, 0]
    page.get_by_label("blue").check()
    assert fire("beforeprint") == fire("afterprint") == expected[0, 1, 0]
