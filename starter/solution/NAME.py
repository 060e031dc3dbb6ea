"""Vectors. Each docstring states all that is graded."""

import numpy as np
from numpy.typing import NDArray


def unit_vector(x: NDArray[np.float64]) -> NDArray[np.float64]:
    """Scale a vector to a Euclidean length of 1.

    Args:
        x: A vector that is not all zeros, (D,). Left unchanged.

    Returns:
        The vector of length 1 that points the same way, (D,).
    """
    # BEGIN SOLUTION
    length = np.sqrt(np.sum(x**2))
    return x / length
    # END SOLUTION
