"""Comparing results: first the type, then the shape, then the values."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checks.failure import Detail, Evidence, Failure
from autograder.checks.patterns import describe_pattern
from autograder.checks.show import SMALL_ARRAY, assign, shorten, show

Array = NDArray[Any]

# Relative to each value plus the largest value, so that sums may be taken in any order.
FLOAT64_TOLERANCE = 1e-6
FLOAT32_TOLERANCE = 5e-5
# What rounding leaves of a zero, as a share of the tolerance.
_FLOOR = 1e-2
_NOISE = 1e-13


def expect(condition: object, problem: str, got: Any = "", hint: str = "") -> None:
    """Fail unless `condition` holds. Keep `problem` the same for all cases.

    `got` is text, or a value, which is formatted only if it is shown.
    """
    if not condition:
        shown = partial(shorten if isinstance(got, str) else show, got)
        raise Failure(problem, lambda: [("Got", shown())], Evidence(problem), hint)


def unpack(result: Any, *names: str) -> Any:
    """The parts of a result that should be a tuple of these names."""
    if isinstance(result, tuple | list) and len(result) == len(names):
        return result
    count = f"{len(result)} values" if isinstance(result, tuple | list) else show(result)
    raise Failure(
        f"It should return {len(names)} values: {', '.join(names)}.",
        lambda: [("Got", count)],
        hint=_hint_for(result),
    )


def _hint_for(result: Any) -> str:
    return "Is a `return` missing?" if result is None else ""


def _holds_only_numbers(value: Any) -> bool:
    """Asked first, because numpy would pad a list of strings to the length of the longest."""
    if isinstance(value, list | tuple):
        return all(map(_holds_only_numbers, value))
    return isinstance(value, np.ndarray | np.generic | float | int)


def as_array(value: Any, what: str, shape: tuple[int | None, ...] | None = None) -> Array:
    """A result as an array of real numbers, of this shape if one is given. None is any length."""
    try:
        array = np.asarray(value if _holds_only_numbers(value) else None)
    except ValueError:
        array = np.asarray(None)
    if array.dtype.kind not in "biuf":
        kind = "a number" if shape == () else "an array of numbers"
        raise Failure(
            f"{what} should be {kind}.", lambda: [("Got", show(value))], hint=_hint_for(value)
        )
    if shape is None or array.shape == shape:
        return array
    # An empty list cannot show a shape such as (0, 4).
    if array.shape == (0,) and not all(shape):
        return array.reshape([length or 0 for length in shape])
    pairs = zip(shape, array.shape, strict=False)
    if array.ndim != len(shape) or any(wanted not in (None, got) for wanted, got in pairs):
        hint = "Follow the shapes in the docstring through your code."
        if np.squeeze(array).shape == tuple(length for length in shape if length != 1):
            more = array.ndim > len(shape)
            hint = "Look for a `keepdims` or a reshape." if more else "Did an axis get squeezed?"
        wanted = "be one number" if shape == () else f"have shape {shape}".replace("None", "any")
        raise Failure(f"{what} should {wanted}, but has shape {array.shape}.", hint=hint)
    return array


def tolerance_of(array: Array) -> float:
    single = array.dtype.kind == "f" and array.itemsize < 8
    return FLOAT32_TOLERANCE if single else FLOAT64_TOLERANCE


def expect_close(
    got: Any,
    expected: Any,
    what: str = "result",
    hint: str = "",
    within: float | None = None,
    scale: float = 0.0,
) -> None:
    """Fail unless the values agree to rounding, or to an absolute margin `within`.

    `scale` is the size of the numbers that went into the result, where it is a small difference.
    """
    expected = as_array(expected, what)
    got = as_array(got, what, None if expected.ndim else ())
    if got.shape != expected.shape:
        _expect_same_length(got, expected, what, hint)
        got = as_array(got, what, expected.shape)
    if not got.size or (got == expected).all():
        return
    relative = max(tolerance_of(got), tolerance_of(expected))
    got, expected = got.astype(float), expected.astype(float)
    size = np.where(np.isfinite(expected), np.abs(expected), 0)
    allowed = relative * (size + max(size.max(), scale, _FLOOR)) if within is None else within
    wrong = ~(np.abs(got - expected) <= allowed) & (got != expected)
    if wrong.any():
        in_float32 = allowed * FLOAT32_TOLERANCE / relative
        faint = within is None and bool((np.abs(got - expected) <= 2 * in_float32).all())
        # One style of code leaves rounding noise where another gives zeros.
        seen = got * ~(np.abs(got) < _NOISE * size.max())
        evidence = Evidence.of(what, seen, within or relative * np.abs(got).max(), faint)
        raise Failure(
            f"{what} is wrong.", lambda: compare(got, expected, wrong, what), evidence, hint
        )


def _expect_same_length(got: Array, expected: Array, what: str, hint: str) -> None:
    """Too many or too few entries is seldom a slip of shapes, so show the values."""
    if got.ndim == expected.ndim and got.shape[1:] == expected.shape[1:]:
        raise Failure(
            f"{what} should have shape {expected.shape}, but has shape {got.shape}.",
            lambda: [("Expected", assign(what, expected)), ("Got", assign(what, got))],
            hint=hint,
        )


def expect_each_close(got: Any, expected: Any, *names: str, **options: Any) -> None:
    """`expect_close` for each part of a result that should be a tuple of these names."""
    for part, right, name in zip(unpack(got, *names), expected, names, strict=True):
        expect_close(part, right, name, **options)


def compare(got: Array, expected: Array, wrong: Array, what: str) -> Iterator[Detail]:
    """Expected beside got, where they differ most, and the pattern of the error."""
    pattern = describe_pattern(got, expected, wrong)
    error = np.where(wrong, np.nan_to_num(np.abs(got - expected), nan=np.inf), -1)
    index = np.unravel_index(error.argmax(), got.shape)
    if all(np.array_equal(a, np.round(a)) and np.abs(a).max() < 1e9 for a in (got, expected)):
        got, expected = got.astype(int), expected.astype(int)
    place = f"{what}[{', '.join(map(str, index))}]" if index else what
    count = f"{wrong.sum()} of {wrong.size} values differ"
    if 1 < got.size <= SMALL_ARRAY // 2:
        yield "Expected", assign(what, expected)
        yield "Got", assign(what, got)
        summary = f"{count}; {place} is {show(got[index])}, not {show(expected[index])}."
    else:
        yield "Expected", assign(place, expected[index])
        yield "Got", assign(place, got[index])
        summary = f"{count}." if got.size > 1 else ""
    if summary or pattern:
        yield "", f"{summary} {pattern}".strip()
