"""Python runs this as it starts in the page, before Pyodide imports much of the standard library.

That is a zip file of source, and `zipimport` would compile each module twice: once for its name.
"""

import sys
from zipimport import zipimporter


class Importer(zipimporter):
    def get_filename(self, fullname: str) -> str:
        ending = "/__init__.py" if self.is_package(fullname) else ".py"
        return f"{self.archive}/{self.prefix}{fullname.rpartition('.')[2]}{ending}"


if sys.platform == "emscripten":
    sys.path_hooks.insert(0, Importer)
    sys.path_importer_cache.clear()
