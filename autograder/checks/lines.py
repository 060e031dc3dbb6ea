"""Comparing two listings, such as the layers of two networks."""

import itertools
from collections.abc import Iterator
from typing import Any

from autograder.checks.expect import expect
from autograder.checks.failure import Detail, Evidence, Failure
from autograder.files import digest

BEFORE, AFTER, COLUMN = 5, 4, 41


def expect_same_lines(got: Any, expected: list[str], what: str, hint: str = "") -> None:
    """On failure, show the two side by side and mark the first difference."""
    is_listing = isinstance(got, list) and all(isinstance(line, str) for line in got)
    expect(is_listing, f"{what} could not be listed.")
    pairs = list(itertools.zip_longest(expected, got, fillvalue=""))
    first = next((row for row, (ours, yours) in enumerate(pairs) if ours != yours), None)
    if first is None:
        return

    def explain() -> Iterator[Detail]:
        rows = [f"{'':6}{'Expected':<{COLUMN}} Yours"]
        for row in range(max(0, first - BEFORE), min(len(pairs), first + AFTER + 1)):
            ours, yours = pairs[row]
            rows.append(f"{'>' * (row == first):1}{row + 1:>3}  {ours:<{COLUMN}} {yours[:80]}")
        yield "Listing", "\n".join(row.rstrip() for row in rows)

    evidence = Evidence(what, sketch=(float(int(digest(got)[:12], 16)),))
    raise Failure(f"{what} first differ at line {first + 1}.", explain, evidence, hint)
