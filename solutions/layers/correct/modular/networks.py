"""Networks declared as steps for a helper module to run, with float32 matrices as scores."""

import numpy as np
from pipeline import Pipeline


class FullyConnectedNet(Pipeline):
    def __init__(
        self,
        widths: list[int],
        generator: np.random.Generator,
        strength: float = 0.0,
        p_keep: float = 1.0,
    ) -> None:
        super().__init__(generator, strength)
        previous, *hidden, classes = widths
        for width in hidden:
            self._add_learned("affine", (previous, width), width)
            self._add("relu")
            self._add("dropout", p_keep)
            previous = width
        self._add_learned("affine", (previous, classes), classes)


class ConvNet(Pipeline):
    def __init__(
        self,
        image_shape: tuple[int, int, int],
        filters: int,
        kernel: int,
        units: int,
        classes: int,
        generator: np.random.Generator,
        strength: float = 0.0,
    ) -> None:
        super().__init__(generator, strength)
        channels, height, width = image_shape
        self._add_learned("conv", (filters, channels, kernel, kernel), filters, 1, kernel // 2)
        self._add("relu")
        self._add("max_pool", (2, 2), 2)
        self._add_learned("affine", (filters * (height // 2) * (width // 2), units), units)
        self._add("relu")
        self._add_learned("affine", (units, classes), classes)
