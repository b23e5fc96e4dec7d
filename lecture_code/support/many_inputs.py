"""What `dimension` is given: seeds, and sizes that fit in memory."""

from collections.abc import Sequence

import numpy as np

from .arguments import whole
from .layered import Layered
from .limits import MAX_NEURONS, MAX_WEIGHTS, amount, broken_limit


def generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(whole("seed", seed, least=0))


def check_size(n: int, most: int = MAX_WEIGHTS, **rows: int) -> None:
    """Refuse more than `most` inputs, or a matrix of n columns with too many rows."""
    if (n := whole("n", n)) > most:
        raise ValueError(f"n = {amount(n)} is past the limit of {most:,}")
    for name, value in rows.items():
        if (count := whole(name, value)) > MAX_NEURONS or count * n > MAX_WEIGHTS:
            raise ValueError(
                f"{name} = {amount(count)} is past the limit of "
                f"{min(MAX_NEURONS, MAX_WEIGHTS // n):,} for n = {n:,}"
            )


def check_one_layer(net: Layered, m: int) -> None:
    """Refuse a network from which `maurey` cannot draw m neurons."""
    if not isinstance(net, Layered) or (net.depth, net.outputs) != (1, 1) or net.bits != 53:
        raise ValueError(
            f"maurey needs a float64 network with one hidden layer and one output, not {net!r:.80}"
        )
    check_size(net.n, m=m)


def check_parts(levels: Sequence[Sequence[Layered]]) -> None:
    """Refuse levels that do not make a tree, or whose matrices would be too large."""
    lists = isinstance(levels, Sequence) and all(isinstance(level, Sequence) for level in levels)
    counts = [len(level) for level in reversed(levels)] if lists else []
    if not counts or any(count != 2**i for i, count in enumerate(counts)):
        raise ValueError(
            "levels must be lists of …, 4, 2 and 1 networks, such as [[a, b], [c]], "
            f"not {levels!r:.80}"
        )
    widths: list[int] = []
    for level in levels:
        for part in level:
            if not isinstance(part, Layered) or (part.n, part.outputs) != (2, 1):
                raise ValueError(f"a part needs two inputs and one output, not {part!r:.80}")
        if len({part.depth for part in level}) > 1:
            raise ValueError("the parts of one level must have the same depth")
        widths += map(sum, zip(*(part.widths for part in level), strict=True))
    if fault := broken_limit(2 * counts[-1], widths):
        raise ValueError(f"the tree is past the limit: {fault}; take fewer levels or smaller parts")
