"""A linear model's penalised loss and gradient under any criterion."""

from dataclasses import dataclass

import numpy as np
from criteria import CRITERIA

Result = tuple[np.float64, np.matrix]


@dataclass
class Objective:
    criterion: str
    weights: np.ndarray
    strength: float
    options: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        self.weights = np.asarray(self.weights, dtype=float)

    def one_by_one(self, rows: np.ndarray, labels: np.ndarray) -> Result:
        total, gradient = 0.0, np.zeros_like(self.weights)
        for row, label in zip(np.asarray(rows), labels, strict=True):
            verdict = CRITERIA[self.criterion](row @ self.weights, label, *self.options)
            total += verdict.total
            gradient += np.outer(row, verdict.slope)
        return self.finish(total, gradient, len(labels))

    def all_at_once(self, rows: np.ndarray, labels: np.ndarray) -> Result:
        rows = np.asarray(rows)
        verdict = CRITERIA[self.criterion](rows @ self.weights, labels, *self.options)
        return self.finish(verdict.total, rows.T @ verdict.slope, len(labels))

    def finish(self, total: float, gradient: np.ndarray, count: int) -> Result:
        loss = total / count + self.strength * np.linalg.norm(self.weights) ** 2
        return loss, np.matrix(gradient / count + 2 * self.strength * self.weights)
