"""Segmentation: measuring how well a class was chosen for each pixel.

Classes are integers from 0 to C - 1. In a confusion matrix, (C, C), the row is the true class and
the column is the predicted one. It holds integers, and counts at least one pixel. A share or
a mean must be right to within 1e-4. Loops are allowed. No function may change its arguments.
"""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]


def confusion_matrix(truth: Array, predicted: Array, num_classes: int) -> Array:
    """Entry [t, p] counts the pixels of true class t that were predicted as class p.

    Edge: the labels may be uint8, as they are when read from a PNG, with up to 40 classes.

    Args:
        truth: The class of each pixel, (H, W).
        predicted: The same shape.
        num_classes: C. Some classes may be in neither image.

    Returns:
        Integers, (C, C).
    """
    # BEGIN SOLUTION
    confusion = np.zeros((num_classes, num_classes), dtype=int)
    # Unlike +=, add.at counts a pair each time that it occurs.
    np.add.at(confusion, (truth, predicted), 1)
    return confusion
    # END SOLUTION


def pixel_accuracy(confusion: Array) -> float:
    """The share of all pixels that were given their true class, from 0 to 1."""
    # BEGIN SOLUTION
    return float(np.trace(confusion) / confusion.sum())
    # END SOLUTION


def mean_iou(confusion: Array) -> float:
    """The mean over classes of the IoU of the class's true pixels and its predicted pixels.

    Edge: a class may have no true pixels, or no predicted ones, and then its IoU is 0. A class
    with neither has no IoU, and is left out of the mean.
    """
    # BEGIN SOLUTION
    intersection = np.diag(confusion)
    union = confusion.sum(axis=0) + confusion.sum(axis=1) - intersection
    present = union > 0
    return float(np.mean(intersection[present] / union[present]))
    # END SOLUTION
