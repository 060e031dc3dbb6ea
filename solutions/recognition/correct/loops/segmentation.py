"""Plain loops and lists."""


def confusion_matrix(truth, predicted, num_classes):
    counts = [[0] * num_classes for _ in range(num_classes)]
    for y in range(len(truth)):
        for x in range(len(truth[0])):
            counts[truth[y][x]][predicted[y][x]] += 1
    return counts


def pixel_accuracy(confusion):
    return sum(row[c] for c, row in enumerate(confusion)) / sum(sum(row) for row in confusion)


def mean_iou(confusion):
    ious = []
    for c in range(len(confusion)):
        wrong = 0
        for other in range(len(confusion)):
            if other != c:
                wrong += confusion[c][other] + confusion[other][c]
        if confusion[c][c] + wrong > 0:
            ious.append(confusion[c][c] / (confusion[c][c] + wrong))
    return sum(ious) / len(ious)
