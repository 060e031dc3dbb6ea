"""Stubs from marked solutions."""

import ast
import functools
import re
from pathlib import Path

from autograder.errors import UserError
from autograder.files import digest

BEGIN, END = "# BEGIN SOLUTION", "# END SOLUTION"
STAMP = re.compile(r"^# Handout version (\w+)", re.MULTILINE)
_LIKE_A_MARKER = re.compile(r"#\s*(begin|end)[\s_-]*solution", re.IGNORECASE)


@functools.lru_cache(maxsize=16)
def make_stub(source: str, path: Path) -> bytes:
    """Cut each marked region. One in a function raises; one outside leaves no trace."""
    try:
        ast.parse(source)
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}. Correct that line.") from None
    kept: list[str] = []
    # For each kept line, the line of the solution that it came from.
    origins: list[int] = []
    opened = 0
    for number, line in enumerate(source.splitlines(), start=1):
        expected = END if opened else BEGIN
        if line.strip() == expected:
            opened = 0 if opened else number
            indent = line[: line.index("#")]
            if opened and indent:
                kept.append(f"{indent}raise NotImplementedError  # Your code replaces this line.")
        elif _LIKE_A_MARKER.search(line):
            raise UserError(f"{path}, line {number}: expected {expected!r} alone on this line.")
        elif not opened:
            kept.append(line)
        origins += [number] * (len(kept) - len(origins))
    if opened:
        raise UserError(f"{path}, line {opened}: this region never ends. Add {END!r}.")
    try:
        ast.parse("\n".join(kept))
    except SyntaxError as error:
        raise UserError(
            f"{path}, line {origins[min(error.lineno or 1, len(kept)) - 1]}: without the marked "
            f"regions this is not valid Python ({error.msg}). Put markers round whole statements."
        ) from None
    stub = re.sub(r"\n{4,}", "\n\n\n", "\n".join(kept)).rstrip() + "\n"
    return f"# Handout version {digest(stub)[:8]}\n{stub}".encode()
