"""The zip of feedback that Canvas or Moodle takes back. Each finds the owner in a file's name.

Both split the name at its underscores. The name of a feedback page has none, and is not a number.
"""

import json
import re
from html import escape
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from course_tools.files import write_whole
from course_tools.grading.downloads.file_names import Student
from course_tools.grading.export.canvas import Canvas
from course_tools.grading.export.gradebooks import Person, Unmatched
from course_tools.grading.export.moodle import Moodle

_FILLS_THE_WINDOW = "position:fixed;inset:0;width:100%;height:100%;border:0;background:Canvas"
_KERNEL = {"name": "python3", "display_name": "Python 3"}
_Base: Any = MarkdownConverter  # Its stubs leave out the methods that are meant to be overridden.


def write_feedback(book: Canvas | Moodle, graded: dict[Student, list[Person]]) -> list[str]:
    """Zip the pages that will reach only their own people. Returns a line for each other page."""
    content, left_out, out = BytesIO(), [], book.folder.path / "feedback.zip"
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for student, people in graded.items():
            path = book.folder.path / "feedback" / student.page
            page = path.read_text(encoding="utf-8")
            file = as_notebook_and_page(page) if book.origin == "canvas" else page
            try:
                archive.writestr(book.feedback_name(student, people, path.stem), file)
            except Unmatched as reason:
                left_out.append(f"Not in {out.name}: {student}. {reason} Send {path} yourself.")
    if archive.namelist():
        write_whole(out, content.getvalue())
    else:
        out.unlink(missing_ok=True)
    return left_out


def as_notebook_and_page(page: str) -> str:
    """A notebook of one text cell. A browser shows only the frame that opens its metadata.

    Canvas previews a comment's file as what it was in the zip, here HTML, but lets the student
    download it only under the name of what they handed in, such as hw.ipynb.
    """
    # With these as character references, JSON has nothing to escape in the frame.
    inner = re.sub(r"[^ -~]|\\", lambda sign: f"&#{ord(sign[0])};", escape(page))
    frame = f"<iframe title='Feedback' style='{_FILLS_THE_WINDOW}' srcdoc='{inner}'></iframe>"
    main = BeautifulSoup(page, "html.parser").select("main")[0]
    text = _Markdown(heading_style="atx", escape_misc=True).convert_soup(main)
    notebook = {
        # A browser reads nothing after <plaintext> as markup. Jupyter asks if no kernel is named.
        "metadata": {"page": f"{frame}<plaintext hidden>", "kernelspec": _KERNEL},
        "nbformat": 4,
        "nbformat_minor": 4,
        "cells": [{"cell_type": "markdown", "metadata": {}, "source": text}],
    }
    return json.dumps(notebook)


class _Markdown(_Base):
    def escape(self, text: str, parent_tags: set[str]) -> str:
        return str(super().escape(text, parent_tags)).replace("$", "<span>&#36;</span>")

    def convert_span(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if not el.has_attr("data-tex"):
            return text
        tex = " ".join(re.sub(r"(?<!\\)%.*", "", str(el["data-tex"])).split())
        return f"$${tex}$$" if "display" in el.get_attribute_list("class") else f"${tex}$"

    def convert_details(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return "" if "source" in el.get_attribute_list("class") else f"\n\n{text}\n\n"
