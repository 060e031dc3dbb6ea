# Handout version 52a4dc80
"""Linear classifiers: the multiclass SVM and softmax.

Rows are examples: X is (N, D), W is (D, C), the scores are X @ W, and labels y are integers from
0 to C - 1. A loss is the mean over examples plus the penalty reg * sum(W**2), which covers all of
W and has no factor 1/2. Keep float64 in the losses. No function may change its arguments.

"No loops" means that the count of Python steps does not grow with N, D or C.
"""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]


def preprocess(X_train: Array, X: Array) -> Array:
    """Subtract the mean image of X_train from each row of X, then divide by 255.

    Edge: the pixels may be uint8.

    Args:
        X_train: Training images, (N, D), with pixels from 0 to 255.
        X: The images to convert, (M, D).

    Returns:
        Floats from -1 to 1, (M, D).
    """
    raise NotImplementedError  # Your code replaces this line.


def add_bias(X: Array) -> Array:
    """X, (N, D), with a column of ones added last: (N, D + 1)."""
    raise NotImplementedError  # Your code replaces this line.


def predict(W: Array, X: Array) -> Array:
    """The class with the highest score for each row of X, (N,). There are no ties."""
    raise NotImplementedError  # Your code replaces this line.


def svm_loss_single(W: Array, x: Array, y: int, delta: float = 1.0) -> float:
    """The hinge loss of one example, with no penalty and no loops.

    It is the sum, over the wrong classes j, of max(0, s_j - s_y + delta).

    Args:
        W: Weights, (D, C).
        x: One example, (D,).
        y: Its label.
        delta: The margin.
    """
    raise NotImplementedError  # Your code replaces this line.


def svm_loss_naive(
    W: Array, X: Array, y: Array, reg: float, delta: float = 1.0
) -> tuple[float, Array]:
    """The mean hinge loss plus the penalty, and its gradient. Loops are allowed.

    Where a margin is exactly zero, any subgradient is right.

    Args:
        W: Weights, (D, C).
        X: Examples, (N, D).
        y: Labels, (N,).
        reg: The strength of the penalty.
        delta: The margin.

    Returns:
        loss: One number.
        dW: Its gradient with respect to W, (D, C).
    """
    raise NotImplementedError  # Your code replaces this line.


def svm_loss_vectorized(
    W: Array, X: Array, y: Array, reg: float, delta: float = 1.0
) -> tuple[float, Array]:
    """The same loss and dW as svm_loss_naive, with no loops."""
    raise NotImplementedError  # Your code replaces this line.


def softmax_loss_naive(W: Array, X: Array, y: Array, reg: float) -> tuple[float, Array]:
    """The mean cross-entropy plus the penalty, and its gradient. Loops are allowed.

    Edge: both are finite and right when every score is near 1000.

    Args:
        W: Weights, (D, C).
        X: Examples, (N, D).
        y: Labels, (N,).
        reg: The strength of the penalty.

    Returns:
        loss: One number.
        dW: Its gradient with respect to W, (D, C).
    """
    raise NotImplementedError  # Your code replaces this line.


def softmax_loss_vectorized(W: Array, X: Array, y: Array, reg: float) -> tuple[float, Array]:
    """The same loss and dW as softmax_loss_naive, edge included, with no loops."""
    raise NotImplementedError  # Your code replaces this line.
