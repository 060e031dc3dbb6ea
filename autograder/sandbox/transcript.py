"""The results of many calls, in a form that one comparison covers."""

import math
import struct
from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from autograder.sandbox import wire

# Far below any check's tolerance, and above what another order of summing changes.
RELATIVE, OF_LARGEST = 1e-9, 1e-13
_FLOAT64 = np.dtype(float)
_pack_float = struct.Struct("d").pack


class TranscriptWriter:
    """Sets the float64 values apart from an outline, which holds all else about the results."""

    def __init__(self, substitute: Callable[[Any], Any]) -> None:
        self._substitute = substitute
        self._outline: list[Any] = []
        # Copies of the arrays, and the bytes of single numbers.
        self.floats: list[Any] = []

    def add(self, value: Any, exactly: bool = False) -> None:
        kind = type(value)
        if kind is wire.Ref:
            self._outline.append(None)
        elif exactly:
            self._outline.append(wire.encode(value, self._substitute))
        elif kind is np.ndarray and value.dtype == _FLOAT64:
            self._outline.append(value.shape)
            self.floats.append(value.copy())
        elif kind is float or kind is np.float64:
            self._outline.append(())
            self.floats.append(_pack_float(value))
        elif kind is tuple or kind is list:
            self._outline.append(f"{kind.__name__} of {len(value)}")
            for entry in value:
                self.add(entry)
        elif kind is dict:
            keys = sorted(value, key=repr)
            self.add(keys, exactly=True)
            self.add([value[key] for key in keys])
        else:
            self.add(value, exactly=True)

    def how_far_back(self, value: Any) -> int:
        """Where this array last came in `floats`, counted from the end; or 0."""
        if type(value) is np.ndarray and value.dtype == _FLOAT64:
            for back, each in enumerate(reversed(self.floats), start=1):
                if type(each) is np.ndarray and np.array_equal(each, value):
                    return back
        return 0

    def finish(self) -> tuple[bytes, bytes]:
        return msgspec.msgpack.encode(self._outline), b"".join(self.floats)


def margins(outline: bytes, floats: bytes) -> Any:
    """How far rounding may move each value of a trusted transcript. A zero must stay zero."""
    shapes = [entry for entry in msgspec.msgpack.decode(outline) if isinstance(entry, list)]
    sizes = np.array([size for size in map(math.prod, shapes) if size], dtype=int)
    values = np.nan_to_num(np.abs(np.frombuffer(floats)), posinf=0)
    largest = np.maximum.reduceat(values, np.cumsum(sizes) - sizes).repeat(sizes)
    return RELATIVE * values + OF_LARGEST * largest * (values > 0)
