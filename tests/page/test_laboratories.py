"""A laboratory is done, kept and handed in with only a browser."""

import nbformat
import pytest
from in_page import PAGES, download, page_data, part, run, text_of, upload, write
from playwright.sync_api import expect

LABORATORIES = [name for name in PAGES if name.startswith("chapters/lab-")]


@pytest.mark.parametrize("name", LABORATORIES)
def test_every_task_has_a_cell_and_no_cell_needs_a_notebook(name, site, visit):
    page = visit(name)
    expect(page.locator(".set-panel")).to_have_count(2)
    expect(page.locator(".exercise + .runnable")).to_have_count(page.locator(".exercise").count())
    assert not any(one["lacks"] for one in page_data(site / f"{name}.html")["parts"])


@pytest.mark.skipif("chapters/lab-stencils" not in PAGES, reason="it is left out of the course")
def test_work_is_kept_downloaded_and_brought_back(visit, host, open_page, tmp_path):
    page = visit("chapters/lab-stencils")
    task, given = page.locator(".exercise + .runnable").first, part(page, "cell 1")
    edited, mine = text_of(given) + "\nshift = 1", "P(3, [(shift + a, 0) for a, _ in central], w)"
    mine = f"# Our prediction: order 1\nw = [1, -2, 1]\n{mine}"
    mine = (
        f"import sys\nprint('\\r1 of 2\\r      \\r', end='', file=sys.stderr)\n{mine}"  # progress
    )
    write(given, edited)
    assert run(task, mine) == "x**3"
    page.reload()
    assert (text_of(given), text_of(task)) == (edited, mine)
    expect(task.locator(".printed")).to_have_text("x**3")

    file = download(page, tmp_path)
    notebook = nbformat.read(file, as_version=4)
    nbformat.validate(notebook)
    install, first, second, *rest = (one for one in notebook.cells if one.cell_type == "code")
    assert "_packed_wheel" in install.source and (first.source, second.source) == (edited, mine)
    assert [one.get("data") for one in second.outputs] == [{"text/plain": "x**3"}]
    assert not any(cell.outputs for cell in (first, *rest))

    other = open_page(host.url("chapters/lab-stencils"))
    assert "did not come from this page" in upload(
        other, host.site / "notebooks/chapters/lab-stencils.ipynb"
    )
    assert upload(other, file).startswith("Brought in 2 answers.")
    assert text_of(other.locator(".exercise + .runnable").first) == mine
