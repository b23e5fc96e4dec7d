"""The printed book's pages: its parts and chapters, and code and tables that fit the paper."""

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from course_tools.internals import chapter_number, escape_tex, thebibliography

MOST_LINES = 36  # a page holds about 50; a longer listing may break
COLUMNS = 84  # after which a line is continued on the next
MOST_ROWS = 15  # a longer table may break


def latex(source: str) -> nodes.raw:
    return nodes.raw("", source, format="latex")


def _numbering(app: Sphinx, docname: str) -> nodes.raw:
    """Number a chapter, and so its sections and equations, only as the site does."""
    if number := chapter_number(app.env, docname):
        depth, prefix = 1, r"\thechapter."
        counter = rf"\setcounter{{chapter}}{{{number[0] - 1}}}"
    else:
        depth, prefix, counter = -2, "", ""
    return latex(
        rf"\setcounter{{secnumdepth}}{{{depth}}}{counter}"
        rf"\addtocontents{{toc}}{{\protect\setcounter{{tocdepth}}{{{max(depth, 0)}}}}}"
        rf"\gdef\theequation{{{prefix}\arabic{{equation}}}}"
    )


def arrange_chapters(app: Sphinx, book: nodes.document, root: str) -> dict[str, nodes.Element]:
    """Make the front page a chapter, and start a part at each caption. Returns the chapters."""
    parts = {
        toctree["includefiles"][0]: toctree["caption"]
        for toctree in app.env.tocs[root].findall(addnodes.toctree)
        if toctree.get("caption") and toctree["includefiles"]
    }
    for node in book.findall(nodes.Element):  # Sphinx joins the pages without setting these
        for child in node.children:
            child.parent = node
    chapters = {page["docname"]: page for page in book.findall(addnodes.start_of_file)}
    for chapter in chapters.values():
        chapter.parent.remove(chapter)
    front = next(book.findall(nodes.section))
    # Sphinx takes the outermost section for the book itself, and prints no heading for it.
    whole = nodes.section("", nodes.title("", app.config.html_title))
    front.parent.replace(front, whole)
    chapters = {root: front} | chapters
    for docname, chapter in chapters.items():
        if caption := parts.get(docname):
            whole += latex(rf"\setcounter{{secnumdepth}}{{-2}}\part{{{escape_tex(caption)}}}")
        whole += [_numbering(app, docname), chapter]
    # Sphinx moves the list of references to the very end; put it back on its page.
    for references in list(book.findall(thebibliography)):
        if home := chapters.get(next(references.findall(nodes.citation))["docname"]):
            references.parent.remove(references)
            home += references
    return chapters


def keep_code_whole(page: nodes.Element) -> None:
    """Keep each short listing on one page, and each cell of them with what it shows."""
    cells = [cell for cell in page.findall(nodes.container) if "cell" in cell["classes"]]
    for block in [*cells, *page.findall(nodes.literal_block)]:
        listings = (code.astext().splitlines() for code in block.findall(nodes.literal_block))
        if all(sum(1 + len(line) // COLUMNS for line in one) <= MOST_LINES for one in listings):
            whole = [latex(r"\begin{together}"), block, latex(r"\end{together}")]
            block.parent.replace(block, whole)


def fit_tables(page: nodes.Element) -> None:
    for table in page.findall(nodes.table):
        rows = list(table.findall(nodes.row))
        for empty in [words for words in table.findall(nodes.paragraph) if not words.children]:
            empty.parent.remove(empty)  # it would take two lines
        if len(rows) > MOST_ROWS and isinstance(table.parent, nodes.section):
            # A table that may break wraps its lines only if it is given its columns' widths.
            table["classes"] += ["longtable", "colwidths-given"]
            for column, *cells in zip(table.findall(nodes.colspec), *rows, strict=False):
                column["colwidth"] = round(max(len(cell.astext()) for cell in cells) ** 0.6) or 1
