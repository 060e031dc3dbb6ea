"""Plain loops and lists."""


def one_iou(a, b):
    width = min(a[2], b[2]) - max(a[0], b[0])
    height = min(a[3], b[3]) - max(a[1], b[1])
    if width <= 0 or height <= 0:
        return 0
    shared = width * height
    return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared)


def box_iou(A, B):
    return [[one_iou(a, b) for b in B] for a in A]


def best_first(scores):
    return sorted(range(len(scores)), key=lambda i: -scores[i])


def nms(boxes, scores, max_iou):
    waiting, kept = best_first(scores), []
    while waiting:
        kept.append(waiting.pop(0))
        waiting = [i for i in waiting if one_iou(boxes[i], boxes[kept[-1]]) <= max_iou]
    return kept


def match_detections(boxes, scores, truth, min_iou):
    hits, claimed = [False] * len(boxes), set()
    for i in best_first(scores):
        best, best_iou = None, min_iou
        for j in range(len(truth)):
            iou = one_iou(boxes[i], truth[j])
            if j not in claimed and iou >= best_iou:
                best, best_iou = j, iou
        if best is not None:
            hits[i] = True
            claimed.add(best)
    return hits


def average_precision(scores, hits, num_objects):
    order, precisions, found = best_first(scores), [], 0
    for i in order:
        found += int(hits[i])
        precisions.append(found / (len(precisions) + 1))
    total = 0
    for rank, i in enumerate(order):
        if hits[i]:
            total += max(precisions[rank:]) / num_objects
    return total


def sliding_windows(height, width, size, stride):
    windows, y = [], 0
    while y + size <= height:
        x = 0
        while x + size <= width:
            windows.append([x, y, x + size, y + size])
            x += stride
        y += stride
    return windows


def detect(image, scorer, size, stride, min_score, max_iou):
    boxes, scores = [], []
    for x1, y1, x2, y2 in sliding_windows(len(image), len(image[0]), size, stride):
        score = scorer([image[y1:y2, x1:x2]])[0]
        if score >= min_score:
            boxes.append((x1, y1, x2, y2))
            scores.append(score)
    kept = nms(boxes, scores, max_iou)
    return [boxes[i] for i in kept], [scores[i] for i in kept]
