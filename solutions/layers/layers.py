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
    # BEGIN SOLUTION
    return x.reshape(len(x), -1) @ w + b, (x, w)
    # END SOLUTION


def affine_backward(dout: Array, cache: Any) -> tuple[Array, Array, Array]:
    """dx, dw, db."""
    # BEGIN SOLUTION
    x, w = cache
    dx = (dout @ w.T).reshape(x.shape)
    dw = x.reshape(len(x), -1).T @ dout
    return dx, dw, dout.sum(axis=0)
    # END SOLUTION


def relu_forward(x: Array) -> tuple[Array, Any]:
    """max(0, x) for each element of x, which has any shape; and a cache."""
    # BEGIN SOLUTION
    return np.maximum(x, 0), x
    # END SOLUTION


def relu_backward(dout: Array, cache: Any) -> Array:
    """dx."""
    # BEGIN SOLUTION
    x = cache
    return dout * (x > 0)
    # END SOLUTION


def sigmoid_forward(x: Array) -> tuple[Array, Any]:
    """1 / (1 + exp(-x)) for each element of x, which has any shape; and a cache.

    Edge: no NaN at -1000 or 1000, here or in the backward function.
    """
    # BEGIN SOLUTION
    # The same function, written so that nothing overflows.
    out = np.exp(-np.logaddexp(0, -x))
    return out, out
    # END SOLUTION


def sigmoid_backward(dout: Array, cache: Any) -> Array:
    """dx."""
    # BEGIN SOLUTION
    out = cache
    return dout * out * (1 - out)
    # END SOLUTION


def tanh_forward(x: Array) -> tuple[Array, Any]:
    """tanh of each element of x, which has any shape; and a cache."""
    # BEGIN SOLUTION
    out = np.tanh(x)
    return out, out
    # END SOLUTION


def tanh_backward(dout: Array, cache: Any) -> Array:
    """dx."""
    # BEGIN SOLUTION
    out = cache
    return dout * (1 - out**2)
    # END SOLUTION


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
    # BEGIN SOLUTION
    gain = (rng.random(x.shape) < keep) / keep if train else 1.0
    return x * gain, gain
    # END SOLUTION


def dropout_backward(dout: Array, cache: Any) -> Array:
    """dx, after a forward call in either mode."""
    # BEGIN SOLUTION
    gain = cache
    return dout * gain
    # END SOLUTION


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
    # BEGIN SOLUTION
    if train:
        mean, var = x.mean(axis=0), x.var(axis=0)
        running_mean[:] = momentum * running_mean + (1 - momentum) * mean
        running_var[:] = momentum * running_var + (1 - momentum) * var
    else:
        mean, var = running_mean, running_var
    std = np.sqrt(var + eps)
    x_hat = (x - mean) / std
    return gamma * x_hat + beta, (x_hat, gamma, std)
    # END SOLUTION


def batchnorm_backward(dout: Array, cache: Any) -> tuple[Array, Array, Array]:
    """dx, dgamma, dbeta. It is called only after a forward call in training mode."""
    # BEGIN SOLUTION
    x_hat, gamma, std = cache
    dx_hat = dout * gamma
    # x reaches x_hat directly, through the mean, and through the variance.
    through_mean = dx_hat.mean(axis=0)
    through_var = x_hat * (dx_hat * x_hat).mean(axis=0)
    dx = (dx_hat - through_mean - through_var) / std
    return dx, (dout * x_hat).sum(axis=0), dout.sum(axis=0)
    # END SOLUTION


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
    # BEGIN SOLUTION
    F, _, HH, WW = w.shape
    padded = np.pad(x, [(0, 0), (0, 0), (pad, pad), (pad, pad)])
    rows = 1 + (padded.shape[2] - HH) // stride
    columns = 1 + (padded.shape[3] - WW) // stride
    out = np.zeros((len(x), F, rows, columns))
    for i, j in np.ndindex(rows, columns):
        top, left = i * stride, j * stride
        window = padded[:, :, top : top + HH, left : left + WW]
        out[:, :, i, j] = np.einsum("nchw,fchw->nf", window, w) + b
    return out, (x.shape, padded, w, stride, pad)
    # END SOLUTION


def conv_backward(dout: Array, cache: Any) -> tuple[Array, Array, Array]:
    """dx, dw, db."""
    # BEGIN SOLUTION
    (_, _, H, W), padded, w, stride, pad = cache
    _, _, HH, WW = w.shape
    dpadded, dw = np.zeros(padded.shape), np.zeros(w.shape)
    for i, j in np.ndindex(dout.shape[2:]):
        top, left = i * stride, j * stride
        window = np.s_[:, :, top : top + HH, left : left + WW]
        dpadded[window] += np.einsum("nf,fchw->nchw", dout[:, :, i, j], w)
        dw += np.einsum("nf,nchw->fchw", dout[:, :, i, j], padded[window])
    dx = dpadded[:, :, pad : pad + H, pad : pad + W]
    return dx, dw, dout.sum(axis=(0, 2, 3))
    # END SOLUTION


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
    # BEGIN SOLUTION
    N, C, H, W = x.shape
    height, width = size
    rows = 1 + (H - height) // stride
    columns = 1 + (W - width) // stride
    out = np.zeros((N, C, rows, columns))
    for i, j in np.ndindex(rows, columns):
        top, left = i * stride, j * stride
        out[:, :, i, j] = x[:, :, top : top + height, left : left + width].max(axis=(2, 3))
    return out, (x, out, size, stride)
    # END SOLUTION


def max_pool_backward(dout: Array, cache: Any) -> Array:
    """dx.

    Edge: on a tie, a window's gradient may go to one maximum or be shared, but is not multiplied.
    """
    # BEGIN SOLUTION
    x, out, (height, width), stride = cache
    dx = np.zeros(x.shape)
    for i, j in np.ndindex(dout.shape[2:]):
        top, left = i * stride, j * stride
        window = np.s_[:, :, top : top + height, left : left + width]
        winners = x[window] == out[:, :, i, j, None, None]
        share = winners / winners.sum(axis=(2, 3), keepdims=True)
        dx[window] += share * dout[:, :, i, j, None, None]
    return dx
    # END SOLUTION


def softmax_loss(scores: Array, y: Array) -> tuple[float, Array]:
    """The mean cross-entropy of scores, (N, C), for labels y, (N,); and dscores, (N, C)."""
    # BEGIN SOLUTION
    N = len(scores)
    rows = np.arange(N)
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_probs = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    dscores = np.exp(log_probs)
    dscores[rows, y] -= 1
    return -log_probs[rows, y].sum() / N, dscores / N
    # END SOLUTION
