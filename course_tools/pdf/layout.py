"""The printed book's settings, and its division into parts and chapters."""

from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config

from course_tools.internals import chapter_number, escape_tex, thebibliography
from course_tools.pdf.book import TEX_FILE

FONTS = r"""
\usepackage{mathpazo}
\defaultfontfeatures[texgyrepagella, texgyreheros]{Extension=.otf, UprightFont=*-regular,
  ItalicFont=*-italic, BoldFont=*-bold, BoldItalicFont=*-bolditalic}
\setmainfont{texgyrepagella}
\setsansfont{texgyreheros}[Scale=MatchLowercase]
\setmonofont{DejaVu Sans Mono}[Scale=0.82]
"""


def latex(source: str) -> nodes.raw:
    return nodes.raw("", source, format="latex")


def configure(app: Sphinx, config: Config) -> None:
    config.latex_engine = "xelatex"
    config.latex_documents = [(config.root_doc, TEX_FILE, "", "", "manual")]  # see cover.py
    config.latex_domain_indices = False
    config.latex_use_xindy = False
    config.latex_table_style = ["booktabs"]
    config.latex_elements = {
        "papersize": "a4paper",
        "pointsize": "11pt",
        "extraclassoptions": "oneside,openany",
        "fontenc": r"\usepackage[no-math]{fontspec}\defaultfontfeatures[\rmfamily,\sffamily]{}",
        "fontpkg": FONTS,
        "fncychap": "",
        "figure_align": "H",
        "tableofcontents": r"\renewcommand{\contentsname}{Contents}\sphinxtableofcontents",
        "makeindex": "",
        "printindex": "",
        "sphinxsetup": "hmargin=2.7cm, vmargin=2.7cm, iconpackage=none",
        "preamble": Path(__file__).with_name("preamble.tex").read_text(encoding="utf-8"),
    }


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
