"""The messages between the grader and a worker.

The grader sends a `Setup`, then `[CALL, target, args, keep]` again and again. The worker answers
each call with `[RETURN, value, printed]` or `[RAISE, Raised, printed]`. Before that it may send
`[CALLBACK, [number, args, kwargs], printed]`, which the grader answers with `[RETURN, value]`,
or with `[RAISE, None]` to end the call.
"""

import msgspec

CALL, RETURN, RAISE, CALLBACK = range(4)
KEEP_NOTHING, KEEP_LAST, KEEP_ALL = range(3)

# The root of a Ref that names a method of the worker's `Tools`.
TOOLS = "<tools>"
MAX_PRINTED = 600
SCRATCH = "scratch"


class Launch(msgspec.Struct, frozen=True):
    """How workers are started. Their scratch folders are in `home`/SCRATCH."""

    home: str
    libraries: list[str]
    preload: list[str]
    memory_mb: int
    confined: bool
    gpu: bool
    # The socket on which a warm parent takes requests. None starts a single worker.
    control: int | None = None


class Setup(msgspec.Struct):
    """All that a worker is told about the code that it runs."""

    files: dict[str, bytes]
    forbidden: list[str]


class Raised(msgspec.Struct):
    """An exception, as text. `frames` are the submission's own: file, line, function, source."""

    kind: str
    message: str
    frames: list[tuple[str, int, str, str]]
    raised_by_own_code: bool
