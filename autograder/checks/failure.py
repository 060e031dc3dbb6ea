"""A failed expectation: what to tell the student, and evidence by which to know the mistake."""

from collections.abc import Callable, Iterable
from typing import NoReturn

import msgspec
import numpy as np
from numpy.typing import NDArray

Detail = tuple[str, str]
NOT_FINITE = "not finite"


class Evidence(msgspec.Struct, frozen=True, array_like=True):
    """Which expectation failed, with two projections of the wrong values if they say anything."""

    label: str
    sketch: tuple[float, ...] = ()
    tolerance: float = 0.0
    # So small an error that the same mistake would pass in float32.
    faint: bool = False

    @classmethod
    def of(
        cls, label: str, values: NDArray[np.float64], tolerance: float, faint: bool
    ) -> "Evidence":
        """`tolerance` is how far each value may be from the same mistake's value."""
        if not np.isfinite(values).all():
            return cls(NOT_FINITE)
        if not values.any():
            return cls(f"{label}: zeros")
        weights = np.cos(np.outer((2**0.5, 3**0.5), np.arange(values.size)))
        sketch = weights @ values.ravel()
        return cls(label, tuple(sketch.tolist()), float(tolerance * values.size**0.5), faint)

    def matches(self, other: "Evidence") -> bool:
        allowed = self.tolerance + other.tolerance
        return self.label == other.label and all(
            abs(a - b) <= allowed for a, b in zip(self.sketch, other.sketch, strict=False)
        )


# The same slip raises in one style of code and gives a wrong shape in another.
BROKEN = Evidence("no usable result")
# Python's own numbers raise where numpy's wrap round or become infinite.
OVERFLOW = Evidence("overflow")


class Failure(Exception):
    """`explain` runs only for the one case that is shown, because it may be slow."""

    # Set when a file could not be imported, in which case the input played no part.
    at_import = False

    def __init__(
        self,
        problem: str,
        explain: Callable[[], Iterable[Detail]] = tuple,
        evidence: Evidence = BROKEN,
        hint: str = "",
        cause: str = "wrong",
    ) -> None:
        super().__init__(problem)
        self.problem, self.explain, self.evidence = problem, explain, evidence
        self.hint, self.cause = hint, cause

    def at_import_time(self) -> "Failure":
        self.at_import = True
        return self


def needs_review(reason: str) -> NoReturn:
    """The check cannot tell right from wrong here. The score stays blank until staff decide."""
    raise Failure(f"{reason} It is marked for staff to review, not scored zero.", cause="review")
