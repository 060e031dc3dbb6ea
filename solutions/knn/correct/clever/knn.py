"""Array algebra: einsum, one-hot votes, a closure as the model, one distance matrix for all k."""

from collections.abc import Iterable, Iterator

import numpy as np


def _differences(X: np.ndarray, X_train: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the (M, D) differences from each training row in turn."""
    queries = np.asarray(X, np.float64)
    return (queries - row for row in X_train)


def l1_distances(X: np.ndarray, X_train: np.ndarray) -> np.ndarray:
    # |a - b| = a + b - 2 min(a, b)
    A, B = np.asarray(X, np.float64), np.asarray(X_train, np.float64)
    overlap = np.apply_along_axis(lambda a: np.minimum(a, B).sum(1), 1, A)
    return np.add.outer(A.sum(1), B.sum(1)) - 2 * overlap


def l2_distances_loops(X: np.ndarray, X_train: np.ndarray) -> np.ndarray:
    return np.sqrt([np.einsum("md,md->m", d, d) for d in _differences(X, X_train)]).T


def l2_distances(X: np.ndarray, X_train: np.ndarray) -> np.ndarray:
    # One product does it all: [a, a.a, 1] . [-2b, 1, b.b] = |a - b|^2
    A, B = np.asarray(X, np.float64), np.asarray(X_train, np.float64)
    left = np.c_[A, np.einsum("md,md->m", A, A), np.ones(len(A))]
    right = np.c_[-2 * B, np.ones(len(B)), np.einsum("nd,nd->n", B, B)]
    out = np.einsum("md,nd->mn", left, right, optimize=True)
    return np.sqrt(np.abs(out, out=out), out=out)


def predict_labels(dists: np.ndarray, y_train: np.ndarray, k: int) -> np.ndarray:
    classes, codes = np.unique(y_train, return_inverse=True)
    nearest = np.argpartition(dists, k - 1, axis=1)[:, :k]
    return classes[np.einsum("mkc->mc", np.eye(len(classes))[codes[nearest]]).argmax(1)]


def _metric(X: np.ndarray, X_train: np.ndarray, distance: str) -> np.ndarray:
    return (l1_distances if distance == "l1" else l2_distances)(X, X_train)


class KNearestNeighbor:
    __slots__ = ("_classify",)

    def train(self, X: np.ndarray, y: np.ndarray) -> "KNearestNeighbor":
        self._classify = lambda Q, k, distance: predict_labels(_metric(Q, X, distance), y, k)
        return self

    def predict(self, X: np.ndarray, k: int = 1, distance: str = "l2") -> np.ndarray:
        return self._classify(X, k, distance)


def validation_split(X: np.ndarray, y: np.ndarray, num_val: int) -> tuple[np.ndarray, ...]:
    held = np.arange(len(X)) < num_val
    return tuple(np.compress(rows, a, axis=0) for rows in (~held, held) for a in (X, y))


def cross_validate(
    X: np.ndarray, y: np.ndarray, k_choices: Iterable[int], num_folds: int = 5, distance: str = "l2"
) -> dict[int, np.ndarray]:
    y = np.asarray(y)
    sizes = len(y) // num_folds + (np.arange(num_folds) < len(y) % num_folds)
    fold = np.repeat(np.arange(num_folds), sizes)
    # No row may have a neighbour in its own fold.
    dists = np.where(fold[:, None] == fold, np.inf, _metric(X, X, distance))
    return {k: np.bincount(fold, predict_labels(dists, y, k) == y) / sizes for k in k_choices}


def best_k(results: dict[int, np.ndarray]) -> int:
    return int(min(results, key=lambda k: (-np.mean(results[k]), k)))
