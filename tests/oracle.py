"""An independent forward pass over `net.layers`, in mpmath."""

import itertools

import mpmath as mp
import numpy as np

SIGMA = {
    "tanh": mp.tanh,
    "sigmoid": lambda z: 1 / (1 + mp.exp(-z)),
    "softplus": lambda z: mp.log(1 + mp.exp(z)),
    "gelu": lambda z: z * mp.ncdf(z),
    "silu": lambda z: z / (1 + mp.exp(-z)),
    "exp": mp.exp,
    "sin": mp.sin,
}
WITH_RELU = SIGMA | {"relu": lambda z: max(z, 0)}


def mpf(w):
    return mp.mpf(float(w) if isinstance(w, np.floating) else w)


def as_function(net, sigma=None):
    """The network as a function of one point, at mpmath's current precision."""
    sigma = sigma or WITH_RELU[net.activation.name]
    layers = [
        [
            (mpf(bias), [(mpf(row[j]), j) for j in np.flatnonzero(row)])
            for row, bias in zip(W, b, strict=True)
        ]
        for W, b in net.layers
    ]

    def function(x):
        values = [mpf(t) for t in x]
        for number, layer in enumerate(layers):
            values = [bias + mp.fdot((w, values[j]) for w, j in row) for bias, row in layer]
            if number < net.depth:
                values = [sigma(z) for z in values]
        return values[0]

    return function


def forward(net, x, sigma=None):
    return as_function(net, sigma)(x)


def trial_points(n, R, count=6):
    """Corners, where truncation is worst, and points inside."""
    rng = np.random.default_rng(n)
    corners = list(itertools.product([1, -1], repeat=n)) if n <= 3 else [[1] * n, [-1] * n]
    more = [rng.choice([-1, 1], (count // 2 * (n > 3), n)), rng.uniform(-1, 1, (count // 2, n))]
    return R * np.vstack([corners, *more])


def monomials(terms):
    """The polynomial with these terms, as a function of a list of mpmath numbers."""
    return lambda x: mp.fsum(
        mp.mpf(c) * mp.fprod(t**k for t, k in zip(x, r, strict=True)) for r, c in terms.items()
    )


def assert_promise(net, eps, target=mp.fprod, sigma=None, count=6):
    """The bound is below ε and above the error, by mpmath and by the network's own pass."""
    assert net.bound < eps
    low, high = np.transpose(net.box)
    X, worst = trial_points(net.n, (high - low) / 2, count), 0
    X = X if net.R else (X + (low + high) / 2).clip(low, high)
    with mp.workprec(net.bits + 200):
        exact = as_function(net, sigma)
        for x, computed in zip(X, net(*X.T), strict=True):
            truth = target([mp.mpf(t) for t in x])
            worst = max(worst, abs(exact(x) - truth), abs(mpf(computed) - truth))
    assert worst <= net.bound
    return float(worst)
