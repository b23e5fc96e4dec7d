"""f as a formula, held against what f does to real numbers.

A function can tell a stand-in from a number, and a proof would then be about another function.
"""

from typing import Any

import numpy as np

from ...support.boxes import Box
from ...support.formulas import Formula, NotAFormula
from ...support.sampling import describe, is_symbolic, outputs_at
from .cells import scattered
from .elementary import run, simplified
from .intervals import Interval

SPARE = 1024  # f may round this many times worse than the formula's intervals allow


@np.errstate(all="ignore")
def read_target(f: Any, box: Box) -> tuple[Formula, Formula]:
    """f as written, and simplified. Raises NotAFormula, also if f gives numbers other values."""
    written = Formula.read(f, len(box))
    simple = simplified(written, len(box))
    if written is f or not callable(f) or is_symbolic(f):
        return written, simple
    X = scattered(box)
    values = np.full((X.shape[1], simple.outputs), np.nan, complex)
    for row, x in zip(values, X.T, strict=True):
        row[:] = y if len(y := outputs_at(f, x)) == simple.outputs else np.nan
    for y, formula in zip(
        values.T, run(simple, *(Interval(x, x) for x in X[:, None])), strict=True
    ):
        centre, radius = formula.ball()
        if (apart := np.isfinite(y) & (abs(y - centre) > SPARE * radius)).any():
            where = describe(X[:, apart.argmax()])
            raise NotAFormula(
                f"it treats balls and numbers differently, as at {where}. Does it test a type?"
            )
    return written, simple
