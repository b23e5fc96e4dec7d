"""The diagram of a network of any size, and the card by which a network shows itself."""

import itertools
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import CircleCollection, LineCollection
from matplotlib.colors import to_rgba_array
from numpy.typing import NDArray

from lecture_code.explore import plots, stills, style
from lecture_code.explore.definition import figure
from lecture_code.explore.view import View
from lecture_code.network import Network
from lecture_engine.arguments.boxes import describe_box
from lecture_engine.layers.weights import format_name

MOST_ROWS = 16  # a wider layer shows its first and last neurons, with dots between
MIDDLE = 0.56  # the height on the panel about which layers are centred
COLUMNS_PER_INCH = 2.6  # a deeper network shows its first and last layers
NOTHING_KNOWN = "no error bound, float64"  # true of any bare weights, so a card leaves it out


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
    write: Any = partial(ax.text, **style.CENTRED)

    neurons, ys, on = {}, {}, {}  # by layer: those drawn, their heights, and which are lit
    for layer in layers:
        neurons[layer], rows = _shown(widths[layer], MOST_ROWS)
        step = min(0.86 / (rows[-1] + 1), 1.8 * 0.86 / tallest, 0.26)
        ys[layer] = MIDDLE + step * (rows[-1] / 2 - rows)
        on[layer] = np.isin(neurons[layer], neurons[layer] if lit is None or layer != 1 else lit)
    for a, b in itertools.pairwise(layers):
        if b > a + 1:
            write((xs[a] + xs[b]) / 2, MIDDLE, "⋯", size=16)
            continue
        strengths = np.where(np.outer(on[b], on[a]), 1, 0.12)
        if weights is None:
            join(ax, (xs[a], xs[b]), (ys[a], ys[b]), strengths, grey=True)
            continue
        signs = (weights[a][neurons[b]] > 0) * 1 - (weights[a][neurons[b]] < 0)
        join(ax, (xs[a], xs[b]), (ys[a], ys[b]), signs[:, neurons[a]] * strengths)
        # A neuron fed only by neurons that are not drawn is joined to the dots.
        fed = signs.any(axis=1) & ~signs[:, neurons[a]].any(axis=1)
        join(ax, (xs[a] + 0.015, xs[b]), ([MIDDLE], ys[b]), 0.4 * fed[:, None], grey=True)

    for layer in layers:
        x, y, hidden = xs[layer], ys[layer], 0 < layer < len(widths) - 1
        fill = np.where(on[layer], style.INK, style.FAINT) if hidden else style.PAPER
        rim = np.where(on[layer], style.INK, style.MUTED)
        look: Any = {"fc": fill, "ec": rim, "lw": min(1.3, radius / 3), "zorder": 3}
        where = {"offsets": np.c_[np.full(len(y), x), y], "offset_transform": ax.transData}
        ax.add_collection(CircleCollection([np.pi * radius**2], **look, **where), autolim=False)
        if hidden and radius > 7:
            plots.labels(ax, where["offsets"], ["σ"] * len(y), style.PAPER)
        if widths[layer] > MOST_ROWS:
            write(x, MIDDLE, "⋮", size=12, zorder=4)
        count = style.number(widths[layer])
        size = min(style.TYPE, 72 * across / len(layers) / (0.7 * len(count)))
        write(x, 0.05, count, size=size, color=style.INK if hidden else style.MUTED)

    gap = (radius + 4) / 72 / across
    if len(inputs) == widths[0]:
        for index, height in zip(neurons[0], ys[0], strict=True):
            write(left - gap, height, inputs[index], ha="right")
    write(right + gap, MIDDLE, output, ha="left")


def _shown(count: int, most: int) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
    """Which of `count` things to draw in about `most` slots, and the slot of each."""
    if count <= most:
        return np.arange(count), np.arange(count)
    end = np.arange(max(2, most // 2 - 1))
    gap = 2 if most == MOST_ROWS else 0
    return np.r_[end, count - len(end) + end], np.r_[end, len(end) + gap + end]


def join(ax: Axes, xs: Any, ys: Any, strengths: NDArray[Any], grey: bool = False) -> None:
    """Edges between two columns of neurons, coloured by the signs of `strengths`, in [−1, 1]."""
    crowding = min(1, 6 / max(1, int(np.count_nonzero(strengths))) ** 0.5)
    for sign, colour in [(-1, style.NEGATIVE), (1, style.POSITIVE)]:
        heads, tails = np.nonzero(sign * strengths > 0)
        if not len(heads):
            continue
        edges = [[(xs[0], ys[0][i]), (xs[1], ys[1][j])] for i, j in zip(tails, heads, strict=True)]
        colours = to_rgba_array(style.MUTED if grey else colour).repeat(len(edges), 0)
        colours[:, 3] = abs(strengths[heads, tails]) * (0.25 + 0.65 * crowding)
        dashes: Any = (0, (3, 1.5)) if sign < 0 and crowding > 0.9 else "solid"
        lines = LineCollection(edges, colors=colours, lw=1.4 * crowding, linestyle=dashes)
        ax.add_collection(lines, autolim=False)


def mime_bundle(net: Network) -> tuple[dict[str, Any], dict[str, Any]]:
    """A network's card for a notebook: its diagram, size and bound, as a picture and in words."""
    neurons = style.count(net.neurons, f"{net.activation.name} neuron")
    size = f"{neurons} in {style.count(net.depth, 'hidden layer')}"
    box = "" if net.box is None else f" on {describe_box(net.box)}"
    if net.bound is not None:
        error = f"proved error ≤ {style.upper(net.bound)}{box}"
    elif net.measured is not None:
        error = f"measured error {style.number(net.measured)}{box}"
    else:
        error = "no error bound"
    error += f", {format_name(net.bits)}"
    inches = 4.4, 2.5 if max(net.widths, default=0) <= 8 else 3.2

    @figure(caption="")
    def card(view: View) -> None:
        ax = view.panel(size, alt=size, size=inches, **plots.BLANK)
        inputs = [f"x{style.subscript(i + 1)}" for i in range(net.n)] if net.n <= 12 else []
        draw_network(ax, net, inputs=inputs, output="N")
        if error != NOTHING_KNOWN:
            ax.text(0.5, -0.04, error, ha="center", va="top")

    (picture,) = card.frame().pictures
    words = f"network of {size}; {error}"
    return stills.bundle(picture, f"<{words}>", alt=f"Diagram of a {words}.")
