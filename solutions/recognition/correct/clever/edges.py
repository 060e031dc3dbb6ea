"""Whole-array operations wherever there is one."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def around(array, mode="constant"):
    return sliding_window_view(np.pad(array, 1, mode=mode), (3, 3))


def sobel(image):
    kernel = np.outer([1.0, 2, 1], [-1, 0, 1])
    # One array, (2, H, W), unpacks just as a pair does.
    return np.einsum("yxij,kij->kyx", around(image, "symmetric"), np.stack([kernel, kernel.T]))


def gradient_direction(gx, gy):
    angles = np.arange(4) * np.pi / 4
    return np.abs(gx[..., None] * np.cos(angles) + gy[..., None] * np.sin(angles)).argmax(axis=-1)


def thin(magnitude, direction):
    nine = around(magnitude).reshape(*magnitude.shape, 9)
    rivals = np.maximum(nine, nine[..., ::-1])[..., [5, 8, 7, 6]]
    return magnitude * (magnitude >= np.take_along_axis(rivals, direction[..., None], -1)[..., 0])


def hysteresis(magnitude, low, high):
    edges = magnitude >= high
    while not np.array_equal(grown := around(edges).any(axis=(2, 3)) & (magnitude >= low), edges):
        edges = grown
    return edges.astype(np.uint8)


def canny(image, low, high):
    gx, gy = sobel(image)
    return hysteresis(thin(np.abs(gx + 1j * gy), gradient_direction(gx, gy)), low, high)
