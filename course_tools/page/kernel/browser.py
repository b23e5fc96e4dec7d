"""What the worker calls: running a job, and installing a wheel when it is first imported."""

import importlib.machinery
import json
import re
import sys
from collections.abc import Callable
from typing import Any

from .running import Run

NOT_HERE = {"scipy": "SciPy", "matplotlib": "matplotlib", "torch": "PyTorch", "PIL": "Pillow"}
NOT_HERE |= {name: name for name in ("ipywidgets", "IPython", "pandas")}


class Kernel:
    """Runs the page's jobs. As Python's last finder of modules, it installs those `on_import`."""

    def __init__(self, on_import: str, install: Callable[[str], Any], post: Callable) -> None:
        self.on_import, self.install, self.post = json.loads(on_import), install, post
        self.last: Run | None = None
        sys.meta_path.append(self)

    def run(self, job: str) -> None:
        work = json.loads(job)
        # Imported inside an answer, SymPy's seconds would count as that answer's.
        code = "\n".join(cell["source"] for cell in work["cells"])
        for module in set(re.findall(r"(?m)^\s+(?:import|from) (\w+)", code)) & {*self.on_import}:
            importlib.import_module(module)
        run, last, self.last = Run(work, self.send), self.last, None
        if work["checks"]:
            run.check()
        else:
            run.down_to_own(last)
            self.last = run

    def send(self, message: dict[str, Any]) -> None:
        """Pass a message on. Where it shows a limit of the page, say so as well."""
        self.post(json.dumps(message))
        text = str(message.get("output") or message.get("warning"))
        for module in re.findall(r"No module named \\?'(\w+)", text):
            if module in NOT_HERE:
                self.post(json.dumps({"lacks": NOT_HERE[module]}))

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self.on_import:
            return None
        self.install(name)
        importlib.invalidate_caches()
        return importlib.machinery.PathFinder.find_spec(name)
