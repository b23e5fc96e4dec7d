"""The diagram of a network, from four neurons to thousands and at any depth."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform
from numpy.typing import NDArray

from lecture_code.explore import plots, style
from lecture_code.network import Network

DOT = Path.circle(radius=0.5)
MOST_ROWS = 16  # a wider layer shows its first and last neurons, with dots between
MIDDLE = 0.56  # the height on the panel about which layers are centred
COLUMNS_PER_INCH = 2.6  # a deeper network shows its first and last layers


def draw_network(
    ax: Axes,
    network: Network | Sequence[int],
    *,
    inputs: Sequence[str] = (),
    output: str = "",
    lit: Sequence[int] | None = None,
) -> None:
    """Draw a network on a BLANK panel, with the width of each layer written beneath it.

    Positive weights are vermilion, negative ones blue and dashed, and zeros are left out.
    Bare widths (inputs, hidden layers, outputs) are joined in grey. `inputs` and `output` label
    the ends. If `lit` is given, the first hidden layer's other neurons are drawn switched off.
    """
    if isinstance(network, Sequence):
        weights, widths = None, list(network)
    else:
        weights = [W for W, _ in network.layers]
        widths = [weights[0].shape[1], *(W.shape[0] for W in weights)]
    across, up = ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi  # inches
    layers, slots = _shown(len(widths), int(COLUMNS_PER_INCH * across))
    left = (0.2 + 0.09 * max(map(len, inputs), default=0)) / across
    right = 1 - (0.2 + 0.09 * len(output)) / across
    xs = dict(zip(layers, left + (right - left) * slots / slots[-1], strict=True))
    tallest = min(max(widths[layer] for layer in layers), MOST_ROWS)
    radius = min(9.5, 0.36 * 72 * 0.86 * up / tallest, 0.22 * 72 * across / len(layers))  # points

    neurons, ys = {}, {}
    for layer in layers:
        neurons[layer], rows = _shown(widths[layer], MOST_ROWS)
        step = min(0.86 / (rows[-1] + 1), 1.8 * 0.86 / tallest, 0.26)
        ys[layer] = MIDDLE + step * (rows[-1] / 2 - rows)
    for a, b in itertools.pairwise(layers):
        if b > a + 1:
            _write(ax, (xs[a] + xs[b]) / 2, MIDDLE, "⋯", size=16)
            continue
        block = None if weights is None else weights[a][np.ix_(neurons[b], neurons[a])]
        strength = np.ones((len(ys[b]), len(ys[a])))
        if lit is not None and a < 2:
            off = ~np.isin(neurons[1], lit)
            strength[np.s_[off] if a == 0 else np.s_[:, off]] = 0.12
        _join(ax, (xs[a], xs[b]), (ys[a], ys[b]), block, strength)
        if weights is not None and block is not None and widths[a] > MOST_ROWS:
            # A neuron fed only by neurons that are not drawn is joined to the dots.
            fed = (weights[a][neurons[b]] != 0).any(axis=1) & ~(block != 0).any(axis=1)
            _join(ax, (xs[a] + 0.015, xs[b]), ([MIDDLE], ys[b]), None, 0.4 * fed[:, None])

    for layer in layers:
        x, y, hidden = xs[layer], ys[layer], 0 < layer < len(widths) - 1
        on = np.isin(neurons[layer], lit) if lit is not None and layer == 1 else np.full(len(y), 1)
        fill = np.where(on, style.INK, style.FAINT) if hidden else style.PAPER
        rim = np.where(on, style.INK, style.MUTED)
        size, line = (2 * radius) ** 2, min(1.3, radius / 3)
        look = {"fc": fill, "ec": rim, "lw": line, "zorder": 3, "transform": IdentityTransform()}
        where = {"offsets": np.c_[np.full(len(y), x), y], "offset_transform": ax.transData}
        ax.add_collection(PathCollection([DOT], [size], **look, **where), autolim=False)
        if hidden and radius > 7:
            letter = max(style.TYPE, 1.15 * radius)
            plots.labels(ax, where["offsets"], ["σ"] * len(y), style.PAPER, letter)
        if widths[layer] > MOST_ROWS:
            _write(ax, x, MIDDLE, "⋮", size=12, zorder=4)
        count = style.number(widths[layer])
        size = min(style.TYPE, 72 * across / len(layers) / (0.7 * len(count)))
        _write(ax, x, 0.05, count, size=size, color=style.INK if hidden else style.MUTED)

    gap = (radius + 4) / 72 / across
    if len(inputs) == widths[0]:
        for index, height in zip(neurons[0], ys[0], strict=True):
            _write(ax, left - gap, height, inputs[index], ha="right")
    _write(ax, right + gap, MIDDLE, output, ha="left")


def _shown(count: int, most: int) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
    """Which of `count` things to draw in about `most` slots, and the slot of each."""
    if count <= most:
        return np.arange(count), np.arange(count)
    end = np.arange(max(2, most // 2 - 1))
    gap = 2 if most == MOST_ROWS else 0
    return np.r_[end, count - len(end) + end], np.r_[end, len(end) + gap + end]


def _join(ax: Axes, xs: Any, ys: Any, block: NDArray[Any] | None, strength: NDArray[Any]) -> None:
    """The edges between two columns of neurons; `block` holds their weights, if known."""
    signs = np.ones(strength.shape) if block is None else (block > 0) * 1 - (block < 0) * 1
    crowding = min(1, 6 / max(1, int(np.count_nonzero(signs))) ** 0.5)
    for sign, colour in [(-1, style.NEGATIVE), (1, style.POSITIVE)]:
        heads, tails = np.nonzero(signs == sign)
        if not len(heads):
            continue
        edges = [[(xs[0], ys[0][i]), (xs[1], ys[1][j])] for i, j in zip(tails, heads, strict=True)]
        colours = to_rgba_array(style.MUTED if block is None else colour).repeat(len(edges), 0)
        colours[:, 3] = strength[heads, tails] * (0.25 + 0.65 * crowding)
        dashes: Any = (0, (3, 1.5)) if sign < 0 and crowding > 0.9 else "solid"
        lines = LineCollection(edges, colors=colours, lw=1.4 * crowding, linestyle=dashes)
        ax.add_collection(lines, autolim=False)


def _write(ax: Axes, x: float, y: float, text: str, **look: Any) -> None:
    ax.text(x, y, text, **style.CENTRED | look)
