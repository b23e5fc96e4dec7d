"""The constructions of the course *Does Size Matter?*, each of which runs.

>>> import lecture_code as lc
>>> net = lc.multiply(eps=1e-6, R=10)
>>> net.error(lambda u, v: u * v) <= net.bound < 1e-6
True
"""

import sys
from importlib import import_module
from io import TextIOWrapper
from typing import TYPE_CHECKING, Any

from lecture_engine.bounds.plans import Plan
from lecture_engine.bounds.request import PrecisionError

from . import relu
from .activations import Activation, activation
from .depth import plan
from .gates import Stencil, gate, gate_error, stencil
from .multiplication import multiply
from .network import Network, affine, compose, parallel, side_by_side
from .polynomials import polynomial
from .products import product

if TYPE_CHECKING:
    from . import bumps, dimension, explore, smoothness, training
    from .certificates import Certificate, NotAFormula, Singularity, certified, certify
    from .continuous import approximate, stone_weierstrass
    from .problems import check
    from .training import fewest, train

__all__ = [
    "Activation",
    "Certificate",
    "Network",
    "NotAFormula",
    "Plan",
    "PrecisionError",
    "Singularity",
    "Stencil",
    "activation",
    "affine",
    "approximate",
    "bumps",
    "certified",
    "certify",
    "check",
    "compose",
    "dimension",
    "explore",
    "fewest",
    "from_torch",
    "gate",
    "gate_error",
    "load",
    "multiply",
    "parallel",
    "plan",
    "polynomial",
    "product",
    "relu",
    "side_by_side",
    "smoothness",
    "stencil",
    "stone_weierstrass",
    "train",
    "training",
]

from_torch, load = Network.from_torch, Network.load

# These load on first use, so that importing the package stays quick.
_NAMES_BY_MODULE = {
    ".certificates": ("certified", "certify", "Certificate", "NotAFormula", "Singularity"),
    ".continuous": ("approximate", "stone_weierstrass"),
    ".problems": ("check",),
    ".training": ("fewest", "train"),
    "lecture_engine.files.pytorch": ("OwnActivation",),
    "lecture_engine.fitting.optimiser": ("training_set",),
    "lecture_engine.formulas.formulas": ("Formula",),
}

# Version 0.3's pickles and notebooks look in these modules for `Plan` and the engine's names above.
for _gone in "proofs.plans", "support", "support.formulas", "support.optimiser", "support.pytorch":
    sys.modules[f"{__name__}.{_gone}"] = sys.modules[__name__]

# Where the output has no arrows or Greek, as in a file on Windows, print an escape and go on.
if isinstance(sys.stdout, TextIOWrapper) and sys.stdout.encoding.lower() != "utf-8":
    sys.stdout.reconfigure(errors="backslashreplace")


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("does-size-matter")
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(import_module(module, __name__), name)
    if name in __all__:  # the rest are modules
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
