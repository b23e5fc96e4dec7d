"""Hidden layers (W, b) of m neurons on [−1, 1]ⁿ, besides the chapter's `row`; and sample points."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arguments.boxes import Box
from ..formulas.sampling import Floats
from .features import Feature

Layer = tuple[Floats, Floats]
Layout = Callable[[int, float], Layer]  # from the number of neurons and their steepness


def onto_box(W: Floats, b: Floats, box: Box, dtype: Any = float) -> Layer:
    """The layer that does on the box what (W, b) does on [−1, 1]ⁿ, in this type of float."""
    low, high = np.transpose(box)
    W = (W / (high / 2 - low / 2)).astype(dtype)
    return W, (b - W @ (low / 2 + high / 2)).astype(dtype)


def fan(n: int, m: int, steepness: float) -> Layer:
    """Any number of inputs: neurons of every direction and slope, their weights filling a ball.

    This suits sin and exp with one input too: a row of their shifts spans at most two functions.
    """
    radius = 0.07 * steepness * m ** (1 / n)
    if n == 1:
        return np.linspace(-radius, radius, m)[:, None], np.full(m, np.pi / 4)
    random = np.random.default_rng(0)
    W = random.normal(size=(m, n))
    W *= radius * random.random((m, 1)) ** (1 / n) / np.linalg.norm(W, axis=1, keepdims=True)
    return W, random.uniform(-np.pi / 2, np.pi / 2, m)


def rows(m: int, steepness: float) -> Layer:
    """Two inputs: about √m equally spaced directions, and along each a row across the box."""
    directions = _directions(2, round(m**0.5))
    directions /= abs(directions).sum(axis=1, keepdims=True)  # so that d·x runs from −1 to 1
    lengths = [len(part) for part in np.array_split(range(m), len(directions))]
    slope = 0.125 * steepness * max(1, lengths[0] - 1)
    centres = np.concatenate([np.linspace(-1.001, 1.001, length) for length in lengths])
    return slope * directions.repeat(lengths, axis=0), -slope * centres


def knots(features: list[Feature], m: int, steepness: float) -> Layer:
    """ReLUs in one input: one that is straight, one at each corner, and the rest evenly spaced."""
    at = [-1, *(tip[0] for tip, _ in features if abs(tip[0]) < 1 - 1e-9)][:m]
    return np.ones((m, 1)), -np.append(at, np.linspace(-1, 1, m - len(at) + 2)[1:-1])


def crowded(background: Layout, features: list[Feature], m: int, steepness: float) -> Layer:
    """Up to 2m/3 neurons that grow denser and steeper towards the features, on a background."""
    places, directions, slopes = _towards(features, m)
    W, b = background(m - len(places), steepness)
    W_near = steepness * slopes[:, None] * directions
    return np.vstack([W, W_near]), np.append(b, -(W_near * places).sum(axis=1))


def _directions(n: int, count: int) -> Floats:
    angles = np.pi * np.arange(count) / count
    return np.column_stack([np.cos(angles), np.sin(angles)])[:, :n]


def _towards(features: list[Feature], m: int, density: int = 1) -> tuple[Floats, ...]:
    """Places on lines through each feature, with the line's direction and the slope for each."""
    n, share = len(features[0].tip), m // (3 * len(features))
    lines = _directions(n, 1 if n == 1 else 4 * max(1, round(share**0.5 / 4)))
    k, parts = min(share // len(lines), 100), []
    for tip, width in features:
        if width:  # evenly spaced within the peak, and ever further apart beyond it
            u, end = np.linspace(0, 1, 2 * density * k + 1)[1::2], np.arcsinh(1 / width)
            t, spacing = end * (u + 2 * u**3) / 3, end * (1 / 3 + 2 * u**2) / max(k, 1)
            distances = width * np.sinh(t)
            slopes = np.maximum(0.5, 0.21 / spacing) / (width * np.cosh(t))
        else:  # from 1 down to e^(−3√k), the error falls like e^(−c√k)
            distances = np.geomspace(1, np.exp(-3 * np.sqrt(k)), density * k)
            slopes = 0.5 / distances
        for d in lines:
            places = tip + np.outer([*distances, *-distances], d)
            parts.append((places, np.broadcast_to(d, places.shape), np.tile(slopes, 2)))
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def well_spread(n: int, count: int) -> Floats:
    """Points of [−1, 1]ⁿ, more even than random ones: cosines of multiples of irrational angles."""
    return np.cos(np.outer(np.arange(count), np.pi * np.sqrt([2, 3, 5, 7, 11, 13][:n])))


def points(n: int, features: list[Feature], m: int) -> tuple[Floats, Floats]:
    """Points to fit m neurons on, and others to judge the fit: cosines, which crowd the edges."""
    near = _near(features, m) if features else np.empty((0, n))
    if n == 1:
        X = np.vstack([near, np.cos(np.linspace(0, np.pi, 4 * m + 31))[:, None]])
        return X[::2], X[1::2]
    X = well_spread(n, 4 * m + 96)
    return np.vstack([X[: 3 * m + 48], near[::2]]), np.vstack([X[3 * m + 48 :], near[1::2]])


def _near(features: list[Feature], m: int) -> Floats:
    """Points among the neurons that crowd towards the features, and each tip twice."""
    X, directions, _ = _towards(features, m, density=8)
    if X.shape[1] == 2:  # a steep neuron is a cliff across the whole box, so look along it too
        random = np.random.default_rng(0)
        along = min(width for _, width in features) ** random.random((len(X), 1))
        X += along * random.uniform(-2, 2, along.shape) * directions[:, ::-1] * [1, -1]
    tips = np.repeat([tip for tip, _ in features], 2, axis=0)
    return np.vstack([X[(abs(X) < 1).all(axis=1)], tips])
