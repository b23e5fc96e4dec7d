"""The Sphinx extension that lets a reader run cells, and do the problem sets, in the page.

`packages` and `assets` put Pyodide in the site, and `cells` tells each page what it has to run.
`static/` is the page's side and its worker, and `kernel/` the Python that runs in that worker.
"""

from typing import Any


def setup(app: Any) -> dict[str, Any]:
    """Import the extension only for a build. Marking needs `packages`, and none of Sphinx."""
    from course_tools.page import extension

    return extension.setup(app)
