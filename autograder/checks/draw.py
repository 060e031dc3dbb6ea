"""Drawing a case. Hypothesis is imported only here and only when a key is built."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")
Case = dict[str, Any]


class Unsuitable(Exception):
    """This case is not to go in the key."""


def assume(condition: object) -> None:
    """Discard the case unless `condition` holds. Never base it on the student's results."""
    if not condition:
        raise Unsuitable


@functools.cache
def _integers_below(span: int) -> "SearchStrategy[int]":
    from hypothesis.strategies import integers

    return integers(0, span - 1)


class Draw:
    """Hypothesis chooses the shapes and settings, and shrinks them. `rng` fills the arrays.

    Hypothesis favours the simplest values, so that few of 50 cases would combine awkward ones.
    With `spread`, each integer is turned round its range by an offset that depends on `number`.
    """

    def __init__(
        self, draw: Callable[["SearchStrategy[Any]"], Any], seed: int, spread: bool
    ) -> None:
        self._draw, self._spread = draw, False
        self.number = self.integer(0, 2**16)
        self.rng = np.random.default_rng([seed, self.number])
        self._spread = spread and self.number > 0

    def __call__(self, strategy: "SearchStrategy[T]") -> T:
        return self._draw(strategy)

    def integer(self, low: int, high: int) -> int:
        """From `low` to `high`, both included."""
        span = high - low + 1
        offset = int(self.rng.integers(span)) if self._spread else 0
        return low + (self(_integers_below(span)) + offset) % span

    def choice(self, *options: T) -> T:
        """One of the options. Put the simplest first."""
        if len(options) == 1 and isinstance(options[0], list | range):
            raise TypeError("give each option as an argument of its own: draw.choice(*options)")
        return options[self.integer(0, len(options) - 1)]

    def size(self, low: int = 1, high: int = 5, rarely: int | None = None) -> int:
        """A length from `low` to `high`, or about one time in eight the large one, `rarely`."""
        return rarely if rarely and self.integer(0, 7) == 6 else self.integer(low, high)

    def normal(self, *shape: int) -> NDArray[np.float64]:
        return self.rng.standard_normal(shape)

    def labels(self, count: int, classes: int) -> NDArray[np.int64]:
        return self.rng.integers(classes, size=count)

    def pixels(self, *shape: int) -> NDArray[np.uint8]:
        return self.rng.integers(256, size=shape, dtype=np.uint8)

    def seed(self) -> int:
        return int(self.rng.integers(2**31))

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return [items[index] for index in self.rng.permutation(len(items))]
