"""Filling in the pages' templates. A page of proofs has its pictures and attachments in files/."""

import base64
import re
import shutil
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from statistics import fmean, median
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from numpy import histogram

from course_tools.grading.folder.mark_sheets import COLUMNS, CONFIRM, FORMAT
from course_tools.grading.folder.store import Folder
from course_tools.grading.folder.versions import fingerprint
from course_tools.grading.pages.formulas import glyphs_and_styles
from course_tools.grading.pages.markdown import as_typed, to_html, with_formulas
from course_tools.grading.reading.proofs import with_macros
from course_tools.grading.spreadsheets import numeral
from course_tools.problems.rubrics import read_rubrics
from lecture_code.problems import problem_set

_PICTURE = re.compile(r'src="data:image/(png|jpeg|gif|webp|bmp|avif);base64,([\w+/=]+)"')
# A browser runs no script in these. Any other file, such as a web page, is offered as text.
_INERT = re.compile(r"\.(pdf|png|jpe?g|gif|webp|bmp|avif|heic|tiff?|ipynb|docx?|odt|rtf|pages|zip)")


class Pages:
    """Writes a folder's pages. It keeps a copy of the rubrics there, for use on other computers."""

    def __init__(self, folder: Folder) -> None:
        self.folder, self.set = folder, problem_set(folder.settings.set)
        solutions, kept = folder.settings.solutions, folder.students / f"{self.set.name}.toml"
        if solutions and (original := Path(solutions, kept.name)).exists():
            read_rubrics(self.set, original.parent)  # A slip is named where it can be mended.
            shutil.copyfile(original, kept)
        self.rubrics = read_rubrics(self.set, kept.parent) if kept.exists() else {}

    def write(self, path: Path, template: str, **context: Any) -> None:
        """Every template is also given the `folder`, `set` and `rubrics`, and where `files` go."""
        context |= vars(self) | {"files": path.parent / "files"}
        path.parent.mkdir(exist_ok=True)
        _TEMPLATES.get_template(template).stream(context).dump(str(path), "utf-8", "replace")


def stored(content: bytes, suffix: str, files: Path) -> str:
    """Put a file beside the page, and return its address."""
    name = fingerprint([content]) + (suffix if _INERT.fullmatch(suffix.lower()) else ".txt")
    files.mkdir(exist_ok=True)
    (files / name).write_bytes(content)
    return f"{files.name}/{name}"


def pictures_apart(html: Markup, files: Path) -> Markup:
    """Move the pictures into files. A whole class's photographs would not open as one page."""

    def move(picture: re.Match[str]) -> str:
        with suppress(ValueError):  # Damaged data shows as a broken picture, as it does in Jupyter.
            address = stored(base64.b64decode(picture[2]), f".{picture[1]}", files)
            return f'loading="lazy" src="{address}"'
        return picture[0]

    return Markup(_PICTURE.sub(move, html))


_SCRIPT = (Path(__file__).parent / "templates/proofs.js").read_text(encoding="utf-8")
_TEMPLATES = Environment(
    loader=PackageLoader("course_tools.grading.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    glyphs_and_styles=glyphs_and_styles,
    marker="",  # These two are given for an assistant's page.
    hide_names=False,
    script=Markup(_SCRIPT),
    script_hash=base64.b64encode(sha256(_SCRIPT.encode()).digest()).decode(),
    sheet={"columns": [*COLUMNS, "criteria_met"], "format": FORMAT, "confirm": CONFIRM},
)
_TEMPLATES.filters.update(markdown=to_html, with_formulas=with_formulas, as_typed=as_typed)
_TEMPLATES.filters.update(with_macros=with_macros, stored=stored, pictures_apart=pictures_apart)
_TEMPLATES.filters.update(numeral=numeral, mean=fmean, median=median, histogram=histogram)
_TEMPLATES.filters.update(fingerprint=fingerprint)
