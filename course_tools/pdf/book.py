"""Typeset the whole book with XeLaTeX: the settings of Sphinx's LaTeX, and the runs of TeX."""

import re
import subprocess
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

TEX_FILE = "book.tex"
FONTS = r"""
\usepackage{mathpazo}
\defaultfontfeatures[texgyrepagella, texgyreheros]{Extension=.otf, UprightFont=*-regular,
  ItalicFont=*-italic, BoldFont=*-bold, BoldItalicFont=*-bolditalic}
\setmainfont{texgyrepagella}
\setsansfont{texgyreheros}[Scale=MatchLowercase]
\setmonofont{DejaVu Sans Mono}[Scale=0.82]
"""
DEBIAN_PACKAGES = (
    "texlive-xetex texlive-latex-extra texlive-fonts-recommended "
    "tex-gyre fonts-texgyre lmodern fonts-dejavu-core"
)
PASS = ("xelatex", "-no-pdf", "-interaction=batchmode", "-halt-on-error", TEX_FILE)
# Packing the pictures as tightly as is usual takes five times as long, and saves 2%.
TO_PDF = ("xdvipdfmx", "-q", "-E", "-z", "3", "-C", "0x20", "book.xdv")
MOST_PASSES = 5
ERROR = re.compile(r"^! .*(?:\n.*){0,6}", re.MULTILINE)
UNSETTLED = re.compile(r"Rerun to get|Rerun LaTeX")
# TeX only warns of these, but each leaves a hole in the printed page.
HOLES = re.compile(
    r"^(?:Missing character: .*|LaTeX Warning: (?:Hyper reference|Reference|Citation) .*)$",
    re.MULTILINE,
)


def configure(app: Sphinx, config: Config) -> None:
    config.latex_engine = "xelatex"
    config.latex_documents = [(config.root_doc, TEX_FILE, "", "", "manual")]  # see cover.py
    config.latex_domain_indices = False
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
        "sphinxsetup": "hmargin=2.7cm, vmargin=2.7cm, iconpackage=none",
        "preamble": Path(__file__).with_name("preamble.tex").read_text(encoding="utf-8"),
    }


def typeset(folder: Path) -> Path:
    """Turn Sphinx's LaTeX in `folder` into a PDF. A TeX error or a dead reference is refused."""
    used = {c for path in folder.glob("*.tex") for c in path.read_text(encoding="utf-8")}
    foreign = sorted(c for c in used if ord(c) > 0x17F)
    declarations = "".join(rf"\newunicodechar{{{c}}}{{\anyfont{{{ord(c)}}}}}" for c in foreign)
    (folder / "characters.tex").write_text(declarations, encoding="utf-8")

    log, contents = folder / "book.log", folder / "book.toc"
    contents.touch()
    for _ in range(MOST_PASSES):  # until the page numbers stand still
        before = contents.read_bytes()
        failed = subprocess.run(PASS, cwd=folder, capture_output=True, check=False).returncode
        text = log.read_text(encoding="utf-8", errors="replace")
        if failed or (contents.read_bytes() == before and not UNSETTLED.search(text)):
            break
    faults = ERROR.findall(text)[:1] if failed else sorted(set(HOLES.findall(text)))
    if failed or faults or subprocess.run(TO_PDF, cwd=folder, check=False).returncode:
        for suffix in (".aux", ".toc", ".out"):  # a broken one would fail the next run
            log.with_suffix(suffix).unlink(missing_ok=True)
        advice = f"See {log}. If a font or a .sty file is missing, on Debian: apt install"
        raise ValueError("\n".join(["XeLaTeX failed.", *faults, f"{advice} {DEBIAN_PACKAGES}"]))
    return log.with_suffix(".pdf")
