"""Helper modules, a dispatch dict, renamed parameters, float32 matrices and a leftover import."""

import numpy as np
import torch  # noqa: F401
from criteria import hinge
from objective import Objective, Result


def compact(values: np.ndarray) -> np.ndarray:
    values = values.astype(np.float32)
    return np.matrix(values) if values.ndim == 2 else values


def preprocess(reference: np.ndarray, images: np.ndarray) -> np.ndarray:
    return compact((np.asarray(images) - np.asarray(reference).mean(axis=0, dtype=float)) / 255)


def add_bias(rows: np.ndarray) -> np.matrix:
    return compact(np.insert(np.asarray(rows), np.shape(rows)[1], 1, axis=1))


def predict(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return compact((np.asmatrix(rows) * np.asmatrix(weights)).argmax(axis=1).A1)


def svm_loss_single(
    weights: np.ndarray, row: np.ndarray, label: int, margin: float = 1.0
) -> np.float32:
    return np.float32(hinge(row @ np.asarray(weights), label, margin).total)


def svm_loss_naive(
    weights: np.ndarray, rows: np.ndarray, labels: np.ndarray, lam: float, margin: float = 1.0
) -> Result:
    return Objective("svm", weights, lam, (margin,)).one_by_one(rows, labels)


def svm_loss_vectorized(
    weights: np.ndarray, rows: np.ndarray, labels: np.ndarray, lam: float, margin: float = 1.0
) -> Result:
    return Objective("svm", weights, lam, (margin,)).all_at_once(rows, labels)


def softmax_loss_naive(
    weights: np.ndarray, rows: np.ndarray, labels: np.ndarray, lam: float
) -> Result:
    return Objective("softmax", weights, lam).one_by_one(rows, labels)


def softmax_loss_vectorized(
    weights: np.ndarray, rows: np.ndarray, labels: np.ndarray, lam: float
) -> Result:
    return Objective("softmax", weights, lam).all_at_once(rows, labels)
