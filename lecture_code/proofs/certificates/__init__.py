"""The sup error of any network against any formula, proved from both sides.

`search` cuts the box into `cells`, and asks `difference` about N − f on each; `bracket` keeps what
is proved. `samples` and `interpolation` turn values into a bound. `intervals`, `forms`,
`enclosures` and `precise` are the kinds of number. docs/certify.md gives the method.
"""

from ...support.formulas import NotAFormula
from .bracket import Singularity
from .candidates import Chebyshev
from .certificate import Certificate, certified, certify, rounding_allowance
from .reading import read_target

__all__ = [
    "Certificate",
    "Chebyshev",
    "NotAFormula",
    "Singularity",
    "certified",
    "certify",
    "read_target",
    "rounding_allowance",
]
