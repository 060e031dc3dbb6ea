"""Provided: a loss for your training loop to minimise."""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]


def features(pixels: Array) -> Array:
    """Rows of pixels as small float32 numbers, of a length that suits a learning rate near 1."""
    return ((pixels - 100.0) / (128 * np.sqrt(pixels.shape[1]))).astype(np.float32)


def squared_error(W: Array, X: Array, y: Array) -> tuple[float, Array]:
    """How far the scores are from 1 for the true class and 0 for the others, and the gradient."""
    X = np.asarray(X)
    errors = X @ np.asarray(W) - np.eye(np.shape(W)[1], dtype=X.dtype)[y]
    return float(np.sum(errors**2)) / (2 * len(X)), X.T @ errors / len(X)


def scores_after_training(
    train: Callable[..., Any],
    update: Callable[..., Any],
    X_train: Array,
    y_train: Array,
    X_test: Array,
    rng: np.random.Generator,
) -> Array:
    """Scores for the test images after five epochs."""
    W = np.zeros((X_train.shape[1], y_train.max() + 1), dtype=np.float32)
    config = {"learning_rate": 2.0}
    W, _ = train(squared_error, W, features(X_train), y_train, update, config, 50, 5, rng, 0.7)
    return features(X_test) @ np.asarray(W)
