"""The recognition solution agrees with scipy, scikit-image, scikit-learn and pycocotools."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from scipy import ndimage, optimize, sparse
from skimage import feature, filters, util
from sklearn import metrics

ROOT = Path(__file__).parents[1]


def load(file):
    folder = ROOT / "solutions" / "recognition"
    sys.path.insert(0, str(folder))
    try:
        return runpy.run_path(str(folder / f"{file}.py"))
    finally:
        sys.path.pop(0)


edges, detection, segmentation, tracking = map(
    load, ["edges", "detection", "segmentation", "tracking"]
)


@pytest.fixture(params=range(10))
def rng(request):
    return np.random.default_rng(request.param)


def random_boxes(rng, count, spread=12):
    corners = rng.uniform(0, spread, (count, 2))
    return np.hstack([corners, corners + rng.uniform(4, 10, (count, 2))])


def xywh(boxes):
    return np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]).astype(float)


def coco_iou(A, B):
    return coco_mask.iou(xywh(A), xywh(B), [0] * len(B))


def coco_evaluate(images, min_iou):
    """Evaluate (boxes, scores, truth) for each image. Ids count from 1, in the order given."""

    def dataset(rows):
        coco = COCO()
        shared = {"category_id": 1, "iscrowd": 0, "area": 1}
        coco.dataset = {
            "images": [{"id": i} for i in range(len(images))],
            "categories": [{"id": 1}],
            "annotations": [{"id": i + 1, **shared, **row} for i, row in enumerate(rows)],
        }
        coco.createIndex()
        return coco

    true, found = [], []
    for i, (boxes, scores, truth) in enumerate(images):
        true += [{"image_id": i, "bbox": box} for box in xywh(truth).tolist()]
        for box, score in zip(xywh(boxes).tolist(), scores, strict=True):
            found.append({"image_id": i, "bbox": box, "score": score})
    coco = COCOeval(dataset(true), dataset(found), "bbox")
    coco.params.iouThrs, coco.params.maxDets = np.array([min_iou]), [1000]
    coco.params.areaRng, coco.params.areaRngLbl = [[0, np.inf]], ["all"]
    # One sample within each step of recall makes COCO's mean the exact area.
    coco.params.recThrs = (np.arange(len(true)) + 0.5) / len(true)
    coco.evaluate()
    coco.accumulate()
    return coco


def test_sobel(rng):
    image = rng.integers(256, size=rng.integers(1, 9, 2), dtype=np.uint8)
    for got, axis in zip(edges["sobel"](image), (1, 0), strict=True):
        assert_allclose(got, ndimage.sobel(image.astype(float), axis, mode="nearest"))


def test_direction(rng):
    gx, gy = rng.normal(size=(2, 6, 7))
    steps = [(1, 0), (1, 1), (0, 1), (-1, 1)]
    cosines = metrics.pairwise.cosine_similarity(np.c_[gx.ravel(), gy.ravel()], steps)
    assert_array_equal(edges["gradient_direction"](gx, gy).ravel(), np.abs(cosines).argmax(axis=1))


def test_thin(rng):
    magnitude, direction = rng.integers(6, size=(7, 9)), rng.integers(4, size=(7, 9))
    lines = [np.ones((1, 3)), np.eye(3), np.ones((3, 1)), np.fliplr(np.eye(3))]
    peaks = [ndimage.maximum_filter(magnitude, footprint=line, mode="constant") for line in lines]
    expected = magnitude * (magnitude == np.choose(direction, peaks))
    assert_array_equal(edges["thin"](magnitude, direction), expected)


def test_hysteresis(rng):
    magnitude = rng.random((20, 25))
    got = edges["hysteresis"](magnitude, 0.6, 0.98)
    expected = ndimage.binary_propagation(magnitude >= 0.98, np.ones((3, 3)), magnitude >= 0.6)
    assert_array_equal(got, expected)
    # scikit-image's chains have no diagonal steps, so it finds a subset.
    assert got[filters.apply_hysteresis_threshold(magnitude, 0.6, 0.98)].all()


def test_canny(rng):
    y, x = np.indices((48, 48)) - rng.uniform(20, 28, (2, 1, 1))
    disc = 1 / (1 + np.exp(np.hypot(y, x) - 13))
    got, expected = edges["canny"](disc, 0.5, 1.5), feature.canny(disc, 0, 0.5, 1.5)
    # scikit-image interpolates between neighbours where we round the angle.
    assert expected.any()
    for one, other in [(got, expected), (expected, got)]:
        assert ndimage.binary_dilation(one, np.ones((3, 3)))[other].all()
    assert metrics.jaccard_score(expected.ravel(), got.ravel()) > 0.7


def test_box_iou(rng):
    A, B = random_boxes(rng, 6), random_boxes(rng, 5)
    A[0, 2] = A[0, 0]
    assert_allclose(detection["box_iou"](A, B), coco_iou(A, B), atol=1e-12)
    assert_allclose(detection["box_iou"](A, A), coco_iou(A, A), atol=1e-12)


def assert_suppressed(boxes, scores, kept, max_iou):
    """Only one set holds exactly the boxes that no better box of the set overlaps."""
    beaten = (coco_iou(boxes, boxes[kept]) > max_iou) & (scores[:, None] < scores[kept])
    assert_array_equal(np.flatnonzero(~beaten.any(axis=1)), np.sort(kept))
    assert (np.diff(scores[kept]) < 0).all()


def test_nms(rng):
    boxes, scores = random_boxes(rng, 30), rng.normal(size=30)
    assert_suppressed(boxes, scores, detection["nms"](boxes, scores, 0.3), 0.3)


def test_matching_and_average_precision(rng):
    images = [(random_boxes(rng, 9, 6), rng.random(9), random_boxes(rng, 4, 6)) for _ in range(3)]
    coco = coco_evaluate(images, 0.4)
    hits = np.concatenate([detection["match_detections"](*image, 0.4) for image in images])
    matched = [np.array(image["dtIds"])[image["dtMatches"][0] > 0] for image in coco.evalImgs]
    assert_array_equal(np.flatnonzero(hits) + 1, np.sort(np.concatenate(matched)))
    scores = np.concatenate([scores for _, scores, _ in images])
    assert_allclose(detection["average_precision"](scores, hits, 12), coco.eval["precision"].mean())


def test_windows_and_detect(rng):
    image, template = rng.normal(size=rng.integers(10, 16, 2)), rng.normal(size=(4, 4))
    stride = int(rng.integers(1, 4))
    y, x = (util.view_as_windows(i, 4, stride).reshape(-1, 16) for i in np.indices(image.shape))
    windows = np.c_[x[:, 0], y[:, 0], x[:, -1] + 1, y[:, -1] + 1]
    assert_array_equal(detection["sliding_windows"](*image.shape, 4, stride), windows)

    scores = ndimage.correlate(image, template)[windows[:, 1] + 2, windows[:, 0] + 2]
    windows, scores = windows[scores > -1], scores[scores > -1]
    boxes, got = detection["detect"](
        image, lambda patches: np.tensordot(patches, template), 4, stride, -1, 0.31
    )
    kept = [windows.tolist().index(box) for box in boxes.tolist()]
    assert_allclose(got, scores[kept])
    assert_suppressed(windows, scores, kept, 0.31)


def test_segmentation(rng):
    truth, predicted = rng.choice([0, 1, 2, 20], (6, 7)), rng.choice([0, 1, 5, 20], (6, 7))
    confusion = segmentation["confusion_matrix"](np.uint8(truth), np.uint8(predicted), 22)
    flat = truth.ravel(), predicted.ravel()
    assert_array_equal(confusion, metrics.confusion_matrix(*flat, labels=range(22)))
    assert_allclose(segmentation["pixel_accuracy"](confusion), metrics.accuracy_score(*flat))
    expected = metrics.jaccard_score(*flat, average="macro")
    assert_allclose(segmentation["mean_iou"](confusion), expected)


def test_link_boxes(rng):
    previous, current = random_boxes(rng, 5, 6), random_boxes(rng, 6, 6)
    iou = coco_iou(previous, current)
    # When each pair outweighs all worse ones together, the best assignment is the greedy one.
    weights = 2.0 ** iou.argsort(axis=None).argsort().reshape(iou.shape) * (iou > 0.3)
    old, new = optimize.linear_sum_assignment(weights, maximize=True)
    expected = np.full(6, -1)
    expected[new] = np.where(weights[old, new] > 0, old, -1)
    assert_array_equal(tracking["link_boxes"](previous, current, 0.3), expected)


def test_tracks_are_the_components_of_the_links(rng):
    frames = [random_boxes(rng, count, 6) for count in rng.integers(5, size=8)]
    starts = np.cumsum([0, *map(len, frames)])
    graph = np.zeros((starts[-1], starts[-1]))
    for t in range(1, len(frames)):
        links = tracking["link_boxes"](frames[t - 1], frames[t], 0.3)
        graph[starts[t - 1] + links[links >= 0], starts[t] + np.flatnonzero(links >= 0)] = 1
    _, expected = sparse.csgraph.connected_components(graph, directed=False)
    assert_array_equal(np.concatenate(tracking["track"](frames, 0.3)), expected)
