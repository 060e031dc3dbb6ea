# Handout version 3f603145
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
    raise NotImplementedError  # Your code replaces this line.


def sgd(w: Array, dw: Array, config: Config) -> tuple[Array, Config]:
    """A step of learning_rate times the gradient, downhill. config holds learning_rate."""
    raise NotImplementedError  # Your code replaces this line.


def sgd_momentum(w: Array, dw: Array, config: Config) -> tuple[Array, Config]:
    """v = momentum * v - lr * dw, then w + v. config holds learning_rate and momentum."""
    raise NotImplementedError  # Your code replaces this line.


def rmsprop(w: Array, dw: Array, config: Config) -> tuple[Array, Config]:
    """s = decay_rate * s + (1 - decay_rate) * dw**2, then w - lr * dw / (sqrt(s) + epsilon).

    config holds learning_rate, decay_rate and epsilon. epsilon may also go inside the root.
    """
    raise NotImplementedError  # Your code replaces this line.


def adam(w: Array, dw: Array, config: Config) -> tuple[Array, Config]:
    """Kingma and Ba's algorithm 1, with both bias corrections. The first step is t = 1.

    config holds learning_rate, beta1, beta2 and epsilon. epsilon may go inside or outside the
    root, and the corrections may be folded into the step size as the paper suggests.
    """
    raise NotImplementedError  # Your code replaces this line.


def minibatches(num_examples: int, batch_size: int, rng: np.random.Generator) -> Iterable[Array]:
    """A shuffled partition of 0, ..., num_examples - 1, as arrays of integer indices.

    Each batch has batch_size indices, except that the last may be short. Return a list, or yield.
    """
    raise NotImplementedError  # Your code replaces this line.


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
    raise NotImplementedError  # Your code replaces this line.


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
    raise NotImplementedError  # Your code replaces this line.
