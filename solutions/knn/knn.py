"""k nearest neighbours.

Rows are examples, and labels are integers from 0. No function may change its arguments.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]


def l1_distances(X: Array, X_train: Array) -> Array:
    """The L1 distance from each row of X to each row of X_train. Loops are allowed.

    Edge: uint8 pixels must not wrap round.

    Args:
        X: Queries, (M, D).
        X_train: Training examples, (N, D).

    Returns:
        Distances, (M, N).
    """
    # BEGIN SOLUTION
    # Floats stay as they are. uint8 becomes int16, which cannot wrap and is fast.
    X_train = X_train.astype(np.promote_types(X_train.dtype, np.int16))
    dists = np.zeros((len(X), len(X_train)))
    for i, query in enumerate(X):
        dists[i] = np.abs(X_train - query).sum(axis=1)
    return dists
    # END SOLUTION


def l2_distances_loops(X: Array, X_train: Array) -> Array:
    """The Euclidean distance, square root included, between rows. Loops are allowed.

    Edge: uint8 pixels must not wrap round.

    Args:
        X: Queries, (M, D).
        X_train: Training examples, (N, D).

    Returns:
        Distances, (M, N).
    """
    # BEGIN SOLUTION
    X, X_train = np.asarray(X, dtype=float), np.asarray(X_train, dtype=float)
    dists = np.zeros((len(X), len(X_train)))
    for i, query in enumerate(X):
        dists[i] = np.sqrt(((X_train - query) ** 2).sum(axis=1))
    return dists
    # END SOLUTION


def l2_distances(X: Array, X_train: Array) -> Array:
    """The same distances as l2_distances_loops, with no loops and no (M, N, D) temporary.

    "No loops" means that the count of Python steps does not grow with M, N or D.
    Edge: identical rows give less than 1e-4 of their norm, never NaN.
    Edge: uint8 pixels must not wrap round.

    Args:
        X: Queries, (M, D).
        X_train: Training examples, (N, D).

    Returns:
        Distances, (M, N).
    """
    # BEGIN SOLUTION
    X, X_train = np.asarray(X, dtype=float), np.asarray(X_train, dtype=float)
    query_norms = (X**2).sum(axis=1, keepdims=True)
    train_norms = (X_train**2).sum(axis=1)
    squared = query_norms - 2 * X @ X_train.T + train_norms
    # Rounding can leave a tiny negative where two rows are the same.
    return np.sqrt(np.maximum(squared, 0))
    # END SOLUTION


def predict_labels(dists: Array, y_train: Array, k: int) -> Array:
    """The commonest label among each query's k nearest training examples.

    A tied vote goes to the smallest label. Equal distances may be taken in any order.

    Args:
        dists: Distances from queries to training examples, (M, N).
        y_train: Training labels, (N,).
        k: How many neighbours vote, from 1 to N.

    Returns:
        Labels, (M,).
    """
    # BEGIN SOLUTION
    nearest = np.argsort(dists, axis=1)[:, :k]
    voters = np.asarray(y_train, dtype=int)[nearest]
    # argmax takes the first of equal counts, which is the smallest label.
    return np.array([np.bincount(votes).argmax() for votes in voters])
    # END SOLUTION


class KNearestNeighbor:
    """A classifier that remembers its training data. It is made with no arguments."""

    def train(self, X: Array, y: Array) -> None:
        """Remember examples X, (N, D), and labels y, (N,). Training again replaces the data."""
        # BEGIN SOLUTION
        self.X_train, self.y_train = X, y
        # END SOLUTION

    def predict(self, X: Array, k: int = 1, distance: str = "l2") -> Array:
        """Labels for the rows of X, voted as in predict_labels.

        Args:
            X: Queries, (M, D).
            k: How many neighbours vote.
            distance: "l1" or "l2".

        Returns:
            Labels, (M,).
        """
        # BEGIN SOLUTION
        measure = {"l1": l1_distances, "l2": l2_distances}[distance]
        return predict_labels(measure(X, self.X_train), self.y_train, k)
        # END SOLUTION


def validation_split(X: Array, y: Array, num_val: int) -> tuple[Array, Array, Array, Array]:
    """Split off the first num_val rows for validation, keeping the order of the rows.

    Args:
        X: Examples, (N, D).
        y: Labels, (N,).
        num_val: The size of the validation set.

    Returns:
        X_train, y_train, X_val, y_val.
    """
    # BEGIN SOLUTION
    return X[num_val:], y[num_val:], X[:num_val], y[:num_val]
    # END SOLUTION


def cross_validate(
    X: Array, y: Array, k_choices: Sequence[int], num_folds: int = 5, distance: str = "l2"
) -> dict[int, list[float]]:
    """For each k, the accuracy on each fold of a classifier trained on the other folds.

    Folds are contiguous, and sized as np.array_split sizes them. N need not divide evenly.

    Args:
        X: Examples, (N, D).
        y: Labels, (N,).
        k_choices: The values of k to try.
        num_folds: How many folds.
        distance: "l1" or "l2".

    Returns:
        {k: [accuracy of each fold, in order]}. An accuracy is a fraction, from 0 to 1.
    """
    # BEGIN SOLUTION
    results: dict[int, list[float]] = {k: [] for k in k_choices}
    rows = np.arange(len(X))
    for held_out in np.array_split(rows, num_folds):
        rest = np.delete(rows, held_out)
        classifier = KNearestNeighbor()
        classifier.train(X[rest], y[rest])
        for k in k_choices:
            predicted = classifier.predict(X[held_out], k, distance)
            results[k].append(float(np.mean(predicted == y[held_out])))
    return results
    # END SOLUTION


def best_k(results: Mapping[int, Sequence[float]]) -> int:
    """The k with the highest mean accuracy. An exact tie goes to the smallest k.

    Args:
        results: {k: [accuracy of each fold]}, with the keys in any order.
    """
    # BEGIN SOLUTION
    # max keeps the first of equal means.
    return max(sorted(results), key=lambda k: float(np.mean(results[k])))
    # END SOLUTION
