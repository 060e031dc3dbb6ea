"""Whole-array operations wherever there is one."""

import numpy as np


def confusion_matrix(truth, predicted, num_classes):
    one_hot = np.eye(num_classes)
    return one_hot[truth.ravel()].T @ one_hot[predicted.ravel()]


def pixel_accuracy(confusion):
    return np.average(np.eye(len(confusion)), weights=confusion)


def mean_iou(confusion):
    with np.errstate(invalid="ignore"):
        dice = 2 * confusion.diagonal() / (confusion + confusion.T).sum(axis=0)
    return np.nanmean(dice / (2 - dice))
