"""Distances between rows, computed in float64 and returned as float32 matrices."""

from collections.abc import Callable
from functools import wraps

import numpy as np

Metric = Callable[[np.ndarray, np.ndarray], np.ndarray]


def pairwise(metric: Metric) -> Metric:
    @wraps(metric)
    def wrapper(queries: np.ndarray, gallery: np.ndarray) -> np.matrix:
        table = metric(np.asarray(queries, dtype=float), np.asarray(gallery, dtype=float))
        return np.matrix(table, dtype=np.float32)

    return wrapper


def by_rows(queries: np.ndarray, gallery: np.ndarray, order: int) -> np.ndarray:
    return np.stack([np.linalg.norm(gallery - query, order, axis=1) for query in queries])


@pairwise
def manhattan(queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    return by_rows(queries, gallery, 1)


@pairwise
def euclidean_by_rows(queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    return by_rows(queries, gallery, 2)


@pairwise
def euclidean(queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    squared = -2 * np.inner(queries, gallery)
    squared += np.linalg.norm(queries, axis=1, keepdims=True) ** 2
    squared += np.linalg.norm(gallery, axis=1) ** 2
    return squared.clip(min=0) ** 0.5
