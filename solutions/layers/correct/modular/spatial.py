"""Convolution and pooling by shifting whole images, one tap of the window at a time."""

import numpy as np
from arrays import taps
from caches import ConvCache, PoolCache
from scipy import signal  # noqa: F401


def conv_forward(
    images: np.ndarray, filters: np.ndarray, bias: np.ndarray, step: int, border: int
) -> tuple[np.ndarray, ConvCache]:
    count, channels, height, width = images.shape
    padded = np.zeros((count, channels, height + 2 * border, width + 2 * border))
    padded[:, :, border : border + height, border : border + width] = images
    channels_last = bias + sum(
        np.tensordot(padded[region], filters[:, :, i, j], (1, 1))
        for (i, j), region in taps(padded.shape, filters.shape[2:], step).items()
    )
    return np.moveaxis(channels_last, -1, 1), ConvCache(padded, filters, step, border)


def conv_backward(upstream: np.ndarray, saved: ConvCache) -> tuple[np.ndarray, ...]:
    dpadded, dfilters = np.zeros(saved.padded.shape), np.zeros(saved.filters.shape)
    others = (0, 2, 3)
    for (i, j), region in taps(dpadded.shape, dfilters.shape[2:], saved.step).items():
        dfilters[:, :, i, j] = np.tensordot(upstream, saved.padded[region], (others, others))
        spread = np.tensordot(upstream, saved.filters[:, :, i, j], (1, 0))
        dpadded[region] += np.moveaxis(spread, -1, 1)
    rows, cols = (slice(saved.border, side - saved.border) for side in dpadded.shape[2:])
    return dpadded[:, :, rows, cols], dfilters, upstream.sum(axis=others)


def max_pool_forward(
    images: np.ndarray, window: tuple[int, int], step: int
) -> tuple[np.ndarray, PoolCache]:
    # Reversed, so the last of several equal maxima wins.
    regions = list(reversed(taps(images.shape, window, step).values()))
    candidates = np.stack([images[region] for region in regions])
    return candidates.max(axis=0), PoolCache(images.shape, regions, candidates.argmax(axis=0))


def max_pool_backward(upstream: np.ndarray, saved: PoolCache) -> np.ndarray:
    dimages = np.zeros(saved.shape)
    for tap, region in enumerate(saved.regions):
        dimages[region] += np.where(saved.winner == tap, upstream, 0)
    return dimages
