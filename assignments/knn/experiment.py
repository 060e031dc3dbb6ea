"""Experiments with your kNN code. Run `make plots`, then change whatever you like."""

import numpy as np

from autograder.experiments import Dataset, Figure, run_experiments, show_image

import knn


def accuracy_against_k(figure: Figure, data: Dataset) -> None:
    """Five-fold cross-validation on 1,500 images (bars: one standard deviation over folds)"""
    train = data.splits["train"]
    X, y = train.X[:1500].reshape(1500, -1) / 255, train.y[:1500]
    k_choices = [1, 3, 5, 8, 12, 20, 50]
    axes = figure.subplots()
    for distance in ("l1", "l2"):
        results = knn.cross_validate(X, y, k_choices, 5, distance)
        folds = np.array([results[k] for k in k_choices])
        label = f"{distance.upper()}, best at k = {knn.best_k(results)}"
        axes.errorbar(k_choices, folds.mean(1), folds.std(1), label=label, marker="o", capsize=3)
    axes.set(xlabel="k", ylabel="accuracy", xscale="log", xticks=k_choices, xticklabels=k_choices)
    axes.legend()


def nearest_images(figure: Figure, data: Dataset) -> None:
    """Each query (left) and its nearest training images by L2 distance"""
    train, queries = data.splits["train"], data.splits["practice"]
    rows = (X.reshape(len(X), -1) / 255 for X in (queries.X[:4], train.X))
    nearest = np.argsort(np.asarray(knn.l2_distances(*rows)))[:, :8]
    for query, (first, *others) in enumerate(figure.subplots(4, 9)):
        show_image(first, queries.X[query], f"{data.classes[queries.y[query]]}?")
        for axes, row in zip(others, nearest[query], strict=True):
            show_image(axes, train.X[row], data.classes[train.y[row]])


if __name__ == "__main__":
    run_experiments([accuracy_against_k, nearest_images])
