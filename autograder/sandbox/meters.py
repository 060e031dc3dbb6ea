"""Measurements of one call, taken inside the worker."""

import os
import sys
import tracemalloc
from collections import Counter
from collections.abc import Callable
from types import FrameType
from typing import Any

ENOUGH_STEPS = 50_000


def count_steps(folder: str, function: Callable[..., Any], *args: Any) -> tuple[int, int, str]:
    """Python lines run: in all, on the busiest line of the code in `folder`, and where that is."""
    visits: Counter[tuple[str, int]] = Counter()
    total = 0

    def trace(frame: FrameType, event: str, _: Any) -> Any:
        nonlocal total
        if event == "line":
            total += 1
            if frame.f_code.co_filename.startswith(folder):
                visits[frame.f_code.co_filename, frame.f_lineno] += 1
            if total > ENOUGH_STEPS:
                sys.settrace(None)
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        function(*args)
    finally:
        sys.settrace(previous)
    (file, line), busiest = max(visits.items(), key=lambda item: item[1], default=(("", 0), 0))
    return total, busiest, f"{os.path.basename(file)}, line {line}"


def peak_bytes(function: Callable[..., Any], *args: Any) -> int:
    """The most memory that the call held at once. numpy reports its arrays to tracemalloc."""
    tracemalloc.start()
    try:
        function(*args)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
