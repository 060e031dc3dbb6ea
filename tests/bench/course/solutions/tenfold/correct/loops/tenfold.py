"""A correct version with light loops: over examples, or over the places in a window."""

import numpy as np


def l2_distances(X, X_train):
    dists = np.zeros((len(X), len(X_train)))
    for i, query in enumerate(X):
        dists[i] = np.sqrt(((X_train - query) ** 2).sum(axis=1))
    return dists


def predict_labels(dists, y_train, k):
    labels = np.zeros(len(dists), dtype=int)
    for i, row in enumerate(dists):
        values, counts = np.unique(y_train[np.argsort(row)[:k]], return_counts=True)
        labels[i] = values[counts.argmax()]
    return labels


def svm_loss(W, X, y, reg):
    total, dW = 0.0, np.zeros(W.shape)
    for x, label in zip(X, y, strict=True):
        scores = x @ W
        margins = scores - scores[label] + 1
        margins[label] = 0
        violated = margins > 0
        total += margins[violated].sum()
        dW += np.outer(x, violated)
        dW[:, label] -= violated.sum() * x
    return float(total / len(X) + reg * np.sum(W * W)), dW / len(X) + 2 * reg * W


def softmax_loss(W, X, y, reg):
    total, dW = 0.0, np.zeros(W.shape)
    for x, label in zip(X, y, strict=True):
        scores = x @ W
        probs = np.exp(scores - scores.max())
        probs /= probs.sum()
        total -= np.log(probs[label])
        dW += np.outer(x, probs)
        dW[:, label] -= x
    return float(total / len(X) + reg * np.sum(W * W)), dW / len(X) + 2 * reg * W


def affine_forward(x, w, b):
    return np.array([example.ravel() @ w + b for example in x]), (x, w)


def affine_backward(dout, cache):
    x, w = cache
    dx, dw, db = np.zeros(x.shape), np.zeros(w.shape), np.zeros(w.shape[1])
    for n, upstream in enumerate(dout):
        dx[n] = (w @ upstream).reshape(x.shape[1:])
        dw += np.outer(x[n], upstream)
        db += upstream
    return dx, dw, db


def conv_forward(x, w, b, stride, pad):
    (N, C, H, W), (F, _, HH, WW) = x.shape, w.shape
    padded = np.zeros((N, C, H + 2 * pad, W + 2 * pad))
    padded[:, :, pad : pad + H, pad : pad + W] = x
    rows, columns = 1 + (H + 2 * pad - HH) // stride, 1 + (W + 2 * pad - WW) // stride
    out = np.zeros((N, F, rows, columns)) + b[:, None, None]
    for i, j in np.ndindex(HH, WW):
        shifted = padded[:, :, i : i + rows * stride : stride, j : j + columns * stride : stride]
        out += np.einsum("nchw,fc->nfhw", shifted, w[:, :, i, j])
    return out, (x, w, stride, pad)


def conv_backward(dout, cache):
    x, w, stride, pad = cache
    (H, W), (rows, columns) = x.shape[2:], dout.shape[2:]
    padded = np.pad(x, [(0, 0), (0, 0), (pad, pad), (pad, pad)])
    dpadded, dw = np.zeros(padded.shape), np.zeros(w.shape)
    for i, j in np.ndindex(w.shape[2:]):
        shifted = np.s_[:, :, i : i + rows * stride : stride, j : j + columns * stride : stride]
        dpadded[shifted] += np.einsum("nfhw,fc->nchw", dout, w[:, :, i, j])
        dw[:, :, i, j] = np.einsum("nfhw,nchw->fc", dout, padded[shifted])
    return dpadded[:, :, pad : pad + H, pad : pad + W], dw, dout.sum(axis=0).sum(axis=(1, 2))


def max_pool_forward(x, size, stride):
    N, C, H, W = x.shape
    rows, columns = 1 + (H - size[0]) // stride, 1 + (W - size[1]) // stride
    out = np.full((N, C, rows, columns), -np.inf)
    for i, j in np.ndindex(*size):
        shifted = x[:, :, i : i + rows * stride : stride, j : j + columns * stride : stride]
        out = np.maximum(out, shifted)
    return out, (x, size, stride)


def max_pool_backward(dout, cache):
    x, size, stride = cache
    rows, columns = dout.shape[2:]
    shifts = [
        np.s_[:, :, i : i + rows * stride : stride, j : j + columns * stride : stride]
        for i, j in np.ndindex(*size)
    ]
    largest = np.max([x[shift] for shift in shifts], axis=0)
    dx = np.zeros(x.shape)
    for shift in shifts:
        dx[shift] += np.where(x[shift] == largest, dout, 0)
    return dx
