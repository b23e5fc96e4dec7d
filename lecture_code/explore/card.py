"""How a network shows itself in a notebook: its diagram, its size and its bound."""

from typing import Any

from lecture_code.explore import stills, style
from lecture_code.explore.definition import Explorer
from lecture_code.explore.diagram import draw_network
from lecture_code.explore.plots import BLANK
from lecture_code.explore.view import View
from lecture_code.network import Network
from lecture_engine.arguments.boxes import describe_box
from lecture_engine.layers.weights import format_name

# True of any bare list of weights, and so not worth a caption.
NOTHING_KNOWN = "no error bound, float64"


def mime_bundle(net: Network) -> tuple[dict[str, Any], dict[str, Any]]:
    """A picture of the network, and the same facts as plain text, which is also its alt text."""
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

    def card(view: View) -> None:
        ax = view.panel(size, alt=size, size=inches, **BLANK)
        inputs = [f"x{style.subscript(i + 1)}" for i in range(net.n)] if net.n <= 12 else []
        draw_network(ax, net, inputs=inputs, output="N")
        if error != NOTHING_KNOWN:
            ax.text(0.5, -0.04, error, ha="center", va="top")

    (picture,) = Explorer(card, "", {}).frame().pictures
    words = f"network of {size}; {error}"
    return stills.bundle(picture, f"<{words}>", alt=f"Diagram of a {words}.")
