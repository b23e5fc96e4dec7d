"""One page as a notebook that reads properly and runs by itself, away from the book."""

import re
from functools import partial
from html import escape
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from docutils import nodes
from nbformat import NotebookNode, validate
from nbformat.v4 import new_markdown_cell, new_output
from selectolax.lexbor import LexborHTMLParser
from sphinx.application import Sphinx

from course_tools.site.execution import built_notebook, is_executed
from course_tools.site.first_cell import first_cell
from course_tools.site.identity import Identity
from course_tools.site.markdown import prose_between_cells
from course_tools.site.wheel import wheel_in

FOLDER = "notebooks"
WIDGET = "application/vnd.jupyter.widget-view+json"
CITATION = ".bibtex-citation a[title]"  # whose tooltip is the whole entry


def notebook_path(docname: str) -> str:
    """Where a page's notebook is on the site. A set must not overwrite its chapter in Downloads."""
    return f"{FOLDER}/{docname}{'-problems' * docname.startswith('exercises/')}.ipynb"


def shown_cells(doctree: nodes.document) -> list[int]:
    """The positions in the notebook of those code cells whose code or output is on the page."""
    boxes = doctree.findall(nodes.container)
    return [box["cell_index"] for box in boxes if box.get("nb_element") == "cell_code"]


def page_notebook(app: Sphinx, docname: str, body: str, shown: list[int]) -> NotebookNode:
    """The notebook of a page, from its finished HTML and its `shown_cells`."""
    notebook = built_notebook(app, docname)
    address = app.config.html_baseurl
    install = first_cell(wheel_in(Path(app.outdir, FOLDER)), address and f"{address}{FOLDER}/")
    if is_executed(app, docname):  # a chapter, and not a problem set
        cells = _chapter_cells(app, docname, body, [notebook.cells[i] for i in shown])
        for key in set(notebook.metadata) - {"kernelspec", "language_info"}:
            del notebook.metadata[key]
        install.execution_count = 1
    else:
        cells = [_relinked(app, docname, cell) for cell in notebook.cells]
    notebook.cells, notebook.nbformat_minor = [install, *cells], 5
    for position, cell in enumerate(notebook.cells):
        if is_executed(app, docname) or cell is install or "id" not in cell:
            cell.id = f"cell-{position}"
    notebook.cells.append(_credit(app.config.course_identity))
    validate(notebook)
    return notebook


def _credit(identity: Identity) -> NotebookNode:
    """The site's footer. By its class, grading knows that it is not the student's writing."""
    words = escape(f"From “{identity.title}”. {identity.notice} {identity.credit}")
    words = words.replace("$", "<span>&#36;</span>")  # Or Jupyter would typeset what follows.
    return new_markdown_cell(f'<p class="course-credit"><small>{words}</small></p>', id="credit")


def _address(app: Sphinx, docname: str, href: str) -> str:
    """Where a link leads from outside the book: to the published site, or nowhere."""
    if urlsplit(href).scheme:
        return href
    return app.config.html_baseurl and urljoin(f"{app.config.html_baseurl}{docname}.html", href)


def _relinked(app: Sphinx, docname: str, cell: NotebookNode) -> NotebookNode:
    """A problem set's cell, whose links to the book's sources lead to its pages."""

    def relink(link: re.Match[str]) -> str:
        address = _address(app, docname, f"{link['page']}.html{link['anchor'] or ''}")
        page = urljoin(f"/{docname}", link["page"]).removeprefix("/")
        is_there = address and page in app.env.found_docs
        return f"[{link['text']}]({address})" if is_there else link["text"]

    if cell.cell_type == "markdown":
        pattern = r"\[(?P<text>[^\[\]]+)\]\((?P<page>[\w./-]+)\.(?:md|ipynb)(?P<anchor>#[\w-]+)?\)"
        cell.source = re.sub(pattern, relink, cell.source)
    return cell


def _chapter_cells(
    app: Sphinx, docname: str, body: str, code: list[NotebookNode]
) -> list[NotebookNode]:
    """The page's prose around its code cells, and then the works that it cites."""
    page = LexborHTMLParser(body)
    cited = dict.fromkeys(f"- {link.attrs['title']}" for link in page.css(CITATION))
    in_folds = {cell.mem_id for cell in page.css(".dropdown div.cell")}
    folded = [cell.mem_id in in_folds for cell in page.css("div.cell")]
    pictures = {name: Path(app.srcdir, path) for path, name in app.builder.images.items()}
    first, *later = prose_between_cells(page, partial(_address, app, docname), pictures)
    cells = _sections(first)
    for count, (cell, is_folded, prose) in enumerate(zip(code, folded, later, strict=True), 2):
        cells += [_code_cell(cell, count, is_folded), *_sections(prose)]
    return cells + _sections("## References\n\n" + "\n".join(cited) if cited else "")


def _sections(prose: str) -> list[NotebookNode]:
    pieces = re.split(r"\n\n(?=#{2,3} )", prose)
    return [new_markdown_cell(piece.strip()) for piece in pieces if piece.strip()]


def _code_cell(cell: NotebookNode, count: int, is_folded: bool) -> NotebookNode:
    """Fold what the page folds or leaves out. A widget's view is nothing without its kernel."""
    tags = cell.metadata.get("tags", [])
    hidden = {
        f"{part}_hidden": True
        for part, tag in (("source", "input"), ("outputs", "output"))
        if is_folded or {f"hide-{tag}", f"remove-{tag}", "hide-cell"} & set(tags)
    }
    shown = (output.get("data", {}).get("text/plain", "") for output in cell.outputs)
    if any(re.match(r"<explorer \w+ at \[\d", text) for text in shown):
        tags = [*tags, "nbval-ignore-output"]  # a run gives a live widget, where this has a still
        hint = "Run the cells down to this one, and the picture gets its controls."
        cell.outputs.insert(-1, new_output("display_data", {"text/plain": hint}))
    cell.metadata = NotebookNode({"tags": tags} if tags else {})
    if hidden:
        cell.metadata.jupyter = hidden
    if is_folded:
        cell.metadata.update(cellView="form", collapsed=True)  # the same, for Colab
    for part in (cell, *cell.outputs):
        part.get("data", {}).pop(WIDGET, None)
        if "execution_count" in part:
            part.execution_count = count
    return cell
