"""Run the chapters against the course's own `lecture_code`, and again whenever it changes."""

import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import nbformat
from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

from course_tools import internals
from course_tools.files import digest, library_folders, remove_other_caches

COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def prepare_kernels(root: Path) -> None:
    """Prefer a `lecture_code` in `root` to the installed one, here and in every kernel."""
    sys.path.insert(0, str(root))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(root), os.getenv("PYTHONPATH")]))
    os.environ["LECTURE_CODE_PATIENCE"] = "inf"  # a progress line on stderr would fail the build
    for threads in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(threads, "1")  # each core has a kernel, or draws explorers, already


def tie_cache_to_library(app: Sphinx, config: Config) -> None:
    """The cache of outputs looks only at a notebook's cells, so each library gets its own."""
    library = digest(*library_folders())
    cache = Path(app.doctreedir).parent / ".jupyter_cache" / library
    remove_other_caches(cache)
    config.nb_execution_cache_path = str(cache)
    if not cache.exists():
        internals.forget_pages(app)
    config.course_code_digest = library + digest(Path(__file__).parents[1])


def is_executed(app: Sphinx, docname: str) -> bool:
    """Whether the build runs this page's cells. It does not run the problem sets."""
    path = Path(app.env.doc2path(docname))
    return not any(map(path.match, app.config.nb_execution_excludepatterns))


def built_notebook(app: Sphinx, docname: str) -> nbformat.NotebookNode:
    """The page's notebook as the build read and ran it, whatever its file holds by now."""
    notebook = nbformat.read(internals.saved_notebook_path(app, docname), as_version=4)
    if not is_executed(app, docname):
        return notebook
    return get_cache(app.config.nb_execution_cache_path).merge_match_into_notebook(notebook)[1]


def run_in_parallel(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    """Fill the cache on every core; MyST-NB would run the chapters one after another."""
    cache = get_cache(app.config.nb_execution_cache_path)
    waiting = {}
    paths = (Path(env.doc2path(docname)) for docname in docnames if is_executed(app, docname))
    # The longest first, so that the cores finish together.
    for path in sorted(paths, key=lambda path: -path.stat().st_size):
        notebook = internals.read_notebook(app, path)
        if notebook and any(cell.cell_type == "code" for cell in notebook.cells):
            try:
                cache.match_cache_notebook(notebook)
            except KeyError:
                waiting[path] = notebook
    failures = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(partial(internals.run_notebook, app), waiting, waiting.values())
        for path, result in zip(waiting, results, strict=True):
            if result.err:
                failures.append(f"{path}: {COLOUR_CODE.sub('', str(result.err))}")
            else:
                print(f"Ran {path.name} in {result.time:.0f} s", flush=True)
                bundle = CacheBundleIn(result.nb, str(path))
                cache.cache_notebook_bundle(bundle, check_validity=False, overwrite=True)
    if failures:
        raise SphinxError("\n".join(failures))
