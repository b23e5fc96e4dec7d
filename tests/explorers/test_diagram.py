"""The network diagram, and the card by which a network shows itself."""

import base64
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.collections import CircleCollection, LineCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from PIL import Image

import lecture_code as lc
from lecture_code.explore import style
from lecture_code.explore.diagram import draw_network


def drawn(network):
    ax = Figure(style.NORMAL).add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(0, 1))
    draw_network(ax, network)
    columns = [np.array(c.get_offsets()) for c in ax.collections if isinstance(c, CircleCollection)]
    return ax, columns


def test_each_non_zero_weight_is_an_edge_in_the_colour_of_its_sign():
    first, second = np.array([[1.0, 0], [-2, 3], [0, -1]]), np.array([[0.0, -1, 4]])
    ax, columns = drawn(lc.Network([(first, np.zeros(3)), (second, np.zeros(1))], "tanh"))
    edges = {
        (*segment.ravel(), to_hex(colour))
        for lines in ax.collections
        if isinstance(lines, LineCollection)
        for segment, colour in zip(lines.get_segments(), lines.get_colors(), strict=False)
    }
    assert edges == {
        (*columns[k][i], *columns[k + 1][j], style.POSITIVE if weight > 0 else style.NEGATIVE)
        for k, W in enumerate([first, second])
        for (j, i), weight in np.ndenumerate(W)
        if weight
    }


@given(st.lists(st.integers(1, 20) | st.integers(1, 10**9), min_size=2, max_size=60))
@settings(derandomize=True, deadline=None, max_examples=20)
def test_any_shape_fits_the_panel_with_few_enough_neurons_to_see(widths):
    ax, columns = drawn(widths)
    points = np.vstack(columns)
    assert ((points > 0) & (points < 1)).all()
    assert len(np.unique(points, axis=0)) == len(points) <= 16 * 8
    assert {style.number(widths[0]), style.number(widths[-1])} <= {t.get_text() for t in ax.texts}


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: lc.multiply(eps=1e-6, R=10), "4 tanh neurons in 1 hidden layer; proved error ≤"),
        (lambda: lc.product(300, eps=0.1, R=1, depth=None), "1,196 tanh neurons"),
        (lambda: lc.product(3, eps=1e-13, R=0.001, bits=300), "on [−0.001, 0.001]³, 300 bits"),
        (lambda: lc.gate((1, 1), lam=0.1, bits=24), "no error bound, float32"),
        (lambda: lc.approximate(np.sinc, eps=1e-3, R=1), "measured error"),
        (lambda: lc.polynomial({(0, 0): 2.0}, eps=0.1, R=1), "0 tanh neurons in 0 hidden layers"),
    ],
)
def test_a_network_shows_its_diagram_size_and_bound(build, words):
    net = build()
    bundle, metadata = net._repr_mimebundle_()
    shown = metadata["image/png"]
    assert words in bundle["text/plain"] and words in shown["alt"]
    picture = np.asarray(Image.open(io.BytesIO(base64.b64decode(bundle["image/png"]))))
    assert picture.shape[1] == round(shown["width"] * style.DPI / 100)
    assert picture.min() < 60 and picture[:, [0, -1]].min() == 255


def test_bare_weights_are_drawn_without_a_word_on_errors():
    def ink(bits):
        net = lc.Network([([[1.0]], [0.0]), ([[1.0]], [0.0])], "tanh", bits=bits)
        picture = Image.open(io.BytesIO(base64.b64decode(net._repr_mimebundle_()[0]["image/png"])))
        return (np.asarray(picture.convert("L"))[-picture.height // 10 :] < 100).sum()

    assert ink(53) < ink(24) / 2
