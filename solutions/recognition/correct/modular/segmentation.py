"""Small helpers and classes."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np


@dataclass
class Tally:
    right: int
    missed: int
    invented: int

    @property
    def union(self):
        return self.right + self.missed + self.invented


def tallies(confusion):
    for c, right in enumerate(confusion.diagonal()):
        yield Tally(right, confusion[c].sum() - right, confusion[:, c].sum() - right)


def confusion_matrix(truth, predicted, num_classes):
    shape = num_classes, num_classes
    pairs = np.ravel_multi_index((truth.ravel(), predicted.ravel()), shape)
    return np.bincount(pairs, minlength=num_classes**2).reshape(shape)


def pixel_accuracy(confusion):
    return 1 - sum(tally.missed for tally in tallies(confusion)) / confusion.sum()


def mean_iou(confusion):
    return fmean(tally.right / tally.union for tally in tallies(confusion) if tally.union)
