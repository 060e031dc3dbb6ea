"""Small helpers and classes."""

import heapq
from itertools import product

import numpy as np

from geometry import Box, assign


def box_iou(A, B):
    pairs = product((Box(*a) for a in A.tolist()), (Box(*b) for b in B.tolist()))
    return np.array([a.iou(b) for a, b in pairs], dtype=float).reshape(len(A), len(B))


def ranking(scores):
    heap = [(-score, index) for index, score in enumerate(scores)]
    heapq.heapify(heap)
    while heap:
        yield heapq.heappop(heap)[1]


def nms(boxes, scores, max_iou):
    order, kept = np.fromiter(ranking(scores), dtype=int), []
    while order.size:
        best, order = order[0], order[1:]
        kept.append(best)
        order = order[box_iou(boxes[[best]], boxes[order])[0] <= max_iou]
    return np.array(kept, dtype=np.int32)


def match_detections(boxes, scores, truth, min_iou):
    iou = box_iou(boxes, truth)
    chosen = assign((i, j) for i in ranking(scores) for j in ranking(iou[i]) if iou[i, j] > min_iou)
    return np.array([i in chosen for i in range(len(boxes))])


def curve(scores, hits, num_objects):
    ranked = hits[list(ranking(scores))]
    true, false = np.cumsum(ranked), np.cumsum(~ranked)
    return true / num_objects, true / (true + false)


def average_precision(scores, hits, num_objects):
    recall, precision = curve(scores, hits, num_objects)
    envelope = [precision[recall >= level].max() for level in recall]
    return np.dot(np.diff(recall, prepend=0), envelope)


def sliding_windows(height, width, size, stride):
    rows, columns = (range((side - size) // stride + 1) for side in (height, width))
    corners = [(column * stride, row * stride) for row, column in product(rows, columns)]
    return np.array([Box(x, y, x + size, y + size) for x, y in corners])


def crop(image, box):
    return image[box.top : box.bottom, box.left : box.right]


def detect(image, scorer, size, stride, min_score, max_iou):
    windows = sliding_windows(*image.shape, size=size, stride=stride)
    patches = np.stack([crop(image, Box(*window)) for window in windows])
    scores = np.concatenate([scorer(patches[i : i + 16]) for i in range(0, len(patches), 16)])
    (good,) = np.nonzero(scores >= min_score)
    if not good.size:
        return np.empty((0, 4)), np.empty(0)
    kept = good[nms(windows[good], scores[good], max_iou)]
    return windows[kept], scores[kept]
