"""A network as a list of steps, each looked up by name in a dispatch dict."""

from dataclasses import dataclass

import numpy as np

import layers

OPERATIONS = {
    name: (getattr(layers, f"{name}_forward"), getattr(layers, f"{name}_backward"))
    for name in ("affine", "relu", "dropout", "conv", "max_pool")
}


@dataclass(frozen=True)
class Step:
    name: str
    keys: tuple[str, ...] = ()
    options: tuple = ()


class Pipeline:
    def __init__(self, generator: np.random.Generator, strength: float) -> None:
        self.params: dict[str, np.ndarray] = {}
        self._steps: list[Step] = []
        self._generator = generator
        self._strength = strength

    def _add(self, name: str, *options: object) -> None:
        self._steps.append(Step(name, (), options))

    def _add_learned(self, name: str, shape: tuple[int, ...], width: int, *options: int) -> None:
        number = len(self.params) // 2 + 1
        count = np.prod(shape)
        draws = self._generator.normal(scale=np.sqrt(2 * width / count), size=count)
        self.params |= {f"b{number}": np.zeros(width), f"W{number}": draws.reshape(shape)}
        self._steps.append(Step(name, (f"W{number}", f"b{number}"), options))

    def _forward(self, signal: np.ndarray, training: bool) -> tuple[np.ndarray, list]:
        trail = []
        for step in self._steps:
            arguments = [*(self.params[key] for key in step.keys), *step.options]
            if step.name == "dropout":
                arguments += [training, self._generator]
            signal, saved = OPERATIONS[step.name][0](signal, *arguments)
            trail.append((step, saved))
        return signal, trail

    def scores(self, inputs: np.ndarray) -> np.matrix:
        return np.matrix(self._forward(inputs, training=False)[0], dtype=np.float32)

    def loss(self, inputs: np.ndarray, labels: np.ndarray) -> tuple[float, dict[str, np.ndarray]]:
        logits, trail = self._forward(inputs, training=True)
        total, upstream = layers.softmax_loss(logits, labels)
        gradients = {}
        while trail:
            step, saved = trail.pop()
            upstream = OPERATIONS[step.name][1](upstream, saved)
            if step.keys:
                upstream, *found = upstream
                gradients.update(zip(step.keys, found, strict=True))
        for key, value in self.params.items():
            if key.startswith("W"):
                total = total + self._strength * np.square(value).sum()
                gradients[key] = gradients[key] + 2 * self._strength * value
        return total, gradients
