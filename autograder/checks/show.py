"""Values as a student would like to read them."""

from typing import Any

import numpy as np

from autograder.sandbox.wire import Ref, Rng

SMALL_ARRAY = 24
GRID_SIDE, GRID_SIZE = 12, 72
FEW_ARRAYS = 5
WIDTH = 80


def show(value: Any, depth: int = 0) -> str:
    if isinstance(value, np.ndarray):
        return _show_array(value)
    if isinstance(value, float | np.floating):
        return repr(float(f"{value:.7g}"))
    if isinstance(value, np.generic):
        return str(value)
    if isinstance(value, Ref):
        return f"a {value.type_name[:40]} object"
    if isinstance(value, Rng):
        return f"np.random.default_rng({value.seed})"
    if not isinstance(value, dict | list | tuple):
        return shorten(repr(value))
    if depth > 2:
        return "..."
    if isinstance(value, dict):
        entries = [f"{show(k)}: {show(v, depth + 1)}" for k, v in list(value.items())[:12]]
    else:
        entries = [show(entry, depth + 1) for entry in value[:12]]
    text = " ".join(", ".join(entries + ["..."] * (len(value) > 12)).split())
    opening, closing = (
        "{}" if isinstance(value, dict) else "[]" if isinstance(value, list) else "()"
    )
    return f"{opening}{shorten(text)}{closing}"


def shorten(text: str) -> str:
    return text if len(text) <= 2 * WIDTH else text[: 2 * WIDTH] + " ..."


def _show_array(array: Any) -> str:
    kind = "" if array.dtype in (np.float64, np.int64) else f"{array.dtype} "
    is_grid = array.size > SMALL_ARRAY and _is_readable_grid(array)
    if not (is_grid or 0 < array.size <= SMALL_ARRAY):
        return f"{kind}array of shape {array.shape}"
    text = np.array2string(array, WIDTH, precision=4, suppress_small=True, separator=", ")
    if array.ndim > 2 or (text.count("\n") > 3 and not is_grid):
        text = " ".join(text.split())
    return f"{text}  ({kind.strip()})" if kind else text


def _is_readable_grid(array: Any) -> bool:
    """Whole numbers are short, so more of them fit: a mask, say, or a confusion matrix."""
    fits = array.ndim == 2 and max(array.shape) <= GRID_SIDE and array.size <= GRID_SIZE
    return bool(fits and np.isin(array, range(1000)).all())


def assign(name: str, value: Any) -> str:
    """`name = value`, with later lines of the value aligned under the first."""
    is_short_list = isinstance(value, list) and 0 < len(value) <= FEW_ARRAYS
    if is_short_list and all(isinstance(entry, np.ndarray) for entry in value):
        return "\n".join(assign(f"{name}[{index}]", entry) for index, entry in enumerate(value))
    return f"{name} = " + show(value).replace("\n", "\n" + " " * (len(name) + 3))


def show_case(case: dict[str, Any]) -> str:
    """Each array on lines of its own, then the small values on one line."""
    lines = [assign(name, value) for name, value in case.items()]
    large = [isinstance(value, np.ndarray | dict | list) for value in case.values()]
    small = ", ".join(line for line, alone in zip(lines, large, strict=True) if not alone)
    return "\n".join([*(line for line, alone in zip(lines, large, strict=True) if alone), small])
