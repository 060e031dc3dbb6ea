"""Plain loops and lists."""

from detection import box_iou


def link_boxes(previous, current, min_iou):
    iou, links = box_iou(previous, current), [-1] * len(current)
    while True:
        best, best_iou = None, min_iou
        for i in range(len(previous)):
            for j in range(len(current)):
                if i not in links and links[j] == -1 and iou[i][j] > best_iou:
                    best, best_iou = (i, j), iou[i][j]
        if best is None:
            return links
        links[best[1]] = best[0]


def track(frames, min_iou):
    result, used = [], 0
    for t, boxes in enumerate(frames):
        links = link_boxes(frames[t - 1], boxes, min_iou) if t else [-1] * len(boxes)
        result.append([])
        for link in links:
            if link == -1:
                result[t].append(used)
                used += 1
            else:
                result[t].append(result[t - 1][link])
    return result
