"""The images that an assignment is graded on."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Split:
    """`X` is (N, C, H, W) uint8 and `y` is (N,) int64."""

    X: NDArray[np.uint8]
    y: NDArray[np.int64]


@dataclass(frozen=True)
class Dataset:
    """Students get the `train` and `practice` splits. Only the grader has `test`."""

    classes: list[str]
    splits: dict[str, Split]

    def pack(self, *names: str) -> bytes:
        arrays = {"classes": np.array(self.classes)}
        for name in names:
            arrays |= {f"X_{name}": self.splits[name].X, f"y_{name}": self.splits[name].y}
        packed = io.BytesIO()
        np.savez_compressed(packed, **arrays)  # type: ignore[arg-type]
        return packed.getvalue()

    @classmethod
    def unpack(cls, path: Path) -> "Dataset":
        with np.load(path) as arrays:
            names = [name.removeprefix("X_") for name in arrays if name.startswith("X_")]
            splits = {name: Split(arrays[f"X_{name}"], arrays[f"y_{name}"]) for name in names}
            return cls(arrays["classes"].tolist(), splits)


def balanced_rows(
    y: NDArray[np.int64], count: int, rng: "np.random.Generator"
) -> NDArray[np.int64]:
    """`count` row numbers in random order, with as many of each class as the labels allow."""
    rows = rng.permutation(len(y))
    place_in_class = np.empty(len(y), dtype=int)
    for label in np.unique(y):
        members = y[rows] == label
        place_in_class[members] = np.arange(members.sum())
    return rng.permutation(rows[np.argsort(place_in_class, kind="stable")[:count]])
