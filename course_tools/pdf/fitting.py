"""Fit code and tables to the page, so that no matrix is cut in two and no column is lost."""

from docutils import nodes

from course_tools.pdf.layout import latex

MOST_LINES = 36  # a page holds about 50; a longer listing may break
COLUMNS = 84  # after which a line is continued on the next
MOST_ROWS = 15  # a longer table may break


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
