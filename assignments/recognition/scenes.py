"""Scenes made from the data set's images, and a scorer of windows. You need not change this."""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]

OBJECTS = 3
NOISE = 0.08
# How the detector is run on these scenes, and how well a hit must fit.
STRIDE, MIN_SCORE, MAX_IOU, HIT_IOU = 4, 0.1, 0.2, 0.5


def grey(X: Array) -> Array:
    """Square images, (N, C, size, size) from 0 to 255, as (N, size, size) from 0 to 1."""
    return X.mean(axis=1) / 255


def paste(items: Array, corners: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """A noisy scene with each item's top left corner at its (x, y), and the items' boxes."""
    size = items.shape[1]
    scene = np.zeros((5 * size // 2, 4 * size))
    for item, (x, y) in zip(items, corners, strict=True):
        place = scene[y : y + size, x : x + size]
        np.maximum(place, item, out=place)
    return scene + rng.normal(0, NOISE, scene.shape), np.hstack([corners, corners + size])


def compose(items: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """A scene with up to four items at random places, none overlapping, and their boxes."""
    count, size = items.shape[:2]
    # Sharing out the spare width gives each item columns of its own.
    x = np.sort(rng.integers((4 - count) * size + 1, size=count)) + size * np.arange(count)
    y = rng.integers(3 * size // 2 + 1, size=count)
    return paste(items, np.column_stack([x, y]), rng)


def compose_many(X: Array, seed: int) -> list[tuple[Array, Array]]:
    """One scene, with its boxes, for every OBJECTS images of X."""
    items, rng = grey(X), np.random.default_rng(seed)
    starts = range(0, len(items) - OBJECTS + 1, OBJECTS)
    return [compose(items[start : start + OBJECTS], rng) for start in starts]


def features(patches: Array) -> Array:
    """Where each patch is lit, at half the resolution, and a 1 for the bias."""
    rows = patches[:, :-1:2] + patches[:, 1::2]
    blocks = (rows[:, :, :-1:2] + rows[:, :, 1::2]) / 4
    # Clipping makes dark clothes look like bright ones.
    lit = np.clip(4 * blocks - 0.2, 0, 1).reshape(len(patches), -1)
    return np.hstack([lit, np.ones((len(patches), 1))])


def train_scorer(X_train: Array) -> Callable[[Array], Array]:
    """A linear scorer of patches, (N, size, size). It is higher the better one frames an item."""
    size, rng = X_train.shape[-1], np.random.default_rng(0)
    patches, targets = [], []
    for scene, boxes in compose_many(X_train, seed=1):
        corners, last = boxes[:, :2], np.array(scene.shape[::-1]) - size
        near = np.repeat(corners, 4, axis=0) + rng.integers(-3, 4, (4 * OBJECTS, 2))
        samples = np.vstack([np.clip(near, 0, last), rng.integers(last + 1, size=(24, 2))])
        patches += [scene[y : y + size, x : x + size] for x, y in samples]
        distance = np.linalg.norm(samples[:, None] - corners, axis=2).min(axis=1)
        targets.append(np.exp(-((4 * distance / size) ** 2)))
    X, y = features(np.array(patches)), np.concatenate(targets)
    weights = np.linalg.solve(X.T @ X + 30 * np.eye(X.shape[1]), X.T @ y)

    def scorer(patches: Array) -> Array:
        return features(np.asarray(patches)) @ weights

    return scorer
