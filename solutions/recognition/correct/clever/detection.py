"""Whole-array operations wherever there is one."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def box_iou(A, B):
    def overlap(k):
        return (
            np.minimum.outer(A[:, k + 2], B[:, k + 2]) - np.maximum.outer(A[:, k], B[:, k])
        ).clip(0)

    shared = overlap(0) * overlap(1)
    areas = [(X[:, 2] - X[:, 0]) * (X[:, 3] - X[:, 1]) for X in (A, B)]
    return shared / (np.add.outer(*areas) - shared + 1e-9)


def nms(boxes, scores, max_iou):
    order = np.lexsort((np.arange(len(scores)), -scores))
    beats = np.triu(box_iou(boxes[order], boxes[order]) > max_iou, 1)
    alive = np.ones(len(order), dtype=bool)
    # The greedy answer is the only fixed point.
    while not np.array_equal(survivors := ~(alive @ beats), alive):
        alive = survivors
    return order[alive]


def match_detections(boxes, scores, truth, min_iou):
    # The last column stands for "no match", and is never used up.
    iou = np.c_[box_iou(boxes, truth), np.full(len(boxes), min_iou)]
    free, picks = np.ones(len(truth) + 1), np.zeros(len(boxes), dtype=int)
    for i in scores.argsort()[::-1]:
        picks[i] = (iou[i] * free).argmax()
        free[picks[i]] = picks[i] == len(truth)
    return picks < len(truth)


def average_precision(scores, hits, num_objects):
    ranks = np.sort((scores >= scores[hits, None]).sum(axis=1))
    precision = np.arange(1, len(ranks) + 1) / ranks
    return np.triu(np.tile(precision, (len(ranks), 1))).max(axis=1, initial=0).sum() / num_objects


def sliding_windows(height, width, size, stride):
    y, x = np.meshgrid(
        np.arange(0, height - size + 1, stride),
        np.arange(0, width - size + 1, stride),
        indexing="ij",
    )
    return np.stack([x, y, x + size, y + size], axis=-1).reshape(-1, 4)


def detect(image, scorer, size, stride, min_score, max_iou):
    patches = sliding_window_view(image, (size, size))[::stride, ::stride]
    scores = scorer(patches.reshape(-1, size, size))
    boxes = sliding_windows(*image.shape, size, stride)
    # A low score never removes a higher one, so the threshold may come last.
    kept = nms(boxes, scores, max_iou)
    kept = kept[scores[kept] >= min_score]
    return boxes[kept].astype(float), scores[kept]
