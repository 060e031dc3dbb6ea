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
    # BEGIN SOLUTION
    mean_image = np.mean(X_train, axis=0)
    return (X - mean_image) / 255
    # END SOLUTION


def add_bias(X: Array) -> Array:
    """X, (N, D), with a column of ones added last: (N, D + 1)."""
    # BEGIN SOLUTION
    return np.hstack([X, np.ones((len(X), 1))])
    # END SOLUTION


def predict(W: Array, X: Array) -> Array:
    """The class with the highest score for each row of X, (N,). There are no ties."""
    # BEGIN SOLUTION
    return np.argmax(X @ W, axis=1)
    # END SOLUTION


def svm_loss_single(W: Array, x: Array, y: int, delta: float = 1.0) -> float:
    """The hinge loss of one example, with no penalty and no loops.

    It is the sum, over the wrong classes j, of max(0, s_j - s_y + delta).

    Args:
        W: Weights, (D, C).
        x: One example, (D,).
        y: Its label.
        delta: The margin.
    """
    # BEGIN SOLUTION
    scores = x @ W
    margins = np.maximum(0, scores - scores[y] + delta)
    margins[y] = 0
    return float(margins.sum())
    # END SOLUTION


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
    # BEGIN SOLUTION
    N, C = len(X), W.shape[1]
    total, dW = 0.0, np.zeros(W.shape)
    for x, label in zip(X, y, strict=True):
        scores = x @ W
        for j in range(C):
            margin = scores[j] - scores[label] + delta
            if j != label and margin > 0:
                total += margin
                dW[:, j] += x
                dW[:, label] -= x
    loss = total / N + reg * np.sum(W**2)
    return loss, dW / N + 2 * reg * W
    # END SOLUTION


def svm_loss_vectorized(
    W: Array, X: Array, y: Array, reg: float, delta: float = 1.0
) -> tuple[float, Array]:
    """The same loss and dW as svm_loss_naive, with no loops."""
    # BEGIN SOLUTION
    N = len(X)
    rows = np.arange(N)
    scores = X @ W
    margins = np.maximum(0, scores - scores[rows, y][:, None] + delta)
    margins[rows, y] = 0
    loss = margins.sum() / N + reg * np.sum(W**2)

    # Each violated margin raises its own score's gradient and lowers the true class's.
    dscores = (margins > 0).astype(float)
    dscores[rows, y] = -dscores.sum(axis=1)
    return loss, X.T @ dscores / N + 2 * reg * W
    # END SOLUTION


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
    # BEGIN SOLUTION
    N = len(X)
    total, dW = 0.0, np.zeros(W.shape)
    for x, label in zip(X, y, strict=True):
        scores = x @ W
        # The shift changes no probability, and keeps exp from overflowing.
        scores = scores - scores.max()
        log_probs = scores - np.log(np.exp(scores).sum())
        total -= log_probs[label]
        dW += np.outer(x, np.exp(log_probs))
        dW[:, label] -= x
    loss = total / N + reg * np.sum(W**2)
    return loss, dW / N + 2 * reg * W
    # END SOLUTION


def softmax_loss_vectorized(W: Array, X: Array, y: Array, reg: float) -> tuple[float, Array]:
    """The same loss and dW as softmax_loss_naive, edge included, with no loops."""
    # BEGIN SOLUTION
    N = len(X)
    rows = np.arange(N)
    scores = X @ W
    scores = scores - scores.max(axis=1, keepdims=True)
    log_probs = scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
    loss = -log_probs[rows, y].sum() / N + reg * np.sum(W**2)

    dscores = np.exp(log_probs)
    dscores[rows, y] -= 1
    return loss, X.T @ dscores / N + 2 * reg * W
    # END SOLUTION
