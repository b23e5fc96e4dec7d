"""The forward pass, a block of points at a time, so that memory stays small."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

import numpy as np
from flint import arb, arb_mat

from .balls import precision
from .formulas import WITH_CORNERS, translate
from .weights import FLOATS, Map, Sparse, widened

Pass = Callable[[np.ndarray], np.ndarray]  # from (inputs, points) to (points,) or (points, outputs)


def forward_pass(layers: list[Map], sigma: Any, bits: int) -> Pass:
    """The function that these layers compute, with the `Activation` sigma."""
    layers = [widened(pair, bits) for pair in layers]
    widest, outputs = max(len(b) for _, b in layers), len(layers[-1][1])
    if bits not in FLOATS:
        run, step, dtype = _in_balls(layers, sigma, bits), max(1, 2**14 // widest), np.dtype(float)
    else:
        run, step, dtype = _in_floats(layers, sigma), max(256, 2**15 // widest), layers[0][0].dtype

    def in_blocks(X: np.ndarray) -> np.ndarray:
        X = X.astype(dtype, copy=False)
        if 0 < X.shape[1] <= step:
            return run(X)
        values = np.empty((X.shape[1], outputs) if outputs > 1 else X.shape[1], dtype)
        for start in range(0, len(values), step):
            values[start : start + step] = run(X[:, start : start + step])
        return values

    return in_blocks


def _in_floats(layers: list[Map], sigma: Any) -> Pass:
    hidden = [(_sparse_if_quicker(W), b[:, None]) for W, b in layers[:-1]]
    (W_out, b_out), formula = layers[-1], sigma.on_arrays

    def run(H: np.ndarray) -> np.ndarray:
        for W, b in hidden:
            Z = W.dot(H)
            Z += b
            H = formula(Z)
        return W_out[0].dot(H) + b_out[0] if len(b_out) == 1 else H.T.dot(W_out.T) + b_out

    return run


def _sparse_if_quicker(W: np.ndarray) -> Any:
    """A large layer of small gates is nearly all zeros."""
    if W.size < 8000 or np.count_nonzero(W) > W.size // 8:
        return W
    try:
        from scipy.sparse import csr_array
    except ModuleNotFoundError:  # as in a browser
        return W
    return csr_array(W)


def _in_balls(layers: list[Map], sigma: Any, bits: int) -> Pass:
    try:
        formula = translate(sigma.on_arrays, WITH_CORNERS, arb)
    except TypeError as error:
        raise ValueError(
            f"the activation {sigma.name!r} cannot be run with {bits} bits ({error}); "
            "give the weights as floats"
        ) from None
    blocks = [_dense_blocks(W, b) for W, b in layers]

    def affine(layer: list[tuple[list[int], arb_mat]], H: list[list]) -> list[list]:
        ones = [1] * len(H[0])
        products = (matrix * arb_mat([*(H[j] for j in used), ones]) for used, matrix in layer)
        return [row for product in products for row in product.mid().tolist()]

    def run(X: np.ndarray) -> np.ndarray:
        H = X.tolist()
        with precision(bits + 32):  # Arb chops, so it needs guard bits to match rounding
            for layer in blocks[:-1]:
                H = [[formula(z).mid() for z in row] for row in affine(layer, H)]
            Y = np.array(affine(blocks[-1], H), float)
        return Y[0] if len(Y) == 1 else Y.T

    return run


def _dense_blocks(W: Sparse, b: np.ndarray) -> list[tuple[list[int], arb_mat]]:
    """[W | b] cut into runs of rows that use the same columns. Deep layers are mostly zeros."""
    runs = groupby(zip(W.rows, b, strict=True), key=lambda pair: list(pair[0]))
    return [(used, arb_mat([[*row.values(), c] for row, c in run]).mid()) for used, run in runs]
