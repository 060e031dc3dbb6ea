"""Closures as caches, stride tricks with einsum, dout overwritten, and pooling ties shared."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

Forward = tuple[np.ndarray, Callable]


def _pull_back(dout: np.ndarray, cache: Callable) -> Any:
    """Each cache is its layer's backward pass, so one function serves them all."""
    return cache(dout)


affine_backward = relu_backward = sigmoid_backward = tanh_backward = _pull_back
dropout_backward = batchnorm_backward = conv_backward = max_pool_backward = _pull_back


def _scale_by(slope: np.ndarray) -> Callable:
    return lambda dout: np.multiply(dout, slope, out=dout)


def affine_forward(x: np.ndarray, w: np.ndarray, b: np.ndarray) -> Forward:
    kernel = w.reshape(*x.shape[1:], -1)  # unflatten w instead of flattening x
    return np.tensordot(x, kernel, x.ndim - 1) + b, lambda dout: (
        np.tensordot(dout, kernel, (1, -1)),
        np.tensordot(x, dout, (0, 0)).reshape(w.shape),
        np.einsum("nm->m", dout),
    )


def relu_forward(x: np.ndarray) -> Forward:
    gate = np.heaviside(x, 0.5)
    return gate * x, _scale_by(gate)


def tanh_forward(x: np.ndarray) -> Forward:
    t = np.tanh(x)
    return t, _scale_by((1 - t) * (1 + t))


def sigmoid_forward(x: np.ndarray) -> Forward:
    t = np.tanh(x / 2)
    return (1 + t) / 2, _scale_by((1 - t * t) / 4)


def dropout_forward(x: np.ndarray, keep: float, train: bool, rng: np.random.Generator) -> Forward:
    if not train or keep == 1:
        return x, lambda dout: dout
    mask = rng.binomial(1, keep, x.shape) / keep
    return mask * x, _scale_by(mask)


def batchnorm_forward(
    x: np.ndarray,
    gamma: np.ndarray,
    beta: np.ndarray,
    running_mean: np.ndarray,
    running_var: np.ndarray,
    train: bool,
    momentum: float = 0.9,
    eps: float = 1e-5,
) -> tuple[np.ndarray, Callable | None]:
    if not train:
        scale = gamma * (running_var + eps) ** -0.5
        return x * scale + (beta - running_mean * scale), None
    mean = x.mean(0)
    z = x - mean
    var = np.einsum("nd,nd->d", z, z) / len(x)
    running_mean += (1 - momentum) * (mean - running_mean)
    running_var += (1 - momentum) * (var - running_var)
    inverse = (var + eps) ** -0.5
    z *= inverse

    def backward(dout: np.ndarray) -> tuple[np.ndarray, ...]:
        dgamma, dbeta = np.einsum("nd,nd->d", dout, z), dout.sum(0)
        dout -= (dbeta + z * dgamma) / len(z)
        dout *= gamma * inverse
        return dout, dgamma, dbeta

    return gamma * z + beta, backward


def _unfold(x: np.ndarray, size: tuple[int, int], stride: int) -> Forward:
    """View x as (N, C, H', W', *size) windows; the closure sums their gradients back."""

    def windows(a: np.ndarray) -> np.ndarray:
        return sliding_window_view(a, tuple(size), axis=(2, 3))[:, :, ::stride, ::stride]

    def fold(dwindows: np.ndarray) -> np.ndarray:
        source = windows(np.arange(x.size).reshape(x.shape))
        return np.bincount(source.ravel(), dwindows.ravel(), x.size).reshape(x.shape)

    return windows(x), fold


def conv_forward(x: np.ndarray, w: np.ndarray, b: np.ndarray, stride: int, pad: int) -> Forward:
    cols, fold = _unfold(np.pad(x, [(0, 0)] * 2 + [(pad, pad)] * 2), w.shape[2:], stride)
    inside = slice(pad, -pad or None)
    out = np.einsum("nchwij,fcij->nfhw", cols, w, optimize=True) + b[:, None, None]
    return out, lambda dout: (
        fold(np.einsum("nfhw,fcij->nchwij", dout, w, optimize=True))[..., inside, inside],
        np.einsum("nfhw,nchwij->fcij", dout, cols, optimize=True),
        np.einsum("nfhw->f", dout),
    )


def max_pool_forward(x: np.ndarray, size: tuple[int, int], stride: int) -> Forward:
    cols, fold = _unfold(x, size, stride)
    out = cols.max((4, 5))
    ties = cols == out[..., None, None]

    def backward(dout: np.ndarray) -> np.ndarray:
        dout /= ties.sum((4, 5))
        return fold(ties * dout[..., None, None])

    return out, backward


def softmax_loss(scores: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    Y = np.eye(scores.shape[1])[y]
    log_p = scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
    return np.array(-np.vdot(Y, log_p) / len(y)), (np.exp(log_p) - Y) / len(y)


def he_normal(rng: np.random.Generator, fan_in: int, fan_out: int) -> np.ndarray:
    """A (fan_in, fan_out) matrix, drawn one output unit at a time."""
    return rng.standard_normal((fan_out, fan_in)).T * (2 / fan_in) ** 0.5
