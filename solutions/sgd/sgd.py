"""Gradient descent and its relatives.

An update rule takes weights w, their gradient dw of the same shape, and a dict config, and returns
next_w, config. config arrives with the hyperparameters that the rule needs. State starts at zero
and lives in the returned config, under keys of your choice. learning_rate may change between calls.

Update rules and train may change w and config in place. All other arguments stay unchanged, dw
included. All randomness comes from the rng argument; how you draw from it is up to you.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Config = dict[str, Any]


def numeric_gradient(f: Callable[[Array], float], x: Array, h: float = 1e-5) -> Array:
    """The gradient of f at x, by centred differences with a step of h to each side.

    Args:
        f: Maps an array of x's shape to one number, and reads only its argument.
        x: float64, of any shape. You may change it, if it ends as it began, to within rounding.
        h: The step.

    Returns:
        An array of x's shape.
    """
    # BEGIN SOLUTION
    gradient = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        step = np.zeros(x.shape)
        step[index] = h
        gradient[index] = (f(x + step) - f(x - step)) / (2 * h)
    return gradient
    # END SOLUTION


def sgd(w: Array, dw: Array, config: Config) -> tuple[Array, Config]:
    """A step of learning_rate times the gradient, downhill. config holds learning_rate."""
    # BEGIN SOLUTION
    return w - config["learning_rate"] * dw, config
    # END SOLUTION


def sgd_momentum(w: Array, dw: Array, config: Config) -> tuple[Array, Config]:
    """v = momentum * v - lr * dw, then w + v. config holds learning_rate and momentum."""
    # BEGIN SOLUTION
    velocity = config.get("velocity", 0.0)
    velocity = config["momentum"] * velocity - config["learning_rate"] * dw
    return w + velocity, config | {"velocity": velocity}
    # END SOLUTION


def rmsprop(w: Array, dw: Array, config: Config) -> tuple[Array, Config]:
    """s = decay_rate * s + (1 - decay_rate) * dw**2, then w - lr * dw / (sqrt(s) + epsilon).

    config holds learning_rate, decay_rate and epsilon. epsilon may also go inside the root.
    """
    # BEGIN SOLUTION
    rate, decay, epsilon = config["learning_rate"], config["decay_rate"], config["epsilon"]
    square = decay * config.get("square", 0.0) + (1 - decay) * dw**2
    step = rate * dw / (np.sqrt(square) + epsilon)
    return w - step, config | {"square": square}
    # END SOLUTION


def adam(w: Array, dw: Array, config: Config) -> tuple[Array, Config]:
    """Kingma and Ba's algorithm 1, with both bias corrections. The first step is t = 1.

    config holds learning_rate, beta1, beta2 and epsilon. epsilon may go inside or outside the
    root, and the corrections may be folded into the step size as the paper suggests.
    """
    # BEGIN SOLUTION
    rate, epsilon = config["learning_rate"], config["epsilon"]
    beta1, beta2 = config["beta1"], config["beta2"]
    t = config.get("t", 0) + 1
    mean = beta1 * config.get("mean", 0.0) + (1 - beta1) * dw
    square = beta2 * config.get("square", 0.0) + (1 - beta2) * dw**2
    # Both averages start at zero, and so are too small at first.
    mean_hat = mean / (1 - beta1**t)
    square_hat = square / (1 - beta2**t)
    step = rate * mean_hat / (np.sqrt(square_hat) + epsilon)
    return w - step, config | {"t": t, "mean": mean, "square": square}
    # END SOLUTION


def minibatches(num_examples: int, batch_size: int, rng: np.random.Generator) -> Iterable[Array]:
    """A shuffled partition of 0, ..., num_examples - 1, as arrays of integer indices.

    Each batch has batch_size indices, except that the last may be short. Return a list, or yield.
    """
    # BEGIN SOLUTION
    order = rng.permutation(num_examples)
    return [order[start : start + batch_size] for start in range(0, num_examples, batch_size)]
    # END SOLUTION


def train(
    loss_fn: Callable[[Array, Array, Array], tuple[float, Array]],
    W: Array,
    X: Array,
    y: Array,
    update: Callable[[Array, Array, Config], tuple[Array, Config]],
    config: Config,
    batch_size: int,
    epochs: int,
    rng: np.random.Generator,
    lr_decay: float = 1.0,
) -> tuple[Array, list[float]]:
    """Minibatch descent: one update and one recorded loss a batch, and a new shuffle each epoch.

    Args:
        loss_fn: loss_fn(W, X_batch, y_batch) gives loss, dW.
        W: The starting weights.
        X: Examples, one in each of N rows.
        y: Labels, (N,).
        update: An update rule. It may return a new W and a new config.
        config: The rule's first config.
        batch_size: As in minibatches. 1 is plain SGD, and N is full gradient descent.
        epochs: How many passes over the data.
        rng: The source of the shuffles.
        lr_decay: config["learning_rate"] is multiplied by this after each epoch.

    Returns:
        W: The final weights.
        losses: The loss of each batch, in order.
    """
    # BEGIN SOLUTION
    losses = []
    for _ in range(epochs):
        for rows in minibatches(len(X), batch_size, rng):
            loss, dW = loss_fn(W, X[rows], y[rows])
            W, config = update(W, dW, config)
            losses.append(loss)
        config["learning_rate"] *= lr_decay
    return W, losses
    # END SOLUTION


def perceptron(X: Array, y: Array, epochs: int) -> tuple[Array, float]:
    """Rosenblatt's perceptron.

    Start from zero and visit the rows in order, epochs times. When y * (w @ x + b) <= 0, add
    y * x to w and y to b.

    Args:
        X: Examples, (N, D).
        y: Labels, (N,), each -1 or +1.
        epochs: How many passes over the data.

    Returns:
        w: Weights, (D,).
        b: The bias, one number.
    """
    # BEGIN SOLUTION
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        for x, label in zip(X, y, strict=True):
            if label * (w @ x + b) <= 0:
                w += label * x
                b += label
    return w, b
    # END SOLUTION
