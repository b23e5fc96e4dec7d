import subprocess

import pytest
from toy_course import write_toy_course


@pytest.fixture(scope="session")
def toy(course, tmp_path_factory):
    """The built site of the toy course."""
    root = write_toy_course(tmp_path_factory.mktemp("toy"))
    result = course("build", root)
    assert result.returncode == 0, result.stderr
    return root / "_build/html"


@pytest.fixture
def open_slide(open_page):
    """`open_slide(deck, name)` is a page that shows that slide, before its first step."""

    def show(deck, name):
        page = open_page(f"{deck.as_uri()}#/slide-{name}", viewport={"width": 1280, "height": 720})
        page.evaluate("deckReady")
        return page

    return show


@pytest.fixture(scope="session")
def pages(need):
    """`pages(pdf)` is the text of each page, as poppler reads it."""

    def read(pdf):
        command = [need("pdftotext"), "-layout", pdf, "-"]
        text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return [" ".join(page.split()) for page in text.split("\f")[:-1]]

    return read
