"""Helper modules, a new config at each step, renamed parameters and float32 matrices."""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
from batching import minibatches
from rules import RULES, State
from scipy import optimize  # noqa: F401


def compact(values: np.ndarray) -> np.ndarray:
    values = np.asarray(values, dtype=np.float32)
    return np.matrix(values) if values.ndim == 2 else values


def numeric_gradient(func: Callable, point: np.ndarray, step: float = 1e-5) -> np.ndarray:
    def value_at(index: tuple[int, ...], offset: float) -> float:
        probe = np.array(point)
        probe[index] += offset
        return float(func(probe))

    slopes = np.zeros(point.shape)
    for index in product(*map(range, point.shape)):
        slopes[index] = (value_at(index, step) - value_at(index, -step)) / (2 * step)
    return compact(slopes)


def apply_rule(
    name: str, weights: np.ndarray, grad: np.ndarray, options: dict
) -> tuple[np.ndarray, dict]:
    move, state = RULES[name](np.asarray(grad), options.get("state", State()), options)
    return compact(np.asarray(weights) + move), options | {"state": state}


sgd = partial(apply_rule, "sgd")
sgd_momentum = partial(apply_rule, "momentum")
rmsprop = partial(apply_rule, "rmsprop")
adam = partial(apply_rule, "adam")


def train(
    objective: Callable,
    weights: np.ndarray,
    inputs: np.ndarray,
    targets: np.ndarray,
    rule: Callable,
    options: dict,
    size: int,
    passes: int,
    generator: np.random.Generator,
    decay: float = 1.0,
) -> tuple[np.ndarray, np.ndarray]:
    weights, options, history = np.array(weights), dict(options), []
    schedule = [minibatches(len(inputs), size, generator) for _ in range(passes)]
    for epoch in schedule:
        for rows in epoch:
            loss, grad = objective(weights, inputs[rows], targets[rows])
            moved, options = rule(weights, grad, options)
            weights = np.asarray(moved)
            history.append(loss)
        options = options | {"learning_rate": options["learning_rate"] * decay}
    return compact(weights), compact(history)


def perceptron(inputs: np.ndarray, signs: np.ndarray, passes: int) -> tuple[np.ndarray, np.float32]:
    normal, offset = np.zeros(inputs.shape[1]), 0
    for row, sign in list(zip(inputs, signs, strict=True)) * passes:
        if np.sign(normal @ row + offset) != sign:
            normal, offset = normal + sign * row, offset + int(sign)
    return compact(normal), np.float32(offset)
