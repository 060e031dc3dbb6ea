"""A tape of backward steps shared by both networks, and a helper imported from layers.py."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

import layers as L
from layers import he_normal

# forward, backward, number of its W and b (0 for none), further arguments
Stage = tuple[Callable, Callable, int, tuple]


class _Net:
    def __init__(self, weights: list[np.ndarray], reg: float) -> None:
        self._reg = reg
        self.params = {f"W{i}": W for i, W in enumerate(weights, 1)}
        for i, W in enumerate(weights, 1):
            self.params[f"b{i}"] = np.zeros(W.shape[1 if W.ndim == 2 else 0])

    def _stages(self, train: bool) -> Iterator[Stage]:
        raise NotImplementedError

    def _run(self, h: np.ndarray, train: bool) -> tuple[np.ndarray, list]:
        tape = []
        for forward, backward, i, options in self._stages(train):
            learned = (self.params[f"W{i}"], self.params[f"b{i}"]) if i else ()
            h, cache = forward(h, *learned, *options)
            tape.append((backward, cache, i))
        return h, tape

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self._run(X, False)[0]

    def loss(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        scores, tape = self._run(X, True)
        (total, d), grads = L.softmax_loss(scores, y), {}
        for backward, cache, i in reversed(tape):
            d = backward(d, cache)
            if i:
                W = self.params[f"W{i}"]
                d, dW, grads[f"b{i}"] = d
                grads[f"W{i}"] = dW + 2 * self._reg * W
                total = total + self._reg * np.square(W).sum()
        return np.array(total), grads


class FullyConnectedNet(_Net):
    def __init__(
        self, sizes: list[int], rng: np.random.Generator, reg: float = 0.0, keep: float = 1.0
    ) -> None:
        super().__init__([he_normal(rng, *fans) for fans in pairwise(sizes)], reg)
        self._keep, self._rng = keep, rng

    def _stages(self, train: bool) -> Iterator[Stage]:
        for i in range(1, len(self.params) // 2 + 1):
            if i > 1:
                yield L.relu_forward, L.relu_backward, 0, ()
            if i > 1 and train and self._keep < 1:
                yield L.dropout_forward, L.dropout_backward, 0, (self._keep, True, self._rng)
            yield L.affine_forward, L.affine_backward, i, ()


class ConvNet(_Net):
    def __init__(
        self,
        input_shape: tuple[int, int, int],
        num_filters: int,
        filter_size: int,
        hidden: int,
        num_classes: int,
        rng: np.random.Generator,
        reg: float = 0.0,
    ) -> None:
        (C, H, W), k = input_shape, filter_size
        filters = he_normal(rng, C * k * k, num_filters).T.reshape(-1, C, k, k)
        sizes = num_filters * H * W // 4, hidden, num_classes
        super().__init__([filters, *(he_normal(rng, *fans) for fans in pairwise(sizes))], reg)

    def _stages(self, train: bool) -> Iterator[Stage]:
        yield L.conv_forward, L.conv_backward, 1, (1, self.params["W1"].shape[-1] // 2)
        # ReLU commutes with max, and after the pool it has a quarter of the work.
        yield L.max_pool_forward, L.max_pool_backward, 0, ((2, 2), 2)
        for i in 2, 3:
            yield L.relu_forward, L.relu_backward, 0, ()
            yield L.affine_forward, L.affine_backward, i, ()
