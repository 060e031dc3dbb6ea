"""Experiments with your optimisers. Run `make plots`, then change whatever you like."""

from typing import Any

import numpy as np

from autograder.experiments import Dataset, Figure, run_experiments

import sgd
from least_squares import features, squared_error

EPOCHS, IMAGES = 4, 4000


def draw_curve(axes: Any, data: Dataset, label: str, rule: Any, size: int, **config: float) -> None:
    train = data.splits["train"]
    X, y = features(train.X[:IMAGES].reshape(IMAGES, -1)), train.y[:IMAGES]
    W, rng = np.zeros((X.shape[1], len(data.classes))), np.random.default_rng(0)
    _, losses = sgd.train(squared_error, W, X, y, rule, config, size, EPOCHS, rng)
    parts = np.array_split(losses, min(len(losses), 32))
    axes.plot(np.linspace(0, EPOCHS, len(parts)), [part.mean() for part in parts], label=label)
    axes.set(xlabel="epoch", ylim=(0.15, 0.55))
    axes.legend()


def loss_curves(figure: Figure, data: Dataset) -> None:
    """Training loss (smoothed)"""
    by_rule, by_size, by_rate = figure.subplots(1, 3, sharey=True)
    rules = {
        "sgd": {"learning_rate": 0.3},
        "sgd_momentum": {"learning_rate": 0.3, "momentum": 0.9},
        "rmsprop": {"learning_rate": 0.01, "decay_rate": 0.99, "epsilon": 1e-8},
        "adam": {"learning_rate": 0.01, "beta1": 0.9, "beta2": 0.999, "epsilon": 1e-8},
    }
    for name, config in rules.items():
        draw_curve(by_rule, data, name, getattr(sgd, name), 100, **config)
    for size in (1, 20, 400, IMAGES):
        draw_curve(by_size, data, str(size), sgd.sgd, size, learning_rate=0.3)
    for rate in (0.03, 0.3, 3, 6):
        draw_curve(by_rate, data, str(rate), sgd.sgd, 100, learning_rate=rate)
    by_rule.set(title="By rule", ylabel="loss")
    by_size.set(title="By batch size")
    by_rate.set(title="By learning rate")


def perceptron_on_xor(figure: Figure, data: Dataset) -> None:
    """The perceptron after 50 epochs: shading is its answer, and the dots are the truth"""
    X = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
    tasks = {"AND": [-1, -1, -1, 1], "OR": [-1, 1, 1, 1], "XOR": [-1, 1, 1, -1]}
    grid = np.stack(np.meshgrid(*[np.linspace(-0.5, 1.5, 200)] * 2), axis=-1)
    for axes, (name, y) in zip(figure.subplots(1, 3), tasks.items(), strict=True):
        w, b = sgd.perceptron(X, np.array(y), 50)
        style = {"cmap": "coolwarm", "vmin": -1, "vmax": 1}
        axes.imshow(
            np.sign(grid @ w + b), extent=(-0.5, 1.5) * 2, origin="lower", alpha=0.3, **style
        )
        axes.scatter(*X.T, c=y, s=150, edgecolors="black", **style)
        axes.set(
            title=f"{name}: w = {np.asarray(w).tolist()}, b = {float(b)}",
            xticks=[0, 1],
            yticks=[0, 1],
        )


if __name__ == "__main__":
    run_experiments([loss_curves, perceptron_on_xor])
