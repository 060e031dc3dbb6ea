"""Stubs from marked solutions."""

import ast
import re
from pathlib import Path

from autograder.errors import UserError
from autograder.files import digest

BEGIN, END = "# BEGIN SOLUTION", "# END SOLUTION"
STAMP = re.compile(r"^# Handout version (\w+)", re.MULTILINE)
_LIKE_A_MARKER = re.compile(r"#\s*(begin|end)[\s_-]*solution", re.IGNORECASE)


def make_stub(source: str, path: Path) -> str:
    """Cut each marked region. One in a function raises; one outside leaves no trace."""
    kept: list[str] = []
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
    if opened:
        raise UserError(f"{path}, line {opened}: this region never ends. Add {END!r}.")
    stub = re.sub(r"\n{4,}", "\n\n\n", "\n".join(kept)).rstrip() + "\n"
    try:
        ast.parse(stub)
    except SyntaxError as error:
        raise UserError(
            f"{path}: without its marked regions this file is not valid Python ({error.msg}). "
            "Put the markers round whole statements."
        ) from None
    return f"# Handout version {digest(stub)[:8]}\n{stub}"


def public_names(stubs: dict[str, bytes]) -> dict[str, str]:
    """The module of each function and class that students write."""
    return {
        node.name: name.removesuffix(".py")
        for name, source in stubs.items()
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }
