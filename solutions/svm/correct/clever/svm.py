"""Array algebra: einsum, one-hot matrices, generators, 0-d losses and half a slope at the hinge."""

import numpy as np

Result = tuple[np.ndarray, np.ndarray]


def preprocess(X_train: np.ndarray, X: np.ndarray) -> np.ndarray:
    out = np.true_divide(X, 255, dtype=np.float64)
    out -= np.einsum("n...->...", X_train, dtype=np.float64) / (255 * len(X_train))
    return out


def add_bias(X: np.ndarray) -> np.ndarray:
    return np.pad(X, ((0, 0), (0, 1)), constant_values=1)


def predict(W: np.ndarray, X: np.ndarray) -> np.ndarray:
    return np.argsort(W.T @ X.T, axis=0)[-1]


def svm_loss_single(W: np.ndarray, x: np.ndarray, y: int, delta: float = 1.0) -> np.ndarray:
    margins = x @ (W - W[:, [y]]) + delta * (np.arange(W.shape[1]) != y)
    return np.array((margins + abs(margins)).sum() / 2)


def _penalised(data_loss: float, data_grad: np.ndarray, W: np.ndarray, reg: float) -> Result:
    return np.array(data_loss + reg * np.vdot(W, W)), data_grad + (reg + reg) * W


def svm_loss_naive(
    W: np.ndarray, X: np.ndarray, y: np.ndarray, reg: float, delta: float = 1.0
) -> Result:
    # Loop over classes, not examples: row i of each `against` is e_j - e_(y_i).
    eye = np.eye(W.shape[1])
    loss, dS = 0.0, 0.0
    for j, against in enumerate(e - eye[y] for e in eye):
        margin = np.einsum("nd,dc,nc->n", X, W, against) + delta
        slope = np.heaviside(margin, 0.5) * (y != j)
        loss += slope @ margin
        dS += slope[:, None] * against
    return _penalised(loss / len(X), X.T @ dS / len(X), W, reg)


def svm_loss_vectorized(
    W: np.ndarray, X: np.ndarray, y: np.ndarray, reg: float, delta: float = 1.0
) -> Result:
    Y = np.eye(W.shape[1])[y]
    S = X @ W
    margins = S - np.einsum("nc,nc->n", S, Y)[:, None] + delta
    slopes = np.heaviside(margins, 0.5) * (1 - Y) / len(X)
    dS = slopes - Y * slopes.sum(1, keepdims=True)
    return _penalised(np.vdot(slopes, margins), (dS.T @ X).T, W, reg)


def softmax_loss_vectorized(W: np.ndarray, X: np.ndarray, y: np.ndarray, reg: float) -> Result:
    Y = np.equal.outer(y, np.arange(W.shape[1]))
    log_p = X @ W
    log_p -= np.logaddexp.reduce(log_p, axis=1, keepdims=True)
    dW = np.einsum("nd,nc->dc", X, np.exp(log_p) - Y, optimize=True)
    return _penalised(-log_p[Y].mean(), dW / len(X), W, reg)


# Loops are allowed here, but not required.
softmax_loss_naive = softmax_loss_vectorized
