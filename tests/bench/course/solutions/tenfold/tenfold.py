"""Ten functions from the knn, svm and layers assignments.

Every version here caches a layer's arguments, so that any forward fits any backward.
"""

import numpy as np


def l2_distances(X, X_train):
    """The Euclidean distance from each row of X to each row of X_train."""
    # BEGIN SOLUTION
    squared = (X**2).sum(axis=1, keepdims=True) - 2 * X @ X_train.T + (X_train**2).sum(axis=1)
    return np.sqrt(np.maximum(squared, 0))
    # END SOLUTION


def predict_labels(dists, y_train, k):
    """The commonest label among each query's k nearest. A tie goes to the smallest."""
    # BEGIN SOLUTION
    nearest = np.argsort(dists, axis=1)[:, :k]
    return np.array([np.bincount(votes).argmax() for votes in y_train[nearest]])
    # END SOLUTION


def svm_loss(W, X, y, reg):
    """The mean hinge loss plus reg * sum(W**2), and dW."""
    # BEGIN SOLUTION
    N = len(X)
    rows = np.arange(N)
    scores = X @ W
    margins = np.maximum(0, scores - scores[rows, y][:, None] + 1)
    margins[rows, y] = 0
    loss = margins.sum() / N + reg * np.sum(W**2)
    dscores = (margins > 0).astype(float)
    dscores[rows, y] = -dscores.sum(axis=1)
    return loss, X.T @ dscores / N + 2 * reg * W
    # END SOLUTION


def softmax_loss(W, X, y, reg):
    """The mean cross-entropy plus reg * sum(W**2), and dW."""
    # BEGIN SOLUTION
    N = len(X)
    rows = np.arange(N)
    scores = X @ W
    scores = scores - scores.max(axis=1, keepdims=True)
    log_probs = scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
    loss = -log_probs[rows, y].sum() / N + reg * np.sum(W**2)
    dscores = np.exp(log_probs)
    dscores[rows, y] -= 1
    return loss, X.T @ dscores / N + 2 * reg * W
    # END SOLUTION


def affine_forward(x, w, b):
    """A fully connected layer on flattened examples: out, cache."""
    # BEGIN SOLUTION
    return x.reshape(len(x), -1) @ w + b, (x, w)
    # END SOLUTION


def affine_backward(dout, cache):
    """dx, dw, db."""
    # BEGIN SOLUTION
    x, w = cache
    dx = (dout @ w.T).reshape(x.shape)
    dw = x.reshape(len(x), -1).T @ dout
    return dx, dw, dout.sum(axis=0)
    # END SOLUTION


def conv_forward(x, w, b, stride, pad):
    """Cross-correlation of x, (N, C, H, W), with w, (F, C, HH, WW): out, cache."""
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
    return out, (x, w, stride, pad)
    # END SOLUTION


def conv_backward(dout, cache):
    """dx, dw, db."""
    # BEGIN SOLUTION
    x, w, stride, pad = cache
    (H, W), (HH, WW) = x.shape[2:], w.shape[2:]
    padded = np.pad(x, [(0, 0), (0, 0), (pad, pad), (pad, pad)])
    dpadded, dw = np.zeros(padded.shape), np.zeros(w.shape)
    for i, j in np.ndindex(dout.shape[2:]):
        top, left = i * stride, j * stride
        window = np.s_[:, :, top : top + HH, left : left + WW]
        dpadded[window] += np.einsum("nf,fchw->nchw", dout[:, :, i, j], w)
        dw += np.einsum("nf,nchw->fchw", dout[:, :, i, j], padded[window])
    return dpadded[:, :, pad : pad + H, pad : pad + W], dw, dout.sum(axis=(0, 2, 3))
    # END SOLUTION


def max_pool_forward(x, size, stride):
    """The largest value in each window of size (height, width): out, cache."""
    # BEGIN SOLUTION
    N, C, H, W = x.shape
    height, width = size
    out = np.zeros((N, C, 1 + (H - height) // stride, 1 + (W - width) // stride))
    for i, j in np.ndindex(out.shape[2:]):
        top, left = i * stride, j * stride
        out[:, :, i, j] = x[:, :, top : top + height, left : left + width].max(axis=(2, 3))
    return out, (x, size, stride)
    # END SOLUTION


def max_pool_backward(dout, cache):
    """dx. There are no ties."""
    # BEGIN SOLUTION
    x, (height, width), stride = cache
    dx = np.zeros(x.shape)
    for i, j in np.ndindex(dout.shape[2:]):
        top, left = i * stride, j * stride
        window = np.s_[:, :, top : top + height, left : left + width]
        winners = x[window] == x[window].max(axis=(2, 3), keepdims=True)
        dx[window] += winners * dout[:, :, i, j, None, None]
    return dx
    # END SOLUTION
