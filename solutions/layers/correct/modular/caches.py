"""What each kind of layer remembers between its forward and backward passes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, slots=True)
class AffineCache:
    shape: tuple[int, ...]
    rows: np.matrix
    weight: np.matrix


@dataclass(frozen=True, slots=True)
class PointwiseCache:
    slope: np.ndarray | float


@dataclass(frozen=True, slots=True)
class NormCache:
    centred: np.ndarray
    std: np.ndarray
    scale: np.ndarray


@dataclass(frozen=True, slots=True)
class ConvCache:
    padded: np.ndarray
    filters: np.ndarray
    step: int
    border: int


@dataclass(frozen=True, slots=True)
class PoolCache:
    shape: tuple[int, ...]
    regions: list[tuple]
    winner: np.ndarray
