"""Fit code and tables to the page, so that no matrix is cut in two and no column is lost."""

from docutils import nodes

from course_tools.pdf.layout import latex

MOST_LINES = 36  # a page holds about 50; a longer listing may break
SHORT_CELL = 30  # lines, up to which a cell stays with what it shows
PICTURE = 22  # lines, with its caption
COLUMNS = 84  # after which a line is continued on the next
MOST_ROWS = 15  # a longer table may break


def _lines(block: nodes.Element) -> int:
    """Roughly the height of a listing, or of a cell. What else a cell shows counts as a picture."""
    listings = [code.astext() for code in block.findall(nodes.literal_block)]
    lines = sum(1 + len(line) // COLUMNS for text in listings for line in text.splitlines())
    return lines + PICTURE * len(list(block.findall(_is_picture)))


def _is_picture(node: nodes.Node) -> bool:
    return isinstance(node, nodes.image) or (isinstance(node, nodes.Element) and "explorer" in node)


def keep_code_whole(book: nodes.document) -> None:
    cells = [cell for cell in book.findall(nodes.container) if "cell" in cell["classes"]]
    whole = [cell for cell in cells if _lines(cell) <= SHORT_CELL]
    listings = [code for code in book.findall(nodes.literal_block) if _lines(code) <= MOST_LINES]
    for block in [*whole, *listings]:
        block.parent.replace(block, [latex(r"\begin{together}"), block, latex(r"\end{together}")])


def fit_tables(book: nodes.document) -> None:
    for table in book.findall(nodes.table):
        rows = list(table.findall(nodes.row))
        for empty in [words for words in table.findall(nodes.paragraph) if not words.children]:
            empty.parent.remove(empty)  # it would take two lines
        if len(rows) > MOST_ROWS and isinstance(table.parent, nodes.section):
            # A table that may break wraps its lines only if it is given its columns' widths.
            table["classes"] += ["longtable", "colwidths-given"]
            for column, *cells in zip(table.findall(nodes.colspec), *rows, strict=False):
                column["colwidth"] = round(max(len(cell.astext()) for cell in cells) ** 0.6) or 1
