# Handout version 0928de12
"""Tracking: following boxes from frame to frame by their overlap.

Boxes are as in detection.py, and all have some area. Import your box_iou from there. No IoU is
exactly min_iou, and no two above it tie. Loops are allowed. No function may change its arguments.
"""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]


def link_boxes(previous: Array, current: Array, min_iou: float) -> Array:
    """For each current box, the index of the previous box that it continues, or -1 if none.

    Of all pairs of a previous and a current box, link the one with the highest IoU. Repeat with
    the boxes that are not yet linked, for as long as the highest IoU is above min_iou.

    Edge: either frame may have no boxes.

    Args:
        previous: Boxes, (M, 4).
        current: Boxes, (N, 4).
        min_iou: Between 0 and 1.

    Returns:
        Integers, (N,).
    """
    raise NotImplementedError  # Your code replaces this line.


def track(frames: list[Array], min_iou: float) -> list[Array]:
    """Give each box of each frame the id of the object that it shows.

    A box that link_boxes joins to a box of the frame just before takes that box's id. Any other
    box takes the next unused id: 0, 1, 2 and so on, by frame and then by its place in the frame.
    An id that ends is never used again.

    Edge: a frame may have no boxes, and then every track ends.

    Args:
        frames: One or more arrays of boxes. Frame t is (N_t, 4).
        min_iou: As in link_boxes.

    Returns:
        A list with one array of integers for each frame, (N_t,).
    """
    raise NotImplementedError  # Your code replaces this line.
