"""A careful beginner: one weight at a time, lists as results and as state, and prints."""

import math
from collections.abc import Callable

import numpy as np


def flat(array: np.ndarray) -> list[float]:
    return np.array(array, dtype=float).flatten().tolist()


def shaped_like(values: list[float], array: np.ndarray) -> list:
    return np.array(values).reshape(np.shape(array)).tolist()


def numeric_gradient(f: Callable, x: np.ndarray, h: float = 1e-5) -> list:
    slopes = []
    for index in np.ndindex(x.shape):
        x[index] += h
        above = float(f(x))
        x[index] -= 2 * h
        below = float(f(x))
        x[index] += h
        slopes.append((above - below) / (2 * h))
    return shaped_like(slopes, x)


def sgd(w: np.ndarray, dw: np.ndarray, config: dict) -> list:
    weights, grads = flat(w), flat(dw)
    for i in range(len(weights)):
        weights[i] -= config["learning_rate"] * grads[i]
    return [shaped_like(weights, w), config]


def sgd_momentum(w: np.ndarray, dw: np.ndarray, config: dict) -> list:
    weights, grads = flat(w), flat(dw)
    if "speed" not in config:
        config["speed"] = [0.0] * len(weights)
    speed = config["speed"]
    for i in range(len(weights)):
        speed[i] = config["momentum"] * speed[i] - config["learning_rate"] * grads[i]
        weights[i] += speed[i]
    return [shaped_like(weights, w), config]


def rmsprop(w: np.ndarray, dw: np.ndarray, config: dict) -> list:
    weights, grads = flat(w), flat(dw)
    if "squares" not in config:
        config["squares"] = [0.0] * len(weights)
    squares = config["squares"]
    decay = config["decay_rate"]
    for i in range(len(weights)):
        squares[i] = decay * squares[i] + (1 - decay) * grads[i] * grads[i]
        size = math.sqrt(squares[i]) + config["epsilon"]
        weights[i] -= config["learning_rate"] * grads[i] / size
    return [shaped_like(weights, w), config]


def adam(w: np.ndarray, dw: np.ndarray, config: dict) -> list:
    weights, grads = flat(w), flat(dw)
    if "next_step" not in config:
        config["next_step"] = 1
        config["first"] = [0.0] * len(weights)
        config["second"] = [0.0] * len(weights)
    first, second = config["first"], config["second"]
    beta1, beta2 = config["beta1"], config["beta2"]
    correction1 = 1 - beta1 ** config["next_step"]
    correction2 = 1 - beta2 ** config["next_step"]
    for i in range(len(weights)):
        first[i] = beta1 * first[i] + (1 - beta1) * grads[i]
        second[i] = beta2 * second[i] + (1 - beta2) * grads[i] * grads[i]
        size = math.sqrt(second[i] / correction2) + config["epsilon"]
        weights[i] -= config["learning_rate"] * first[i] / correction1 / size
    config["next_step"] += 1
    return [shaped_like(weights, w), config]


def minibatches(num_examples: int, batch_size: int, rng: np.random.Generator) -> list[list[int]]:
    left = list(range(num_examples))
    batches = []
    while len(left) > 0:
        batch = []
        while len(batch) < batch_size and len(left) > 0:
            batch.append(left.pop(rng.integers(len(left))))
        batches.append(batch)
    return batches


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
) -> list:
    losses = []
    for epoch in range(epochs):
        for batch in minibatches(len(X), batch_size, rng):
            W = np.array(W)
            loss, dW = loss_fn(W, X[batch], y[batch])
            losses.append(float(loss))
            W, config = update(W, dW, config)
        config["learning_rate"] = config["learning_rate"] * lr_decay
        print("finished epoch", epoch + 1)
    return [np.array(W).tolist(), losses]


def perceptron(X: np.ndarray, y: np.ndarray, epochs: int) -> list:
    N, D = X.shape
    w = [0.0] * D
    b = 0.0
    for _ in range(epochs):
        for i in range(N):
            score = 0.0
            for d in range(D):
                score += w[d] * float(X[i, d])
            if y[i] * (score + b) <= 0:
                for d in range(D):
                    w[d] += float(y[i]) * float(X[i, d])
                b += float(y[i])
    return [w, b]


if __name__ == "__main__":
    print("should be [2, 4]:", numeric_gradient(lambda x: np.sum(x**2), np.array([1.0, 2.0])))
