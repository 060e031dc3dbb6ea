"""Labelled rows that can be cut into a part to fit and a part to hold out."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Dataset:
    rows: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, labels: np.ndarray) -> "Dataset":
        return cls(np.array(rows), np.array(labels))

    def hold_out(self, indices: np.ndarray) -> tuple["Dataset", "Dataset"]:
        rest = Dataset(np.delete(self.rows, indices, axis=0), np.delete(self.labels, indices))
        return rest, Dataset(self.rows[indices], self.labels[indices])

    def as_pair(self) -> tuple[np.ndarray, np.ndarray]:
        return np.asmatrix(self.rows) if self.rows.ndim == 2 else self.rows, self.labels
