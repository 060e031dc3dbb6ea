"""Detection: comparing boxes, pruning them, scoring them, and a sliding-window detector.

A box is (x1, y1, x2, y2): left, top, right, bottom, with x1 <= x2 and y1 <= y2. The coordinates are
real numbers, and may be negative. Its width is x2 - x1, with no "+ 1", so a box of integers covers
image[y1:y2, x1:x2]. N boxes are an array (N, 4), and no boxes are an array (0, 4).

No IoU or score is ever exactly at a threshold. An IoU or an AP must be right to within 1e-4. Loops
are allowed. No function may change its arguments.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]


def box_iou(A: Array, B: Array) -> Array:
    """The area of intersection over the area of union, for each box of A with each box of B.

    Edge: A or B may have no boxes.
    Edge: A and B may be arrays of integers.
    Edge: a box may have no area. Its IoU with any box, even itself, is 0.

    Args:
        A: Boxes, (N, 4).
        B: Boxes, (M, 4).

    Returns:
        Floats from 0 to 1, (N, M).
    """
    # BEGIN SOLUTION
    top_left = np.maximum(A[:, None, :2], B[:, :2])
    bottom_right = np.minimum(A[:, None, 2:], B[:, 2:])
    intersection = np.maximum(bottom_right - top_left, 0).prod(axis=2)
    area_A = (A[:, 2:] - A[:, :2]).prod(axis=1)
    area_B = (B[:, 2:] - B[:, :2]).prod(axis=1)
    union = area_A[:, None] + area_B - intersection
    # Only boxes with no area have no union, and their intersection is 0 too.
    return intersection / np.where(union > 0, union, 1)
    # END SOLUTION


def nms(boxes: Array, scores: Array, max_iou: float) -> Array:
    """Non-maximum suppression: the indices of the boxes to keep, highest score first.

    Visit the boxes from the highest score down. Keep each one unless its IoU with a box that is
    already kept is above max_iou.

    Edge: scores may tie, and then the lower index is visited first.
    Edge: there may be no boxes.

    Args:
        boxes: (N, 4).
        scores: (N,), of either sign.
        max_iou: Between 0 and 1.

    Returns:
        Integer indices into boxes, (K,).
    """
    # BEGIN SOLUTION
    overlaps = box_iou(boxes, boxes) > max_iou
    kept: list[int] = []
    for i in np.argsort(-scores, kind="stable"):
        if not overlaps[i, kept].any():
            kept.append(i)
    return np.array(kept, dtype=int)
    # END SOLUTION


def match_detections(boxes: Array, scores: Array, truth: Array, min_iou: float) -> Array:
    """Which of one image's detections are hits.

    Visit the detections from the highest score down. Each looks at the true boxes that are not yet
    claimed, and picks the one with which its IoU is highest. If that IoU is above min_iou, the
    detection is a hit and claims that box. No scores tie, and no IoUs above min_iou tie.

    Edge: there may be no detections, or no true boxes.

    Args:
        boxes: The detections, (N, 4), in any order.
        scores: (N,), of either sign.
        truth: The true boxes, (M, 4).
        min_iou: Between 0 and 1.

    Returns:
        Booleans, (N,), in the order of boxes.
    """
    # BEGIN SOLUTION
    iou = box_iou(boxes, truth)
    hits = np.zeros(len(boxes), dtype=bool)
    for i in np.argsort(-scores):
        if np.any(iou[i] > min_iou):
            hits[i] = True
            claimed = np.argmax(iou[i])
            iou[:, claimed] = 0
    return hits
    # END SOLUTION


def average_precision(scores: Array, hits: Array, num_objects: int) -> float:
    """The area under the interpolated curve of precision against recall.

    Rank the detections from the highest score down. At each rank, the precision is the share of
    the detections so far that are hits. The interpolated precision is the highest precision at
    that rank or any later one. Each hit adds its interpolated precision times 1 / num_objects.

    Edge: there may be no hits, or no detections at all. The result is then 0.

    Args:
        scores: (N,), of either sign and in any order, with no ties.
        hits: Booleans, (N,), in the same order.
        num_objects: How many true boxes there are, found or not. It is at least 1.
    """
    # BEGIN SOLUTION
    ranked = hits[np.argsort(-scores)]
    precision = np.cumsum(ranked) / np.arange(1, len(ranked) + 1)
    interpolated = np.maximum.accumulate(precision[::-1])[::-1]
    return float(interpolated[ranked].sum() / num_objects)
    # END SOLUTION


def sliding_windows(height: int, width: int, size: int, stride: int) -> Array:
    """Every square of side size that fits in the image, with x1 and y1 multiples of stride.

    A window may touch the image's border. They come in reading order: the top row from left to
    right, starting at (0, 0), then the next row.

    Edge: the image may be too small for any window.

    Returns:
        Boxes of integers, (N, 4).
    """
    # BEGIN SOLUTION
    ys = range(0, height - size + 1, stride)
    xs = range(0, width - size + 1, stride)
    windows = [(x, y, x + size, y + size) for y in ys for x in xs]
    return np.array(windows, dtype=int).reshape(-1, 4)
    # END SOLUTION


def detect(
    image: Array,
    scorer: Callable[[Array], Array],
    size: int,
    stride: int,
    min_score: float,
    max_iou: float,
) -> tuple[Array, Array]:
    """Score every sliding window, drop those below min_score, and apply nms to the rest.

    Edge: every window may score below min_score.

    Args:
        image: Grey, (H, W), and large enough for one window.
        scorer: Takes the pixels of N windows, unchanged, as one array (N, size, size). Returns
            their scores, (N,), with no ties. One call for all windows is fastest.
        size, stride: As in sliding_windows.
        min_score: The lowest score to report.
        max_iou: As in nms.

    Returns:
        boxes: The windows that are kept, (K, 4), highest score first.
        scores: Their scores, (K,).
    """
    # BEGIN SOLUTION
    windows = sliding_windows(image.shape[0], image.shape[1], size, stride)
    scores = scorer(np.array([image[y1:y2, x1:x2] for x1, y1, x2, y2 in windows]))
    confident = scores > min_score
    boxes, scores = windows[confident], scores[confident]
    kept = nms(boxes, scores, max_iou)
    return boxes[kept], scores[kept]
    # END SOLUTION
