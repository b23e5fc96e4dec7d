"""Offer the notebooks: one by one, in a zip with the wheel, and on Colab and Binder."""

import re
import shutil
import subprocess
import zipfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import ConfigError

from course_tools.site.first_cell import LATEST
from course_tools.site.notebooks import FOLDER, notebook_path, page_notebook, shown_cells
from course_tools.site.wheel import DISTRIBUTION, wheel_in, write_wheel

ZIP = f"{DISTRIBUTION}-notebooks.zip"
COLAB, BINDER = "https://colab.research.google.com/github", "https://mybinder.org/v2/gh"
_ADDRESS = re.compile(r"https?://[^\s/?#\"'<>\\]+(/[^\s?#\"'<>\\]*)?")
_GITHUB_PAGES = re.compile(r"https://(?P<owner>[\w-]+)\.github\.io/(?:(?P<name>[\w.-]+)/)?")
_REPOSITORY = re.compile(r"(?P<slug>[\w-]+/[\w.-]+)(?:/(?P<branch>[\w.-]+))?")


def add_wheel(app: Sphinx, env: BuildEnvironment) -> None:
    folder = Path(app.outdir, FOLDER)
    wheel = write_wheel(folder, Path(app.srcdir), env.found_docs)
    (folder / LATEST).write_text(wheel.name, encoding="utf-8")


def write_notebook(
    app: Sphinx, docname: str, _: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    if doctree is None:
        return
    links = {}
    if shown := shown_cells(doctree):
        path = links["Download notebook"] = notebook_path(docname)
        Path(app.outdir, path).parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(page_notebook(app, docname, context["body"], shown), Path(app.outdir, path))
        slug, _, branch = app.config.course_published_repository.rpartition("/")
        if slug:
            links["Colab"] = f"{COLAB}/{slug}/blob/{branch}/{quote(path)}"
            links["Binder"] = f"{BINDER}/{slug}/{branch}?labpath={quote(path, safe='')}"
    elif "offers_downloads" in app.env.metadata[docname]:
        links["All the notebooks (zip)"] = ZIP
        links["The library (wheel)"] = f"{FOLDER}/{wheel_in(Path(app.outdir, FOLDER)).name}"
    links |= context.get("course_links", {})
    if links:  # They stand in a row under the title, with those of the slides.
        row = app.builder.templates.render("links.html", context | {"course_links": links})
        context["body"] = context["body"].replace("</h1>", f"</h1>{row}", 1)


def write_zip(app: Sphinx) -> None:
    folder = Path(app.outdir, FOLDER)
    with zipfile.ZipFile(Path(app.outdir, ZIP), "w", zipfile.ZIP_DEFLATED) as archive:
        for path in [wheel_in(folder), *sorted(folder.rglob("*.ipynb"))]:
            archive.write(path, Path(DISTRIBUTION, path.relative_to(folder)))


def published_repository(address: str, named: str) -> str:
    """The public repository as owner/name/branch, or "". An address on github.io implies one."""
    if not named and (pages := _GITHUB_PAGES.fullmatch(address)):
        named = f"{pages['owner']}/{pages['name'] or pages['owner'] + '.github.io'}"
    if not named:
        return ""
    if not address:
        raise ConfigError("course_published_repository needs html.baseurl too, in _config.yml")
    if not (parts := _REPOSITORY.fullmatch(named)):
        raise ConfigError(f"course_published_repository is {named!r}, not owner/name/branch")
    return f"{parts['slug']}/{parts['branch'] or 'main'}"


def check_addresses(app: Sphinx, config: Config) -> None:
    """Complete the site's address and its repository, which must not be the private one."""
    address = (config.html_baseurl or "").strip()
    if address and not _ADDRESS.fullmatch(address):
        raise ConfigError(f"{address!r} is not an address such as https://example.org/course/")
    config.html_baseurl = address and address.rstrip("/") + "/"
    repository = published_repository(config.html_baseurl, config.course_published_repository)
    config.course_published_repository = repository
    if repository and shutil.which("git"):
        slug, command = repository.rpartition("/")[0], ["git", "remote", "--verbose"]
        git = subprocess.run(command, cwd=app.srcdir, capture_output=True, text=True, check=False)
        if re.search(rf"github\.com[:/]{re.escape(slug)}(\.git)?/?\s", git.stdout, re.IGNORECASE):
            raise ConfigError(
                f"{slug} is this course's own repository, which holds the solutions. "
                "Publish to a repository of its own, and set that one's address in _config.yml."
            )
