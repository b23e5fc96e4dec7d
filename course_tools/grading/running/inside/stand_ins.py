"""Stand-ins for Colab's module, for matplotlib where there is none, and for true randomness."""

import dis
import os
import random
import sys
from collections.abc import Callable, Iterator
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np

STREAM = random.Random(0)


class Inert:
    """Allows whatever code does with a figure, and does nothing. It is never a number."""

    def __call__(self, *_: Any, **__: Any) -> "Inert":
        return self

    __getitem__ = __setitem__ = __enter__ = __call__

    def __exit__(self, *_: Any) -> None:
        pass

    def __getattr__(self, name: str) -> "Inert":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __iter__(self) -> Iterator["Inert"]:
        """As many as the caller unpacks, as in `line, = ax.plot(x)`. A loop cannot be served."""
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        if dis.opname[operation] != "UNPACK_SEQUENCE":
            raise TypeError("nothing was drawn")
        return iter([self] * count)

    def subplots(self, nrows: int = 1, ncols: int = 1, squeeze: bool = True, **_: Any) -> Any:
        axes = np.empty((nrows, ncols), dtype=object)
        axes.fill(self)
        return self, axes.squeeze()[()] if squeeze else axes


class StandIns(Loader):
    """An importer, for `sys.meta_path`, of these packages and their parts. It reports their use."""

    def __init__(self, packages: set[str], report: Callable[[], None]) -> None:
        self.packages, self.report = packages, report

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        is_ours = name.partition(".")[0] in self.packages
        return ModuleSpec(name, self, is_package=True) if is_ours else None

    def exec_module(self, module: ModuleType) -> None:
        self.report()
        vars(module)["__getattr__"] = lambda name: getattr(Inert(), name)


def fix_randomness() -> None:
    """Make generators with no seed, such as NumPy's, draw on `STREAM`, so that a regrade agrees."""
    seed = random.Random.seed

    def seed_from_stream(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, STREAM.getrandbits(128) if a is None else a, version)

    vars(os)["urandom"] = vars(random)["_urandom"] = STREAM.randbytes
    setattr(random.Random, "seed", seed_from_stream)  # noqa: B010
    vars(random)["seed"] = random.random.__self__.seed  # type: ignore[attr-defined]
    random.seed(0)
    np.random.seed(0)
