"""The book's explorers and figures: `lc.explore.multiply()` shows one, `names()` lists them.

This package is the kit. Each chapter keeps its own in chapters/figures/, loaded on first use.
"""

import importlib
import re
from functools import cache
from pathlib import Path
from typing import Any

from lecture_code.explore.axes import Axis, LogAxis
from lecture_code.explore.controls import Choice, Function, Slider, Switch
from lecture_code.explore.definition import Explorer, explorer, figure
from lecture_code.explore.view import View

__all__ = [
    "Axis",
    "Choice",
    "Explorer",
    "Function",
    "LogAxis",
    "Slider",
    "Switch",
    "View",
    "explorer",
    "figure",
    "names",
]

# A copy of the course keeps the figures with the chapters. A wheel has them beside this file.
FIGURES = Path(__file__).resolve().parents[2] / "chapters" / "figures"
if FIGURES.is_dir():
    __path__.append(str(FIGURES))
# The name of the first function after a line that starts with @explorer( or @figure(.
DEFINITION = re.compile(r"^@(?:explorer|figure)\(.*?^def (\w+)", re.MULTILINE | re.DOTALL)


@cache
def _modules() -> dict[str, str]:
    """The module that defines each explorer, found by reading the modules, not running them."""
    files = sorted(file for folder in __path__ for file in Path(folder).glob("*.py"))
    taken = {file.stem for file in files} | set(__all__)
    modules = {}
    for file in files:
        for name in DEFINITION.findall(file.read_text(encoding="utf-8")):
            if name in taken or name in modules:
                raise ImportError(f"{file.name}: lc.explore.{name} is already taken")
            modules[name] = file.stem
    return modules


def names() -> list[str]:
    """The name of every explorer and figure."""
    return sorted(_modules())


def __getattr__(name: str) -> Any:
    if name not in _modules():
        raise AttributeError(f"no explorer is called {name!r}; there are {', '.join(names())}")
    return getattr(importlib.import_module(f"{__name__}.{_modules()[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, *names()]
