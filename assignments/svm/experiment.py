"""Experiments with your linear classifiers. Run `make plots`, then change whatever you like."""

from typing import Any

import numpy as np

from autograder.experiments import Dataset, Figure, run_experiments, show_image

import svm
from descent import Array, descend

RATE = 0.1


def features(data: Dataset, split: str) -> tuple[Array, Array]:
    X_train, X = (data.splits[name].X[:5000].astype(float) for name in ("train", split))
    centred = svm.preprocess(X_train.reshape(len(X_train), -1), X.reshape(len(X), -1))
    return np.asarray(svm.add_bias(np.asarray(centred))), data.splits[split].y[:5000]


def templates(figure: Figure, data: Dataset) -> None:
    """Each column of W as an image: red raises that class's score, and blue lowers it"""
    X, y = features(data, "train")
    losses = {"SVM": svm.svm_loss_vectorized, "Softmax": svm.softmax_loss_vectorized}
    figure.set_figheight(3)
    for row, (name, loss_fn) in zip(figure.subplots(2, 10), losses.items(), strict=True):
        W = descend(loss_fn, X, y, reg=0.01, seed=0, rate=RATE)
        for axes, column, label in zip(row, W[:-1].T, data.classes, strict=True):
            show_image(axes, column.reshape(data.splits["train"].X.shape[1:]), label, signed=True)
        row[0].set_ylabel(name)


def reg_and_delta(figure: Figure, data: Dataset) -> None:
    """The SVM's accuracy as the penalty and the margin change"""
    splits = {"training": features(data, "train"), "held out": features(data, "practice")}

    def accuracies(reg: float = 1e-3, delta: float = 1.0) -> list[Any]:
        W = descend(
            lambda W, X, y, reg: svm.svm_loss_vectorized(W, X, y, reg, delta),
            *splits["training"],
            reg,
            0,
            RATE,
        )
        return [np.mean(svm.predict(W, X) == y) for X, y in splits.values()]

    sweeps = {"reg": np.logspace(-5, 0, 6), "delta": np.logspace(-2, 2, 5)}
    for axes, (name, values) in zip(
        figure.subplots(1, 2, sharey=True), sweeps.items(), strict=True
    ):
        axes.plot(values, [accuracies(**{name: v}) for v in values], "o-", label=list(splits))
        axes.set(xlabel=name, ylabel="accuracy", xscale="log")
        axes.legend()


if __name__ == "__main__":
    run_experiments([templates, reg_and_delta])
