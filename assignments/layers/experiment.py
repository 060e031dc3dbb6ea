"""Experiments with your layers. Run `make plots`, then change whatever you like."""

import numpy as np

from autograder.experiments import Dataset, Figure, run_experiments, show_image

import layers
import networks
from fitting import fit


def simple_and_complex_cells(figure: Figure, data: Dataset) -> None:
    """Oriented edge filters, their responses (simple cells), and those pooled (complex cells)"""
    image = data.splits["train"].X[3:4].mean(axis=1, keepdims=True) / 255
    angles = np.radians([0, 45, 90, 135])
    down, across = np.mgrid[-1:2, -1:2]
    filters = np.array([[across * np.cos(a) + down * np.sin(a)] for a in angles])
    edges, _ = layers.conv_forward(image, filters, np.zeros(4), 1, 1)
    simple = np.asarray(layers.relu_forward(np.asarray(edges))[0])
    pooled = np.asarray(layers.max_pool_forward(simple, (4, 4), 4)[0])
    figure.set_figheight(6)
    grid = figure.subplots(3, 5)
    for (first, *row), name, maps in zip(
        grid, ("filter", "simple", "complex"), (filters, simple[0], pooled[0]), strict=True
    ):
        first.set_axis_off()
        for axes, angle, values in zip(row, np.degrees(angles), maps, strict=True):
            show_image(axes, values, f"{name}, {angle:.0f}°", signed=name == "filter")
    show_image(grid[1, 0], image[0], "image")


def activations(figure: Figure, data: Dataset) -> None:
    """Sigmoid and tanh flatten out, and their gradients vanish. ReLU's does not"""
    x = np.linspace(-5, 5, 400)
    values, slopes = figure.subplots(1, 2)
    for name in ("relu", "sigmoid", "tanh"):
        out, cache = getattr(layers, f"{name}_forward")(x)
        values.plot(x, out, label=name)
        slopes.plot(x, getattr(layers, f"{name}_backward")(np.ones_like(x), cache))
    values.set(xlabel="x", title="Output", ylim=(-1.5, 3))
    slopes.set(xlabel="x", title="Gradient")
    values.legend()


def dropout(figure: Figure, data: Dataset) -> None:
    """Loss in test mode while a wide network learns from only 500 images"""
    parts = {"training": (data.splits["train"], 500), "held out": (data.splits["practice"], 1000)}
    sets = [(s.X[:n].reshape(n, -1) / 255 - 0.4, s.y[:n]) for s, n in parts.values()]
    X, y = sets[0]
    for axes, keep in zip(figure.subplots(1, 2, sharey=True), (1.0, 0.4), strict=True):
        sizes = [X.shape[1], 200, len(data.classes)]
        net = networks.FullyConnectedNet(sizes, np.random.default_rng(0), 0.0, keep)
        losses = []
        for seed in range(20):
            fit(net, X, y, epochs=3, rate=0.15, seed=seed)
            losses.append([layers.softmax_loss(np.asarray(net.scores(X)), y)[0] for X, y in sets])
        axes.plot(np.arange(1, 21) * 3, losses, label=list(parts))
        axes.set(title=f"keep = {keep}", xlabel="epoch", ylabel="loss")
        axes.legend()


if __name__ == "__main__":
    run_experiments([simple_and_complex_cells, activations, dropout])
