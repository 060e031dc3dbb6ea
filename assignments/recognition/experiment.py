"""Experiments with edges, boxes and tracks. Run `make plots`, then change whatever you like."""

from typing import Any

import numpy as np
from matplotlib.patches import Rectangle

from autograder.experiments import Dataset, Figure, run_experiments

import detection
import edges
import scenes
import segmentation
import tracking
from scenes import HIT_IOU, MAX_IOU, MIN_SCORE, STRIDE, Array


def show(axes: Any, image: Any, title: str) -> None:
    axes.imshow(np.asarray(image, dtype=float), cmap="gray", vmin=0)
    axes.set(title=title, xticks=[], yticks=[])


def outline(axes: Any, box: Array, colour: str, label: str) -> None:
    # imshow puts a pixel's centre at its index, and a box starts at the pixel's corner.
    x1, y1, x2, y2 = np.asarray(box) - 0.5
    axes.add_patch(Rectangle((x1, y1), x2 - x1, y2 - y1, fill=False, color=colour))
    backing = {"facecolor": "black", "linewidth": 0, "pad": 0}
    axes.text(x1 + 1.5, y1 + 1.5, label, color=colour, va="top", fontsize=8, bbox=backing)


def canny_steps(figure: Figure, data: Dataset) -> None:
    """From gradients to edges: hysteresis keeps the faint lines that continue strong ones"""
    items = scenes.grey(data.splits["practice"].X[:3])
    # Enlarging and blurring leaves room to see the thinning.
    image = np.pad(np.kron(np.hstack(list(items)), np.ones((3, 3))), 4)
    for axis in (0, 1, 0, 1, 0, 1):
        image = (np.roll(image, 1, axis) + image + np.roll(image, -1, axis)) / 3
    gx, gy = map(np.asarray, edges.sobel(image))
    magnitude = np.hypot(gx, gy)
    thinned = np.asarray(edges.thin(magnitude, np.asarray(edges.gradient_direction(gx, gy))))
    low, high = 0.3, 0.7
    steps = {
        "image": image,
        "magnitude": magnitude,
        "thinned": thinned,
        f"at least {low}": thinned >= low,
        f"at least {high}": thinned >= high,
        "hysteresis": edges.canny(image, low, high),
    }
    figure.set_figheight(3.6)
    for axes, (title, step) in zip(figure.subplots(2, 3).flat, steps.items(), strict=True):
        show(axes, step, title)


def find(scene: Array, truth: Array, scorer: Any, max_iou: float) -> tuple[Array, Array, Array]:
    size = int(truth[0, 2] - truth[0, 0])
    result = detection.detect(scene, scorer, size, STRIDE, MIN_SCORE, max_iou)
    boxes, scores = np.reshape(result[0], (-1, 4)), np.asarray(result[1])
    hits = detection.match_detections(boxes, scores, truth, HIT_IOU)
    return boxes, scores, np.asarray(hits, bool)


def detections(figure: Figure, data: Dataset) -> None:
    """Your detections and their scores: hits are green, and false alarms are red"""
    scorer = scenes.train_scorer(data.splits["train"].X[:450])
    examples = scenes.compose_many(data.splits["practice"].X[:18], seed=0)
    for axes, (scene, truth) in zip(figure.subplots(2, 3).flat, examples, strict=True):
        show(axes, scene, "")
        for box, score, hit in zip(*find(scene, truth, scorer, MAX_IOU), strict=True):
            outline(axes, box, "lime" if hit else "red", f"{score:.2f}")


def precision_and_recall(figure: Figure, data: Dataset) -> None:
    """Gentler suppression leaves duplicates, and each is a false alarm"""
    scorer = scenes.train_scorer(data.splits["train"].X[:450])
    examples = scenes.compose_many(data.splits["practice"].X[:150], seed=0)
    objects = scenes.OBJECTS * len(examples)
    axes = figure.subplots()
    for max_iou in (0.2, 0.65, 0.9):
        results = [find(scene, truth, scorer, max_iou) for scene, truth in examples]
        _, scores, hits = map(np.concatenate, zip(*results, strict=True))
        reported = [hits[scores >= threshold] for threshold in np.linspace(0, scores.max(), 100)]
        axes.plot(
            [some.sum() / objects for some in reported],
            [some.mean() for some in reported],
            label=f"max_iou {max_iou}: AP {detection.average_precision(scores, hits, objects):.2f}",
        )
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1.02), ylim=(0, 1.02))
    axes.legend()


def masks(figure: Figure, data: Dataset) -> None:
    """Clothes or background, by brightness: pixel accuracy forgives an almost empty mask"""
    items = scenes.grey(data.splits["practice"].X[:2])
    clean = np.pad(np.hstack(list(items)), items.shape[1] // 2)
    scene = clean + np.random.default_rng(0).normal(0, scenes.NOISE, clean.shape)
    truth = (clean > 0.05).astype(int)
    figure.set_figheight(2.8)
    first, *rest = figure.subplots(1, 4)
    show(first, truth, "truth")
    for axes, threshold in zip(rest, (0.05, 0.2, 0.95), strict=True):
        predicted = (scene > threshold).astype(int)
        confusion = np.asarray(segmentation.confusion_matrix(truth, predicted, 2))
        show(axes, predicted, f"brighter than {threshold}")
        accuracy, iou = segmentation.pixel_accuracy(confusion), segmentation.mean_iou(confusion)
        axes.set_xlabel(f"accuracy {accuracy:.2f}\nmean IoU {iou:.2f}")


def tracks(figure: Figure, data: Dataset) -> None:
    """Two objects approach, and each box shows its id: fast ones lose their tracks"""
    items = scenes.grey(data.splits["practice"].X[:2])
    size, rng = items.shape[1], np.random.default_rng(0)
    figure.set_figheight(3.4)
    for row, speed in zip(figure.subplots(2, 5), (size // 4, 3 * size // 4), strict=True):
        paths = [np.array([[t * speed, 5], [3 * size - t * speed, size]]) for t in range(5)]
        video = [scenes.paste(items, corners, rng) for corners in paths]
        ids = tracking.track([boxes for _, boxes in video], 0.3)
        for t, (axes, (scene, boxes)) in enumerate(zip(row, video, strict=True)):
            show(axes, scene, f"frame {t}")
            for box, number in zip(boxes, ids[t], strict=True):
                outline(axes, box, f"C{int(number)}", str(number))
        row[0].set_ylabel(f"{speed} pixels a frame")


if __name__ == "__main__":
    run_experiments([canny_steps, detections, precision_and_recall, masks, tracks])
