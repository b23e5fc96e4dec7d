"""Whose course this is: Jupyter Book's keys in `_config.yml`, for pages, slides and PDFs."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from docutils import nodes
from selectolax.lexbor import LexborHTMLParser
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError

TITLE, AUTHOR = "Does Size Matter?", "the Does Size Matter? contributors"
JUPYTER_BOOKS_AUTHOR = "The Jupyter Book community"  # what a missing `author` is turned into
LICENCES = "text under CC BY 4.0, code under the MIT licence"
TALK = "follows a talk by Oscar I. Hernandez (2022)"
PICTURES = "_static/identity"
PICTURE_KINDS = (".png", ".jpg", ".jpeg", ".svg", ".webp", ".gif", ".ico")


@dataclass(frozen=True)
class Identity:
    """`announcement` and `extra_footer` are HTML, as in Jupyter Book. All else is plain text."""

    title: str
    author: str
    copyright: str
    logo: str  # its path from the top of the site, or "" for the theme's own
    favicon: str
    announcement: str
    extra_footer: str

    @property
    def notice(self) -> str:
        """Who wrote it and holds the copyright, as sentences."""
        parts = (self.author and f"By {self.author}", self.copyright and f"© {self.copyright}")
        return " ".join(part.removesuffix(".") + "." for part in parts if part)

    @property
    def credit(self) -> str:
        """What every copy of the course says of its sources."""
        if (self.title, self.author) == (TITLE, AUTHOR):
            return f"The course ({LICENCES}) {TALK}."
        return f"Adapted from “{TITLE}”, © 2027 its contributors ({LICENCES}), which {TALK}."


def read(app: Sphinx, config: Config) -> None:
    shutil.rmtree(Path(app.outdir, PICTURES), ignore_errors=True)
    logo, options = _copied_picture(app, "logo", config.html_logo), config.html_theme_options
    identity = config.course_identity = Identity(
        title=_plain_text("title", config.html_title) or TITLE,
        author=_plain_text("author", config.author).removeprefix(JUPYTER_BOOKS_AUTHOR),
        copyright=_plain_text("copyright", config.copyright).removeprefix("©").strip(),
        logo=logo,
        favicon=_copied_picture(app, "favicon", config.html_favicon) or logo or "_static/logo.svg",
        announcement=_closed_html("announcement", options.get("announcement")),
        extra_footer=_closed_html("extra_footer", options.get("extra_footer")),
    )
    # Sphinx refuses a year that is a number, or a list of authors.
    config.html_title = config.course_title = identity.title
    config.author, config.copyright = identity.author, identity.copyright
    config.html_logo = config.html_favicon = None  # Sphinx would publish them for ever
    config.html_context = {**config.html_context, "identity": identity}


def _plain_text(key: str, value: Any) -> str:
    if isinstance(value, dict):
        raise ConfigError(f"_config.yml: put the {key} in quotation marks, as it holds a colon")
    if isinstance(value, list):
        return ", ".join(_plain_text(key, item) for item in value)
    return " ".join(str(value or "").split())


def _closed_html(key: str, value: Any) -> str:
    """The setting's HTML with every tag closed, so that it cannot swallow the page."""
    return LexborHTMLParser(f"<body>{_plain_text(key, value)}").css("body")[0].inner_html or ""


def _copied_picture(app: Sphinx, key: str, name: Any) -> str:
    """Copy the logo or the favicon into the site, and return its path there."""
    if not name:
        return ""
    path = Path(app.srcdir, str(name))
    if not path.is_file():
        raise ConfigError(f"_config.yml: the {key}, {name}, must be a file in {app.srcdir}")
    if path.suffix.lower() not in PICTURE_KINDS:
        raise ConfigError(f"_config.yml: the {key} must be one of {', '.join(PICTURE_KINDS)}")
    copy = f"{PICTURES}/{key}{path.suffix.lower()}"
    Path(app.outdir, PICTURES).mkdir(parents=True, exist_ok=True)
    shutil.copyfile(path, Path(app.outdir, copy))
    return copy


def retitle_front_page(app: Sphinx, doctree: nodes.document) -> None:
    """The front page's heading follows `title`, until it is given words of its own."""
    heading = doctree.next_node(nodes.title)
    if app.env.docname == app.config.root_doc and heading and heading.astext() == TITLE:
        heading[:] = [nodes.Text(app.config.course_title)]
        heading["classes"].append("mathjax_ignore")
