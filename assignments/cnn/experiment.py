"""Experiments with your networks. Run `make plots`, then change whatever you like."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from autograder.experiments import Dataset, Figure, run_experiments, show_image

import cnn

EPOCHS = 4
_trained: dict[Callable[[], nn.Module], tuple[nn.Module, list[float]]] = {}


def tensors(data: Dataset, split: str) -> tuple[Tensor, Tensor]:
    return torch.tensor(data.splits[split].X) / 255, torch.tensor(data.splits[split].y)


def trained(make: Callable[[], nn.Module], data: Dataset, count: int = 10_000) -> Any:
    """The model and its losses. Each model is trained only once."""
    if make not in _trained:
        torch.manual_seed(0)
        model, (X, y) = make(), tensors(data, "train")
        losses = cnn.train_model(model, X[:count], y[:count], EPOCHS, cnn.pick_device())
        _trained[make] = model, [float(loss) for loss in losses]
    return _trained[make]


def draw_losses(figure: Figure, curves: dict[str, list[float]]) -> None:
    axes = figure.subplots()
    for name, losses in curves.items():
        axes.plot(range(1, EPOCHS + 1), losses, "o-", label=name)
    axes.set(xlabel="epoch", ylabel="mean training loss", xticks=range(1, EPOCHS + 1))
    axes.legend()


def learning_curves(figure: Figure, data: Dataset) -> None:
    """LeNet-5 beside your own model"""
    models: dict[str, Callable[[], nn.Module]] = {"LeNet5": cnn.LeNet5, "yours": cnn.make_model}
    draw_losses(figure, {name: trained(make, data)[1] for name, make in models.items()})


def first_layer_filters(figure: Figure, data: Dataset) -> None:
    """LeNet-5's first filters after training, and what each makes of an image"""
    model, _ = trained(cnn.LeNet5, data)
    filters = next(p for p in model.parameters() if p.shape == (6, 1, 5, 5)).detach().cpu()
    responses = nn.functional.conv2d(tensors(data, "practice")[0][:1], filters)[0]
    for (top, bottom), weights, response in zip(
        figure.subplots(2, 6).T, filters, responses, strict=True
    ):
        show_image(top, weights.numpy(), "filter")
        show_image(bottom, response.numpy(), "response")


def confusion_matrix(figure: Figure, data: Dataset) -> None:
    """What LeNet-5 takes each held-out image for"""
    X, y = tensors(data, "practice")
    predicted = cnn.predict(trained(cnn.LeNet5, data)[0], X, cnn.pick_device())
    ticks = range(len(data.classes))
    counts = np.histogram2d(y, predicted, bins=[range(len(ticks) + 1)] * 2)[0].astype(int)
    figure.set_size_inches(7, 7)
    axes = figure.subplots()
    axes.imshow(counts, cmap="Blues")
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if count > counts.max() / 2 else "black"
        axes.text(column, row, str(count or ""), ha="center", va="center", color=colour)
    axes.set_xticks(ticks, data.classes, rotation=45, ha="right")
    axes.set_yticks(ticks, data.classes)
    axes.set(xlabel="predicted", ylabel="true")


def plain_against_residual(figure: Figure, data: Dataset) -> None:
    """Two networks of 33 convs: only one has shortcuts"""

    def plain() -> nn.Module:
        return nn.Sequential(nn.Conv2d(8, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU())

    def deep(middle: list[nn.Module]) -> nn.Module:
        return nn.Sequential(nn.Conv2d(1, 8, 4, 4), *middle, nn.Flatten(), nn.Linear(8 * 49, 10))

    residual = trained(lambda: deep([cnn.BasicBlock(8, 8) for _ in range(16)]), data, 3000)
    without = trained(lambda: deep([plain() for _ in range(32)]), data, 3000)
    draw_losses(figure, {"plain": without[1], "residual": residual[1]})


if __name__ == "__main__":
    run_experiments(
        [learning_curves, first_layer_filters, confusion_matrix, plain_against_residual]
    )
