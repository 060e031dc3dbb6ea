"""Small helpers and classes."""

import numpy as np

STEPS = [(0, 1), (1, 1), (1, 0), (1, -1)]


def correlate(image, taps, axis):
    return np.apply_along_axis(
        lambda line: np.correlate(np.r_[line[0], line, line[-1]], taps), axis, image
    )


def shifted(array, dy, dx):
    return np.roll(np.pad(array, 1), (dy, dx), (0, 1))[1:-1, 1:-1]


def sobel(image):
    image = np.asarray(image, dtype=np.float64)
    return [correlate(correlate(image, [1, 2, 1], 1 - axis), [-1, 0, 1], axis) for axis in (1, 0)]


def gradient_direction(gx, gy):
    return np.digitize(np.rad2deg(np.arctan2(gy, gx)) % 180, [22.5, 67.5, 112.5, 157.5]) % 4


def thin(magnitude, direction):
    result = magnitude.copy()
    for index, (dy, dx) in enumerate(STEPS):
        for sign in (1, -1):
            result[
                (direction == index) & (shifted(magnitude, sign * dy, sign * dx) > magnitude)
            ] = 0
    return result


def components(pixels):
    while pixels:
        group = [pixels.pop()]
        for y, x in group:
            touching = pixels & {(y + dy, x + dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)}
            pixels -= touching
            group.extend(touching)
        yield tuple(np.transpose(group))


def hysteresis(magnitude, low, high):
    edges = np.zeros(magnitude.shape, dtype=bool)
    for component in components({(y, x) for y, x in np.argwhere(magnitude >= low).tolist()}):
        edges[component] = magnitude[component].max() >= high
    return edges


def canny(image, low, high):
    gradient = sobel(image)
    magnitude = np.linalg.norm(gradient, axis=0)
    return hysteresis(thin(magnitude, gradient_direction(*gradient)), low=low, high=high)
