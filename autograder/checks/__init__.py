"""What the author of a check imports. docs/authors.md describes it."""

from autograder.checks.chance import expect_independent, expect_normal, expect_rate
from autograder.checks.code import Code, Remote, hold, keep, keep_last, read, remember
from autograder.checks.definition import check
from autograder.checks.draw import Case, Draw, assume
from autograder.checks.expect import (
    Array,
    as_array,
    expect,
    expect_close,
    expect_each_close,
    unpack,
)
from autograder.checks.failure import Failure, needs_review
from autograder.checks.gradients import expect_gradients
from autograder.checks.images import Images
from autograder.checks.lines import expect_same_lines
from autograder.checks.rules import expect_memory_below, expect_no_loops, expect_unchanged
from autograder.sandbox.wire import Rng

__all__ = [
    "Array",
    "Case",
    "Code",
    "Draw",
    "Failure",
    "Images",
    "Remote",
    "Rng",
    "as_array",
    "assume",
    "check",
    "expect",
    "expect_close",
    "expect_each_close",
    "expect_gradients",
    "expect_independent",
    "expect_memory_below",
    "expect_no_loops",
    "expect_normal",
    "expect_rate",
    "expect_same_lines",
    "expect_unchanged",
    "hold",
    "keep",
    "keep_last",
    "needs_review",
    "read",
    "remember",
    "unpack",
]
