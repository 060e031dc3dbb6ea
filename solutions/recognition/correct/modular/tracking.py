"""Small helpers and classes."""

from itertools import count

import numpy as np

from detection import box_iou
from geometry import assign


def link_boxes(previous, current, min_iou):
    iou = box_iou(current, previous)
    chosen = assign(sorted(map(tuple, np.argwhere(iou >= min_iou)), key=iou.item, reverse=True))
    return np.array([chosen.get(index, -1) for index in range(len(current))])


class Tracker:
    def __init__(self, min_iou):
        self.min_iou, self.fresh = min_iou, count()
        self.boxes, self.ids = np.empty((0, 4)), []

    def update(self, boxes):
        links = link_boxes(self.boxes, boxes, self.min_iou)
        self.ids = [next(self.fresh) if link < 0 else self.ids[link] for link in links]
        self.boxes = boxes
        return np.array(self.ids)


def track(frames, min_iou):
    return list(map(Tracker(min_iou).update, frames))
