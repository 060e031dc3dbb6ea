"""A correct version with no loops."""

import numpy as np


def l2_distances(X, X_train):
    return np.linalg.norm(X[:, None] - X_train, axis=2)


def predict_labels(dists, y_train, k):
    voters = y_train[np.argpartition(dists, k - 1, axis=1)[:, :k]]
    return (voters[:, :, None] == np.arange(y_train.max() + 1)).sum(axis=1).argmax(axis=1)


def svm_loss(W, X, y, reg):
    scores, true = X @ W, np.eye(W.shape[1])[y]
    margins = (1 + scores - (scores * true).sum(axis=1, keepdims=True)).clip(0) * (1 - true)
    violated = np.sign(margins)
    dscores = (violated - true * violated.sum(axis=1, keepdims=True)) / len(X)
    return margins.sum(axis=1).mean() + reg * np.vdot(W, W), X.T @ dscores + 2 * reg * W


def softmax_loss(W, X, y, reg):
    scores, true = X @ W, np.eye(W.shape[1])[y]
    log_probs = scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
    loss = reg * np.vdot(W, W) - (log_probs * true).sum(axis=1).mean()
    return loss.item(), X.T @ ((np.exp(log_probs) - true) / len(X)) + 2 * reg * W


def affine_forward(x, w, b):
    return np.einsum("nd,dm->nm", x.reshape(len(x), -1), w) + b, (x, w)


def affine_backward(dout, cache):
    x, w = cache
    dx = np.einsum("nm,dm->nd", dout, w).reshape(x.shape)
    return dx, np.einsum("nd,nm->dm", x.reshape(len(x), -1), dout), np.ones(len(x)) @ dout


def conv_forward(x, w, b, stride, pad):
    padded = np.pad(x, [(0, 0), (0, 0), (pad, pad), (pad, pad)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, w.shape[2:], axis=(2, 3))
    out = np.tensordot(windows[:, :, ::stride, ::stride], w, ([1, 4, 5], [1, 2, 3])) + b
    return out.transpose(0, 3, 1, 2), (x, w, stride, pad)


def conv_backward(dout, cache):
    x, w, stride, pad = cache
    padded = np.pad(x, [(0, 0), (0, 0), (pad, pad), (pad, pad)])
    places = np.arange(padded.size).reshape(padded.shape)
    places = np.lib.stride_tricks.sliding_window_view(places, w.shape[2:], axis=(2, 3))
    places = places[:, :, ::stride, ::stride]
    dw = np.tensordot(dout, padded.take(places), ([0, 2, 3], [0, 2, 3]))
    dwindows = np.einsum("nfij,fchw->ncijhw", dout, w)
    dpadded = np.bincount(places.ravel(), dwindows.ravel(), padded.size).reshape(padded.shape)
    dx = dpadded[:, :, pad : pad + x.shape[2], pad : pad + x.shape[3]]
    return dx, dw, np.einsum("nfij->f", dout)


def max_pool_forward(x, size, stride):
    windows = np.lib.stride_tricks.sliding_window_view(x, size, axis=(2, 3))
    return windows[:, :, ::stride, ::stride].max(axis=(4, 5)), (x, size, stride)


def max_pool_backward(dout, cache):
    x, size, stride = cache
    places = np.arange(x.size).reshape(x.shape)
    places = np.lib.stride_tricks.sliding_window_view(places, size, axis=(2, 3))
    places = places[:, :, ::stride, ::stride].reshape(dout.size, -1)
    winners = places[np.arange(dout.size), x.take(places).argmax(axis=1)]
    return np.bincount(winners, dout.ravel(), x.size).reshape(x.shape)
