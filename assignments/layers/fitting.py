"""Provided: plain gradient descent, which trains one of your networks."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]


def fit(
    net: Any, X: Array, y: Array, epochs: int, rate: float, seed: int, batch_size: int = 50
) -> list[float]:
    """Take steps on random samples of the rows, and return each step's loss."""
    rng = np.random.default_rng(seed)
    steps = epochs * len(X) // batch_size
    losses = []
    for step in range(steps):
        rows = rng.integers(len(X), size=batch_size)
        loss, grads = net.loss(X[rows], y[rows])
        for name, value in list(net.params.items()):
            net.params[name] = value - rate * (1 - step / steps) * np.asarray(grads[name])
        losses.append(float(loss))
    return losses
