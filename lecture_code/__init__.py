"""The constructions of the course *Does Size Matter?*, each of which runs.

>>> import lecture_code as lc
>>> net = lc.multiply(eps=1e-6, R=10)
>>> net.error(lambda u, v: u * v) <= net.bound < 1e-6
True
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import relu
from .activations import Activation, activation
from .depth import plan
from .gates import Stencil, gate, gate_error, stencil
from .multiplication import multiply
from .network import Network, affine, compose, parallel, side_by_side
from .polynomials import polynomial
from .products import product
from .proofs import PrecisionError
from .proofs.plans import Plan

if TYPE_CHECKING:
    from . import bumps, dimension, explore, smoothness, training
    from .continuous import approximate, stone_weierstrass
    from .problems import check
    from .proofs.certificates import Certificate, NotAFormula, Singularity, certified, certify
    from .training import train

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
_MODULES = {"bumps", "dimension", "explore", "smoothness", "training"}
_FUNCTIONS = {
    "approximate": "continuous",
    "check": "problems",
    **dict.fromkeys(
        ["certified", "certify", "Certificate", "NotAFormula", "Singularity"], "proofs.certificates"
    ),
    "stone_weierstrass": "continuous",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("does-size-matter")
    if name in _MODULES:
        return import_module(f".{name}", __name__)
    if name in _FUNCTIONS:
        return getattr(import_module(f".{_FUNCTIONS[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def _card(net: Network, **_: Any) -> Any:
    return import_module(".explore.card", __name__).mime_bundle(net)


# A notebook shows a network as a picture. The two meet here, so that `network` needs no explorer.
Network._repr_mimebundle_ = _card


def __dir__() -> list[str]:
    return __all__
