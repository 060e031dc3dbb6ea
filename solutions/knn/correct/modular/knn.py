"""Helper modules, a dispatch dict, renamed parameters, float32 matrices and a leftover import."""

from collections import Counter, defaultdict
from statistics import fmean

import metrics
import numpy as np
from dataset import Dataset
from scipy.spatial.distance import cdist  # noqa: F401

l1_distances = metrics.manhattan
l2_distances_loops = metrics.euclidean_by_rows
l2_distances = metrics.euclidean

METRICS = {"l1": l1_distances, "l2": l2_distances}


def majority(ballots: np.ndarray) -> int:
    tally = Counter(ballots.tolist())
    return max(sorted(tally), key=tally.get)


def predict_labels(table: np.ndarray, labels: np.ndarray, neighbours: int) -> np.ndarray:
    # Farthest first, so among equal distances the later rows are the ones that vote.
    ranking = np.argsort(-np.asarray(table, dtype=float), axis=1, kind="stable")
    ballots = np.asarray(labels)[ranking[:, -neighbours:]]
    return np.fromiter(map(majority, ballots), dtype=np.float32)


class KNearestNeighbor:
    def __init__(self) -> None:
        self.memory: Dataset | None = None

    def train(self, rows: np.ndarray, labels: np.ndarray) -> None:
        self.memory = Dataset.of(rows, labels)

    def predict(self, queries: np.ndarray, neighbours: int = 1, metric: str = "l2") -> np.ndarray:
        if self.memory is None:
            raise RuntimeError("call train() before predict()")
        table = METRICS[metric](queries, self.memory.rows)
        return predict_labels(table, self.memory.labels, neighbours)


def validation_split(rows: np.ndarray, labels: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    fit, held = Dataset.of(rows, labels).hold_out(np.arange(count))
    return *fit.as_pair(), *held.as_pair()


def cross_validate(
    rows: np.ndarray, labels: np.ndarray, candidates: list[int], folds: int = 5, metric: str = "l2"
) -> dict[int, list[np.float32]]:
    data = Dataset.of(rows, labels)
    model = KNearestNeighbor()
    accuracies = defaultdict(list)
    for indices in np.array_split(np.arange(len(labels)), folds):
        fit, held = data.hold_out(indices)
        model.train(fit.rows, fit.labels)
        for k in sorted(set(candidates), reverse=True):
            hits = model.predict(held.rows, k, metric) == held.labels
            accuracies[k].append(np.float32(hits.mean()))
    return accuracies


def best_k(accuracies: dict[int, list[float]]) -> np.integer:
    candidates = np.sort(list(accuracies))
    return candidates[np.argmax([fmean(accuracies[k]) for k in candidates])]
