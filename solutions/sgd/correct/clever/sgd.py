"""In-place optimisers, epsilon inside the root, Adam's folded step, generators and 0-d arrays."""

from collections.abc import Callable, Iterator

import numpy as np

Step = tuple[np.ndarray, dict]


def numeric_gradient(f: Callable, x: np.ndarray, h: float = 1e-5) -> np.ndarray:
    # x is never touched: f sees shifted copies, the lower one first.
    bumps = (h * np.eye(1, x.size, i).reshape(x.shape) for i in range(x.size))
    slopes = ((-f(np.asarray(x - e)) + f(np.asarray(x + e))) / (2 * h) for e in bumps)
    return np.fromiter(slopes, float, x.size).reshape(x.shape)


def _average(config: dict, key: str, sample: np.ndarray, memory: float) -> np.ndarray:
    """Move the running average config[key] towards sample, in place."""
    mean = config.setdefault(key, np.zeros_like(sample))
    mean += (1 - memory) * (sample - mean)
    return mean


def sgd(w: np.ndarray, dw: np.ndarray, config: dict) -> Step:
    return np.subtract(w, config["learning_rate"] * dw, out=w), config


def sgd_momentum(w: np.ndarray, dw: np.ndarray, config: dict) -> Step:
    descent = config.setdefault("_minus_v", np.zeros_like(w))
    descent *= config["momentum"]
    descent += config["learning_rate"] * dw
    w -= descent
    return w, config


def rmsprop(w: np.ndarray, dw: np.ndarray, config: dict) -> Step:
    s = _average(config, "_s", np.square(dw), config["decay_rate"])
    w -= config["learning_rate"] * dw * (s + config["epsilon"]) ** -0.5
    return w, config


def adam(w: np.ndarray, dw: np.ndarray, config: dict) -> Step:
    betas = np.array([config["beta1"], config["beta2"]])
    powers = config.setdefault("_powers", np.ones(2))  # beta**t, with no need for t
    powers *= betas
    m = _average(config, "_m", dw, config["beta1"])
    v = _average(config, "_v", np.square(dw), config["beta2"])
    step = config["learning_rate"] * np.sqrt(1 - powers[1]) / (1 - powers[0])
    w -= step * m / (np.sqrt(v) + config["epsilon"])
    return w, config


def minibatches(
    num_examples: int, batch_size: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    order = rng.random(num_examples).argsort()
    yield from np.split(order, range(batch_size, num_examples, batch_size))


def train(
    loss_fn: Callable,
    W: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
    update: Callable,
    config: dict,
    batch_size: int,
    epochs: int,
    rng: np.random.Generator,
    lr_decay: float = 1.0,
) -> tuple[np.ndarray, np.ndarray]:
    losses = np.empty((epochs, -(-len(X) // batch_size)))
    for row in losses:
        for i, batch in enumerate(minibatches(len(X), batch_size, rng)):
            row[i], dW = loss_fn(W, X.take(batch, axis=0), y.take(batch, axis=0))
            W, config = update(W, dW, config)
        config["learning_rate"] *= lr_decay
    return W, losses.ravel()


def perceptron(X: np.ndarray, y: np.ndarray, epochs: int) -> tuple[np.ndarray, np.ndarray]:
    # With the label and the bias folded into each row, a mistake is z @ theta <= 0.
    Z = np.einsum("n,nd->nd", y, np.c_[X, np.ones(len(X))])
    theta = np.zeros(Z.shape[1])
    for _ in range(epochs):
        start = 0
        while (mistakes := np.flatnonzero(Z[start:] @ theta <= 0)).size:
            start += mistakes[0] + 1
            theta += Z[start - 1]
        if start == 0:  # a clean pass: every later one would be the same
            break
    return theta[:-1], theta[-1, ...]
