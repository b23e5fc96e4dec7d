"""The Sphinx extension that lets a reader run cells, and do the problem sets, in the page.

`packages` and `assets` put Pyodide in the site, and `cells` tells each page what it has to run.
`static/` is the page's side and its worker, and `kernel/` the Python that runs in that worker.
"""

from functools import partial
from typing import Any


def setup(app: Any) -> dict[str, bool]:
    # Imported only for a build. Marking needs `packages`, and none of Sphinx.
    from course_tools.page.assets import write_assets
    from course_tools.page.cells import add_scripts

    assets: dict[str, Any] = {}  # their addresses, which are empty if the site has none
    # These priorities put each after course_tools.site has written the wheel, or the notebook.
    app.connect("env-updated", partial(write_assets, assets), priority=600)
    app.connect("html-page-context", partial(add_scripts, assets), priority=650)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
