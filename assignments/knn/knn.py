# Handout version a794e0e7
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
    raise NotImplementedError  # Your code replaces this line.


def l2_distances_loops(X: Array, X_train: Array) -> Array:
    """The Euclidean distance, square root included, between rows. Loops are allowed.

    Edge: uint8 pixels must not wrap round.

    Args:
        X: Queries, (M, D).
        X_train: Training examples, (N, D).

    Returns:
        Distances, (M, N).
    """
    raise NotImplementedError  # Your code replaces this line.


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
    raise NotImplementedError  # Your code replaces this line.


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
    raise NotImplementedError  # Your code replaces this line.


class KNearestNeighbor:
    """A classifier that remembers its training data. It is made with no arguments."""

    def train(self, X: Array, y: Array) -> None:
        """Remember examples X, (N, D), and labels y, (N,). Training again replaces the data."""
        raise NotImplementedError  # Your code replaces this line.

    def predict(self, X: Array, k: int = 1, distance: str = "l2") -> Array:
        """Labels for the rows of X, voted as in predict_labels.

        Args:
            X: Queries, (M, D).
            k: How many neighbours vote.
            distance: "l1" or "l2".

        Returns:
            Labels, (M,).
        """
        raise NotImplementedError  # Your code replaces this line.


def validation_split(X: Array, y: Array, num_val: int) -> tuple[Array, Array, Array, Array]:
    """Split off the first num_val rows for validation, keeping the order of the rows.

    Args:
        X: Examples, (N, D).
        y: Labels, (N,).
        num_val: The size of the validation set.

    Returns:
        X_train, y_train, X_val, y_val.
    """
    raise NotImplementedError  # Your code replaces this line.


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
    raise NotImplementedError  # Your code replaces this line.


def best_k(results: Mapping[int, Sequence[float]]) -> int:
    """The k with the highest mean accuracy. An exact tie goes to the smallest k.

    Args:
        results: {k: [accuracy of each fold]}, with the keys in any order.
    """
    raise NotImplementedError  # Your code replaces this line.
