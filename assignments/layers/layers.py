# Handout version 3992d507
"""The layers of a neural network.

Each NAME_forward returns out, cache. The cache is anything you like: only your NAME_backward reads
it, perhaps after other forward calls. A backward function takes dout, the gradient of the loss
with respect to out, and returns the gradients with respect to the inputs, each in that input's
shape. At a kink any subgradient is right.

Loops are allowed. Keep float64 inputs in float64. A backward function may overwrite dout; no other
argument may change, unless its docstring says so.
"""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]


def affine_forward(x: Array, w: Array, b: Array) -> tuple[Array, Any]:
    """A fully connected layer.

    Args:
        x: Inputs, (N, d1, ..., dk). Each example is flattened, row by row, to D numbers.
        w: Weights, (D, M).
        b: Biases, (M,).

    Returns:
        out, (N, M), and a cache.
    """
    raise NotImplementedError  # Your code replaces this line.


def affine_backward(dout: Array, cache: Any) -> tuple[Array, Array, Array]:
    """dx, dw, db."""
    raise NotImplementedError  # Your code replaces this line.


def relu_forward(x: Array) -> tuple[Array, Any]:
    """max(0, x) for each element of x, which has any shape; and a cache."""
    raise NotImplementedError  # Your code replaces this line.


def relu_backward(dout: Array, cache: Any) -> Array:
    """dx."""
    raise NotImplementedError  # Your code replaces this line.


def sigmoid_forward(x: Array) -> tuple[Array, Any]:
    """1 / (1 + exp(-x)) for each element of x, which has any shape; and a cache.

    Edge: no NaN at -1000 or 1000, here or in the backward function.
    """
    raise NotImplementedError  # Your code replaces this line.


def sigmoid_backward(dout: Array, cache: Any) -> Array:
    """dx."""
    raise NotImplementedError  # Your code replaces this line.


def tanh_forward(x: Array) -> tuple[Array, Any]:
    """tanh of each element of x, which has any shape; and a cache."""
    raise NotImplementedError  # Your code replaces this line.


def tanh_backward(dout: Array, cache: Any) -> Array:
    """dx."""
    raise NotImplementedError  # Your code replaces this line.


def dropout_forward(
    x: Array, keep: float, train: bool, rng: np.random.Generator
) -> tuple[Array, Any]:
    """Inverted dropout.

    Args:
        x: Inputs, of any shape.
        keep: In training, each element is kept independently with this probability and divided
            by it. The others become zero.
        train: If False, the layer is the identity.
        rng: The source of all randomness. How you draw from it is up to you.

    Returns:
        out, in x's shape, and a cache.
    """
    raise NotImplementedError  # Your code replaces this line.


def dropout_backward(dout: Array, cache: Any) -> Array:
    """dx, after a forward call in either mode."""
    raise NotImplementedError  # Your code replaces this line.


def batchnorm_forward(
    x: Array,
    gamma: Array,
    beta: Array,
    running_mean: Array,
    running_var: Array,
    train: bool,
    momentum: float = 0.9,
    eps: float = 1e-5,
) -> tuple[Array, Any]:
    """Batch normalisation: gamma * (x - mean) / sqrt(var + eps) + beta, for each column.

    In training, mean and var are the batch's, with the biased variance, and both running arrays
    are updated in place to momentum * old + (1 - momentum) * batch. Otherwise the running arrays
    are used, and left alone.

    Args:
        x: Inputs, (N, D).
        gamma, beta, running_mean, running_var: Each (D,).

    Returns:
        out, (N, D), and a cache.
    """
    raise NotImplementedError  # Your code replaces this line.


def batchnorm_backward(dout: Array, cache: Any) -> tuple[Array, Array, Array]:
    """dx, dgamma, dbeta. It is called only after a forward call in training mode."""
    raise NotImplementedError  # Your code replaces this line.


def conv_forward(x: Array, w: Array, b: Array, stride: int, pad: int) -> tuple[Array, Any]:
    """A convolutional layer: cross-correlation, so the filters are not flipped.

    Neither images nor filters need be square.
    Edge: sizes that do not tile round down, here and in the backward function.

    Args:
        x: Images, (N, C, H, W).
        w: Filters, (F, C, HH, WW).
        b: Biases, (F,).
        stride: The step between windows, down and across.
        pad: How many zeros go on each side of each image. It may be 0.

    Returns:
        out: (N, F, 1 + (H + 2 * pad - HH) // stride, 1 + (W + 2 * pad - WW) // stride).
        cache: Anything.
    """
    raise NotImplementedError  # Your code replaces this line.


def conv_backward(dout: Array, cache: Any) -> tuple[Array, Array, Array]:
    """dx, dw, db."""
    raise NotImplementedError  # Your code replaces this line.


def max_pool_forward(x: Array, size: tuple[int, int], stride: int) -> tuple[Array, Any]:
    """The largest value in each window, for each channel. Windows may overlap.

    Edge: sizes that do not tile round down, here and in the backward function.

    Args:
        x: Images, (N, C, H, W).
        size: A window's (height, width).
        stride: The step between windows, down and across.

    Returns:
        out, (N, C, 1 + (H - height) // stride, 1 + (W - width) // stride), and a cache.
    """
    raise NotImplementedError  # Your code replaces this line.


def max_pool_backward(dout: Array, cache: Any) -> Array:
    """dx.

    Edge: on a tie, a window's gradient may go to one maximum or be shared, but is not multiplied.
    """
    raise NotImplementedError  # Your code replaces this line.


def softmax_loss(scores: Array, y: Array) -> tuple[float, Array]:
    """The mean cross-entropy of scores, (N, C), for labels y, (N,); and dscores, (N, C)."""
    raise NotImplementedError  # Your code replaces this line.
