"""Whole-array operations wherever there is one."""

import numpy as np

import detection


def link_boxes(previous, current, min_iou):
    iou, links = detection.box_iou(previous, current), -np.ones(len(current), dtype=int)
    # A pair that is each other's best would be linked sooner or later, so link them all at once.
    while (iou > min_iou).any():
        mutual = (iou > min_iou) & (iou == iou.max(axis=0)) & (iou == iou.max(axis=1)[:, None])
        old, new = mutual.nonzero()
        links[new] = old
        iou[old] = iou[:, new] = -1
    return links


def track(frames, min_iou):
    ids, used = [np.arange(len(frames[0]))], len(frames[0])
    for previous, current in zip(frames, frames[1:], strict=False):
        links = link_boxes(previous, current, min_iou)
        new = links < 0
        ids.append(np.where(new, used + new.cumsum() - 1, np.r_[ids[-1], 0][links]))
        used += new.sum()
    return tuple(ids)
