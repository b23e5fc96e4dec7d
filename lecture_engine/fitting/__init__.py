"""The searches behind `approximate`, `stone_weierstrass` and `fewest`, and the data for `train`."""

from .fewest import NeuronSearch
from .projection import Chapter
from .target import Target, lowest_degree
from .widening import Widening

__all__ = ["Chapter", "NeuronSearch", "Target", "Widening", "lowest_degree"]
