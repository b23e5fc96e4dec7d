"""A panel's two axes, as values that panels can share: `view.panel(..., x=BOX, y=around(f))`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

HALVES = {0: "0", 0.5: "½", 1: "1"}


@dataclass(frozen=True)
class Axis:
    """From `start` to `end`. `ticks` are a list, or a mapping from position to text."""

    start: float
    end: float
    label: str | None = None
    ticks: Any = None
    scale = "linear"


class LogAxis(Axis):
    """An axis with a logarithmic scale."""

    scale = "log"


def symmetric(label: str | None = None, unit: str = "1", reach: float = 1) -> Axis:
    """From −`reach` to `reach`, with the ticks at ±1 named after a unit such as R or ε."""
    return Axis(-reach, reach, label, {-1: f"−{unit}", 0: "0", 1: unit})


def around(values: ArrayLike, room: float = 0.1) -> Axis:
    """An axis for these values, with a share of their range to spare at each end."""
    low, high = float(np.min(values)), float(np.max(values))
    margin = room * (high - low) or 1
    return Axis(low - margin, high + margin)


def in_full(*ticks: int) -> dict[int, str]:
    """Ticks that a logarithmic axis should write as 100, and not as 10²."""
    return {tick: str(tick) for tick in ticks}


BOX = symmetric("x")
