"""Provided: plain gradient descent, which trains a classifier with your functions."""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Function = Callable[..., Any]

STEPS, BATCH_SIZE, LEARNING_RATE = 300, 100, 0.3


def descend(
    loss_fn: Function, X: Array, y: Array, reg: float, seed: int, rate: float = LEARNING_RATE
) -> Array:
    """Weights after a fixed number of steps downhill, each on a random sample of the rows."""
    rng = np.random.default_rng(seed)
    W = np.zeros((X.shape[1], y.max() + 1))
    for step in range(STEPS):
        rows = rng.integers(len(X), size=BATCH_SIZE)
        _, dW = loss_fn(W.copy(), X[rows], y[rows], reg)
        W -= rate * (1 - step / STEPS) * np.asarray(dW)
    return W


def train_and_predict(
    preprocess: Function,
    add_bias: Function,
    loss_fn: Function,
    predict: Function,
    X_train: Array,
    y_train: Array,
    X_test: Array,
    seed: int,
) -> Any:
    """From raw pixels, (N, D), to labels for the test images."""

    def features(X: Array) -> Array:
        centred = preprocess(X_train.astype(np.float32), X.astype(np.float32))
        return np.asarray(add_bias(np.asarray(centred)))

    W = descend(loss_fn, features(X_train), y_train, reg=1e-4, seed=seed)
    return predict(W, features(X_test))
