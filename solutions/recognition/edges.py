"""Edges: Sobel gradients, and the steps of Canny's detector.

An image is grey, (H, W), and at least 1 by 1. It is indexed image[y, x]: x grows to the right, and
y grows downwards. Compute in float64. Loops are allowed. No function may change its arguments.
"""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]

# The step (dy, dx) to the next pixel in each of the four directions: 0, 45, 90 and 135 degrees.
STEPS = [(0, 1), (1, 1), (1, 0), (1, -1)]


def sobel(image: Array) -> tuple[Array, Array]:
    """The Sobel gradients of an image.

    Lay each kernel over the 3 by 3 pixels around a pixel, with no flip and no scaling:

            -1  0  1            -1 -2 -1
        gx: -2  0  2        gy:  0  0  0
            -1  0  1             1  2  1

    A pixel outside the image has the value of the nearest pixel inside.

    Edge: the pixels may be uint8.

    Returns:
        gx: (H, W), positive where the image gets brighter to the right.
        gy: (H, W), positive where it gets brighter downwards.
    """
    # BEGIN SOLUTION
    padded = np.pad(image.astype(float), 1, mode="edge")
    # Each kernel is a difference one way, and a 1 2 1 blur the other way.
    dx = padded[:, 2:] - padded[:, :-2]
    dy = padded[2:] - padded[:-2]
    gx = dx[:-2] + 2 * dx[1:-1] + dx[2:]
    gy = dy[:, :-2] + 2 * dy[:, 1:-1] + dy[:, 2:]
    return gx, gy
    # END SOLUTION


def gradient_direction(gx: Array, gy: Array) -> Array:
    """The angle of each gradient, rounded to the nearest of the four directions in STEPS.

    The angle runs from the x axis towards the y axis. Opposite gradients have the same direction,
    so 170 degrees and -10 degrees both give 0. No angle is halfway between two directions.

    Edge: gx, gy or both may be exactly 0. Where both are, the direction is 0.

    Args:
        gx, gy: Gradients, each (H, W).

    Returns:
        Integers, (H, W): 0, 1, 2 or 3, for 0, 45, 90 or 135 degrees.
    """
    # BEGIN SOLUTION
    degrees = np.degrees(np.arctan2(gy, gx))
    return np.round(degrees / 45).astype(int) % 4
    # END SOLUTION


def thin(magnitude: Array, direction: Array) -> Array:
    """Keep the pixels that are peaks along their gradient, and set the rest to 0.

    A pixel's two neighbours are one step forwards and one step back, by STEPS[its direction]. It
    is a peak if neither has a greater magnitude. A neighbour outside the image has magnitude 0.

    Edge: a pixel that ties with a neighbour can still be a peak.

    Args:
        magnitude: The lengths of the gradients, (H, W), none negative.
        direction: Integers from 0 to 3, (H, W).

    Returns:
        (H, W): the magnitude at each peak, and 0 elsewhere.
    """
    # BEGIN SOLUTION
    padded = np.pad(magnitude, 1)
    y, x = np.indices(magnitude.shape) + 1
    dy, dx = np.array(STEPS).T[:, direction]
    ahead, behind = padded[y + dy, x + dx], padded[y - dy, x - dx]
    peak = magnitude >= np.maximum(ahead, behind)
    return np.where(peak, magnitude, 0.0)
    # END SOLUTION


def hysteresis(magnitude: Array, low: float, high: float) -> Array:
    """Mark the strong pixels, and the weak ones that a chain of weak pixels joins to a strong one.

    A pixel is strong if its magnitude is at least high, and otherwise weak if it is at least low.
    Each pixel touches the 8 around it. A chain may be 200 pixels long, and stays in the image.

    Edge: a magnitude may be exactly low or exactly high.

    Args:
        magnitude: (H, W), none negative.
        low, high: The thresholds, with 0 < low < high.

    Returns:
        Booleans, (H, W). They are all False if no pixel is strong.
    """
    # BEGIN SOLUTION
    edges = magnitude >= high
    candidates = magnitude >= low
    frontier = np.argwhere(edges).tolist()
    while frontier:
        y, x = frontier.pop()
        for ny in range(max(y - 1, 0), min(y + 2, edges.shape[0])):
            for nx in range(max(x - 1, 0), min(x + 2, edges.shape[1])):
                if candidates[ny, nx] and not edges[ny, nx]:
                    edges[ny, nx] = True
                    frontier.append([ny, nx])
    return edges
    # END SOLUTION


def canny(image: Array, low: float, high: float) -> Array:
    """The edges of an image, as booleans, (H, W): Sobel gradients, thinning, then hysteresis.

    The magnitude is the Euclidean length of (gx, gy). The image holds floats and is already
    smooth, so do not blur it. low and high are as in hysteresis.
    """
    # BEGIN SOLUTION
    gx, gy = sobel(image)
    ridges = thin(np.hypot(gx, gy), gradient_direction(gx, gy))
    return hysteresis(ridges, low, high)
    # END SOLUTION
