"""A careful beginner: nested loops, lists as results, dict caches and Python floats."""

import math

import numpy as np


def flat(array: np.ndarray) -> list[float]:
    return np.array(array, dtype=float).flatten().tolist()


def shaped(values: list[float], shape: tuple) -> list:
    return np.array(values).reshape(shape).tolist()


def affine_forward(x: np.ndarray, w: np.ndarray, b: np.ndarray) -> list:
    x = np.array(x, dtype=float)
    w = np.array(w, dtype=float)
    out = []
    for n in range(len(x)):
        out.append(np.dot(x[n].flatten(), w) + b)
    return [out, {"x": x, "w": w}]


def affine_backward(dout: np.ndarray, cache: dict) -> list:
    x, w = cache["x"], cache["w"]
    dout = np.array(dout, dtype=float)
    dx = []
    for n in range(len(x)):
        dx.append(np.dot(w, dout[n]).reshape(x[n].shape))
    dw = np.zeros(w.shape)
    db = []
    for m in range(w.shape[1]):
        dw[:, m] = np.dot(dout[:, m], x.reshape(len(x), -1))
        db.append(float(np.sum(dout[:, m])))
    return [dx, dw, db]


def times_slopes(dout: np.ndarray, cache: dict) -> list:
    """The backward pass of every layer that treats each element by itself."""
    dx = flat(dout)
    slopes = cache["slopes"]
    for i in range(len(dx)):
        dx[i] *= slopes[i]
    return shaped(dx, cache["shape"])


def relu_forward(x: np.ndarray) -> list:
    out, slopes = [], []
    for value in flat(x):
        if value > 0:
            out.append(value)
            slopes.append(1.0)
        else:
            out.append(0.0)
            slopes.append(0.0)
    return [shaped(out, np.shape(x)), {"slopes": slopes, "shape": np.shape(x)}]


def relu_backward(dout: np.ndarray, cache: dict) -> list:
    return times_slopes(dout, cache)


def sigmoid_forward(x: np.ndarray) -> list:
    out, slopes = [], []
    for value in flat(x):
        small = math.exp(-abs(value))  # never overflows
        if value >= 0:
            out.append(1 / (1 + small))
        else:
            out.append(small / (1 + small))
        slopes.append(small / (1 + small) ** 2)
    return [shaped(out, np.shape(x)), {"slopes": slopes, "shape": np.shape(x)}]


def sigmoid_backward(dout: np.ndarray, cache: dict) -> list:
    return times_slopes(dout, cache)


def tanh_forward(x: np.ndarray) -> list:
    out, slopes = [], []
    for value in flat(x):
        out.append(math.tanh(value))
        slopes.append(1 - math.tanh(value) ** 2)
    return [shaped(out, np.shape(x)), {"slopes": slopes, "shape": np.shape(x)}]


def tanh_backward(dout: np.ndarray, cache: dict) -> list:
    return times_slopes(dout, cache)


def dropout_forward(x: np.ndarray, keep: float, train: bool, rng: np.random.Generator) -> list:
    out, slopes = [], []
    for value in flat(x):
        if not train:
            slopes.append(1.0)
        elif rng.random() < keep:
            slopes.append(1 / keep)
        else:
            slopes.append(0.0)
        out.append(value * slopes[-1])
    return [shaped(out, np.shape(x)), {"slopes": slopes, "shape": np.shape(x)}]


def dropout_backward(dout: np.ndarray, cache: dict) -> list:
    return times_slopes(dout, cache)


def batchnorm_forward(
    x: np.ndarray,
    gamma: np.ndarray,
    beta: np.ndarray,
    running_mean: np.ndarray,
    running_var: np.ndarray,
    train: bool,
    momentum: float = 0.9,
    eps: float = 1e-5,
) -> list:
    x = np.array(x, dtype=float)
    N, D = x.shape
    out = np.zeros((N, D))
    x_hat = np.zeros((N, D))
    stds = []
    for d in range(D):
        if train:
            mean = 0.0
            for n in range(N):
                mean += x[n, d] / N
            var = 0.0
            for n in range(N):
                var += (x[n, d] - mean) ** 2 / N
            running_mean[d] = momentum * running_mean[d] + (1 - momentum) * mean
            running_var[d] = momentum * running_var[d] + (1 - momentum) * var
        else:
            mean = running_mean[d]
            var = running_var[d]
        stds.append(math.sqrt(var + eps))
        for n in range(N):
            x_hat[n, d] = (x[n, d] - mean) / stds[d]
            out[n, d] = gamma[d] * x_hat[n, d] + beta[d]
    return [out.tolist(), {"x_hat": x_hat, "stds": stds, "gamma": flat(gamma)}]


def batchnorm_backward(dout: np.ndarray, cache: dict) -> list:
    x_hat = cache["x_hat"]
    N, D = x_hat.shape
    dx = np.zeros((N, D))
    dgamma = [0.0] * D
    dbeta = [0.0] * D
    for d in range(D):
        for n in range(N):
            dgamma[d] += float(dout[n][d] * x_hat[n, d])
            dbeta[d] += float(dout[n][d])
        for n in range(N):
            centred = dout[n][d] - dbeta[d] / N - x_hat[n, d] * dgamma[d] / N
            dx[n, d] = cache["gamma"][d] * centred / cache["stds"][d]
    return [dx.tolist(), dgamma, dbeta]


def conv_forward(x: np.ndarray, w: np.ndarray, b: np.ndarray, stride: int, pad: int) -> list:
    N, C, H, W = np.shape(x)
    F, _, HH, WW = np.shape(w)
    x = np.array(x, dtype=float).tolist()
    w = np.array(w, dtype=float).tolist()
    out_h = (H + 2 * pad - HH) // stride + 1
    out_w = (W + 2 * pad - WW) // stride + 1
    out = np.zeros((N, F, out_h, out_w)).tolist()
    for n in range(N):
        for f in range(F):
            for i in range(out_h):
                for j in range(out_w):
                    total = float(b[f])
                    for c in range(C):
                        for p in range(HH):
                            for q in range(WW):
                                row = i * stride + p - pad
                                col = j * stride + q - pad
                                if 0 <= row < H and 0 <= col < W:
                                    total += x[n][c][row][col] * w[f][c][p][q]
                    out[n][f][i][j] = total
    return [out, {"x": x, "w": w, "stride": stride, "pad": pad}]


def conv_backward(dout: np.ndarray, cache: dict) -> list:
    x, w, stride, pad = cache["x"], cache["w"], cache["stride"], cache["pad"]
    N, C, H, W = np.shape(x)
    F, _, HH, WW = np.shape(w)
    _, _, out_h, out_w = np.shape(dout)
    dx = np.zeros((N, C, H, W)).tolist()
    dw = np.zeros((F, C, HH, WW)).tolist()
    db = [0.0] * F
    for n in range(N):
        for f in range(F):
            for i in range(out_h):
                for j in range(out_w):
                    grad = float(dout[n][f][i][j])
                    db[f] += grad
                    for c in range(C):
                        for p in range(HH):
                            for q in range(WW):
                                row = i * stride + p - pad
                                col = j * stride + q - pad
                                if 0 <= row < H and 0 <= col < W:
                                    dx[n][c][row][col] += grad * w[f][c][p][q]
                                    dw[f][c][p][q] += grad * x[n][c][row][col]
    return [dx, dw, db]


def max_pool_forward(x: np.ndarray, size: tuple[int, int], stride: int) -> list:
    N, C, H, W = np.shape(x)
    x = np.array(x, dtype=float).tolist()
    out_h = (H - size[0]) // stride + 1
    out_w = (W - size[1]) // stride + 1
    out = np.zeros((N, C, out_h, out_w)).tolist()
    winners = {}
    for n in range(N):
        for c in range(C):
            for i in range(out_h):
                for j in range(out_w):
                    best_row, best_col = i * stride, j * stride
                    for row in range(i * stride, i * stride + size[0]):
                        for col in range(j * stride, j * stride + size[1]):
                            if x[n][c][row][col] > x[n][c][best_row][best_col]:
                                best_row, best_col = row, col
                    out[n][c][i][j] = x[n][c][best_row][best_col]
                    winners[n, c, i, j] = (best_row, best_col)
    return [out, {"winners": winners, "shape": (N, C, H, W)}]


def max_pool_backward(dout: np.ndarray, cache: dict) -> list:
    dx = np.zeros(cache["shape"]).tolist()
    for (n, c, i, j), (row, col) in cache["winners"].items():
        dx[n][c][row][col] += float(dout[n][c][i][j])
    return dx


def softmax_loss(scores: np.ndarray, y: np.ndarray) -> list:
    N = len(scores)
    loss = 0.0
    dscores = []
    for n in range(N):
        row = flat(scores[n])
        biggest = max(row)
        total = 0.0
        for score in row:
            total += math.exp(score - biggest)
        loss += (math.log(total) + biggest - row[y[n]]) / N
        slopes = []
        for score in row:
            slopes.append(math.exp(score - biggest) / total / N)
        slopes[y[n]] -= 1 / N
        dscores.append(slopes)
    return [loss, dscores]


if __name__ == "__main__":
    print("should be 4:", conv_forward(np.ones((1, 1, 2, 2)), np.ones((1, 1, 2, 2)), [0], 1, 0)[0])
