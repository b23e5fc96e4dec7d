"""What the worker calls: installing the wheels, at once or when first imported, and running."""

import importlib.machinery
import json
import re
import sys
import sysconfig
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import running

NOT_HERE = {"scipy": "SciPy", "matplotlib": "matplotlib", "torch": "PyTorch", "PIL": "Pillow"}
NOT_HERE |= {name: name for name in ("ipywidgets", "IPython", "pandas")}
_NOT_NEEDED = re.compile(r"/tests?/|\.pyi$")  # A third of the time goes on these.


def install(wheel: str) -> None:
    """Unpack a wheel, and delete it."""
    with zipfile.ZipFile(wheel) as archive:
        wanted = [name for name in archive.namelist() if not _NOT_NEEDED.search(name)]
        archive.extractall(sysconfig.get_path("purelib"), wanted)
    Path(wheel).unlink()
    importlib.invalidate_caches()


class Kernel:
    """`fetch(module)` gives the path of one of the wheels `on_import`, or None if it fails.

    It is also Python's last resort for finding a module.
    """

    def __init__(self, on_import: str, fetch: Callable[[str], Any], post: Callable) -> None:
        self.on_import, self.fetch, self.post = json.loads(on_import), fetch, post
        sys.meta_path.append(self)

    def run(self, job: str) -> None:
        work = json.loads(job)
        # Imported inside an answer, SymPy's seconds would count as that answer's.
        code = "\n".join(cell["source"] for cell in work["cells"])
        for module in set(re.findall(r"(?m)^\s+(?:import|from) (\w+)", code)) & {*self.on_import}:
            with suppress(ImportError):
                importlib.import_module(module)
        running.run(work, self.send)

    def send(self, message: dict[str, Any]) -> None:
        """Pass a message on. Where it shows a limit of the page, say so as well."""
        self.post(json.dumps(message))
        text = str(message.get("output", ""))
        for module in re.findall(r"No module named \\?'(\w+)", text):
            if module in NOT_HERE:
                self.post(json.dumps({"lacks": NOT_HERE[module]}))

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self.on_import:
            return None
        if not (wheel := self.fetch(name)):
            raise ImportError(
                f"{name} could not be downloaded. Check the connection, and run again"
            )
        sys.path.append(wheel)  # These are pure Python, which needs no unpacking.
        return importlib.machinery.PathFinder.find_spec(name)
