"""Losses as functions of the scores alone, for one example or a batch of them."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Verdict:
    total: float
    slope: np.ndarray


def true_class(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.arange(scores.shape[-1]) == np.expand_dims(labels, -1)


def gaps(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return scores - np.take_along_axis(scores, np.expand_dims(labels, -1), axis=-1)


def hinge(scores: np.ndarray, labels: np.ndarray, margin: float) -> Verdict:
    right = true_class(scores, labels)
    excess = gaps(scores, labels) + margin
    active = (excess >= 0) & ~right  # a margin met exactly still counts as active
    slope = np.where(right, -active.sum(axis=-1, keepdims=True), active)
    return Verdict(excess.sum(where=active), slope.astype(float))


def cross_entropy(scores: np.ndarray, labels: np.ndarray) -> Verdict:
    relative = gaps(scores, labels)
    peak = relative.max(axis=-1, keepdims=True)
    odds = np.exp(relative - peak)
    mass = odds.sum(axis=-1, keepdims=True)
    return Verdict((peak + np.log(mass)).sum(), odds / mass - true_class(scores, labels))


CRITERIA = {"svm": hinge, "softmax": cross_entropy}
