"""Array helpers: matrices for 2-D results, and the pixels that each tap of a window sees."""

from itertools import product

import numpy as np


def tidy(values: np.ndarray) -> np.ndarray:
    return np.matrix(values) if np.ndim(values) == 2 else values


def taps(shape: tuple[int, ...], window: tuple[int, int], step: int) -> dict[tuple, tuple]:
    """Map each offset in the window to an index that picks its pixel in every window."""
    rows, cols = shape[2] - window[0] + 1, shape[3] - window[1] + 1
    return {
        (i, j): np.s_[:, :, i : i + rows : step, j : j + cols : step]
        for i, j in product(range(window[0]), range(window[1]))
    }
