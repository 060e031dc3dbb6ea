"""A careful beginner: plain loops, lists as results, labels as whole floats, and prints."""

import math

import numpy as np


def preprocess(X_train: np.ndarray, X: np.ndarray) -> list[np.ndarray]:
    total = np.zeros(np.shape(X_train[0]))
    for image in X_train:
        total = total + image
    mean_image = total / len(X_train)
    print("averaged", len(X_train), "images")
    result = []
    for image in X:
        result.append((image - mean_image) / 255.0)
    return result


def add_bias(X: np.ndarray) -> list[np.ndarray]:
    result = []
    for row in X:
        result.append(np.append(row, 1.0))
    return result


def predict(W: np.ndarray, X: np.ndarray) -> list[float]:
    labels = []
    for row in X:
        scores = np.dot(row, W)
        best = 0
        for j in range(len(scores)):
            if scores[j] > scores[best]:
                best = j
        labels.append(float(best))
    return labels


def svm_loss_single(W: np.ndarray, x: np.ndarray, y: int, delta: float = 1.0) -> float:
    scores = np.dot(x, W)
    wrong_scores = np.delete(scores, y)
    margins = wrong_scores - scores[y] + delta
    return float(np.sum(margins[margins > 0]))


def scores_of(W: np.ndarray, x: np.ndarray) -> list[float]:
    scores = []
    for j in range(W.shape[1]):
        total = 0.0
        for d in range(W.shape[0]):
            total += float(x[d]) * float(W[d, j])
        scores.append(total)
    return scores


def average_and_penalise(loss: float, dW: np.ndarray, W: np.ndarray, N: int, reg: float) -> list:
    loss = loss / N
    for d in range(W.shape[0]):
        for j in range(W.shape[1]):
            loss += reg * float(W[d, j]) ** 2
            dW[d, j] = dW[d, j] / N + 2 * reg * W[d, j]
    return [loss, dW.tolist()]


def svm_loss_naive(
    W: np.ndarray, X: np.ndarray, y: np.ndarray, reg: float, delta: float = 1.0
) -> list:
    D, C = W.shape
    loss = 0.0
    dW = np.zeros((D, C))
    for i in range(len(X)):
        scores = scores_of(W, X[i])
        for j in range(C):
            margin = scores[j] - scores[y[i]] + delta
            if j != y[i] and margin > 0:
                loss += margin
                for d in range(D):
                    dW[d, j] += X[i][d]
                    dW[d, y[i]] -= X[i][d]
    return average_and_penalise(loss, dW, W, len(X), reg)


def svm_loss_vectorized(
    W: np.ndarray, X: np.ndarray, y: np.ndarray, reg: float, delta: float = 1.0
) -> list:
    X = np.array(X, dtype=float)
    N = len(X)
    scores = np.dot(X, W)
    margins = scores - scores[np.arange(N), y].reshape(N, 1) + delta
    margins[margins < 0] = 0
    margins[np.arange(N), y] = 0
    loss = np.sum(margins) / N + reg * np.sum(W * W)

    counts = np.zeros(margins.shape)
    counts[margins > 0] = 1
    counts[np.arange(N), y] = -np.sum(counts, axis=1)
    dW = np.dot(X.T, counts) / N + 2 * reg * W
    return [float(loss), dW.tolist()]


def softmax_loss_naive(W: np.ndarray, X: np.ndarray, y: np.ndarray, reg: float) -> list:
    D, C = W.shape
    loss = 0.0
    dW = np.zeros((D, C))
    for i in range(len(X)):
        scores = scores_of(W, X[i])
        biggest = max(scores)
        total = 0.0
        for j in range(C):
            total += math.exp(scores[j] - biggest)
        loss += math.log(total) - (scores[y[i]] - biggest)
        for j in range(C):
            slope = math.exp(scores[j] - biggest) / total
            if j == y[i]:
                slope -= 1
            for d in range(D):
                dW[d, j] += slope * X[i][d]
    return average_and_penalise(loss, dW, W, len(X), reg)


def softmax_loss_vectorized(W: np.ndarray, X: np.ndarray, y: np.ndarray, reg: float) -> list:
    X = np.array(X, dtype=float)
    N = len(X)
    scores = np.dot(X, W)
    scores = scores - np.max(scores, axis=1).reshape(N, 1)
    totals = np.sum(np.exp(scores), axis=1)
    loss = np.sum(np.log(totals) - scores[np.arange(N), y]) / N + reg * np.sum(W * W)

    slopes = np.exp(scores) / totals.reshape(N, 1)
    slopes[np.arange(N), y] -= 1
    dW = np.dot(X.T, slopes) / N + 2 * reg * W
    return [float(loss), dW.tolist()]


if __name__ == "__main__":
    print("should be 2:", svm_loss_single(np.zeros((4, 3)), np.ones(4), 0))
