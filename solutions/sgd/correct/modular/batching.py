"""One shuffled epoch, as an object that can be iterated over."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Epoch:
    order: np.ndarray
    size: int

    def __iter__(self) -> Iterator[np.ndarray]:
        for start in range(0, len(self.order), self.size):
            yield np.sort(self.order[start : start + self.size])  # sorted rows read faster


def minibatches(count: int, size: int, generator: np.random.Generator) -> Epoch:
    return Epoch(generator.choice(count, count, replace=False).astype(np.int32), size)
