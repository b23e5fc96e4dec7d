"""Every private or undocumented part of Sphinx, Jupyter Book, MyST-NB and jupyter-cache in use.

None has a public equivalent. pyproject.toml puts an upper bound on each of these packages, and
tests/site/test_internals.py fails if one of them changes what is used here.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from docutils import nodes
from jupyter_book.config import get_final_config, validate_yaml
from jupyter_cache.executors.utils import ExecutionResult, single_nb_execution
from myst_nb.core.read import create_nb_reader
from nbformat import NotebookNode
from sphinx.application import ENV_PICKLE_FILENAME, Sphinx
from sphinx.builders.latex.nodes import thebibliography
from sphinx.environment import BuildEnvironment
from sphinx.util.console import color_terminal, nocolor
from sphinx.util.docutils import docutils_namespace, patch_docutils
from sphinx.util.osutil import relative_uri
from sphinx.util.texescape import escape as escape_tex

__all__ = ["escape_tex", "relative_uri", "thebibliography", "validate_yaml"]


def sphinx_settings(root: Path) -> dict[str, Any]:
    """Jupyter Book's translation of `_config.yml`."""
    options = {"latex_individualpages": False, "external_toc_path": "_toc.yml"}
    path = root / "_config.yml"
    return get_final_config(user_yaml=path, cli_config=options, sourcedir=root, validate=False)[0]


@contextmanager
def as_sphinx_build() -> Iterator[None]:
    """Set up docutils and the terminal as the `sphinx-build` command does."""
    if not color_terminal():
        nocolor()
    with patch_docutils(None), docutils_namespace():
        yield


def warning_count(app: Sphinx) -> int:
    return app._warncount


def forget_pages(app: Sphinx) -> None:
    """Delete Sphinx's saved environment, so that every page is read again."""
    Path(app.doctreedir, ENV_PICKLE_FILENAME).unlink(missing_ok=True)


def chapter_number(env: BuildEnvironment, docname: str) -> tuple[int, ...]:
    """The page's number in the book, which is empty if it has none."""
    return env.toc_secnumbers.get(docname, {}).get("", ())


def statement_numbers(env: BuildEnvironment, docname: str) -> dict[str, dict[str, tuple[int, ...]]]:
    """The numbers of the page's theorems, exercises and so on, by kind and then by label."""
    return env.toc_fignumbers.get(docname, {})


def switch_off_search(app: Sphinx) -> None:
    """Have Sphinx write no search index or search page of its own."""
    cast(Any, app.builder).search = False


def as_html(app: Sphinx, node: nodes.Node) -> str:
    return cast(Any, app.builder).render_partial(node)["fragment"]


def read_notebook(app: Sphinx, path: Path) -> NotebookNode | None:
    """A page as MyST-NB reads it, or None if it is not a notebook."""
    text, env = path.read_text(encoding=app.config.source_encoding), cast(Any, app.env)
    reader = create_nb_reader(str(path), env.myst_config, env.mystnb_config, text)
    return reader.read(text) if reader else None


def run_notebook(app: Sphinx, path: Path, notebook: NotebookNode) -> ExecutionResult:
    """Run a notebook as MyST-NB does. The result has `nb`, `time` and `err`."""
    return single_nb_execution(
        notebook,
        cwd=str(path.parent),
        timeout=app.config.nb_execution_timeout,
        allow_errors=app.config.nb_execution_allow_errors,
        extra_arguments=["--IPKernelApp.log_level=ERROR"],
    )


def saved_notebook_path(app: Sphinx, docname: str) -> Path:
    """Where MyST-NB saved the page's notebook when it read the page."""
    return Path(cast(Any, app.env).mystnb_config.output_folder, f"{docname}.ipynb")
