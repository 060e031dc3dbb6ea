"""A notebook's imports and definitions, as a module. Magics and trial cells are left out."""

import ast
import dis
import re
from collections.abc import Iterator
from types import CodeType

import msgspec

from autograder.course.definitions import first_line

_DEFINITIONS = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
_MAGIC = re.compile(r"^([ \t]*)(?:%[%a-z]|![^=]|\?|[\w.]+\?+[ \t]*$|\w+ *= *[!%]).*", re.MULTILINE)


class Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class Notebook(msgspec.Struct):
    cells: list[Cell]


def notebook_source(content: bytes) -> bytes:
    """Raises ValueError if it is not a notebook."""
    try:
        notebook = msgspec.json.decode(content.removeprefix(b"\xef\xbb\xbf"), type=Notebook)
    except msgspec.DecodeError as error:
        raise ValueError(error) from None
    statements: list[tuple[ast.stmt | None, str]] = []
    for cell in notebook.cells:
        if cell.cell_type == "code":
            statements += _statements("".join(cell.source).replace("\r\n", "\n"))
    # A broken draft gives way to a later definition, and an assignment stays only if it is read.
    kept = {
        index
        for index, (node, text) in enumerate(statements)
        if (_defines(node) if node else _is_last_word(text, statements[index + 1 :]))
    }
    classes = (node for node, _ in statements if isinstance(node, ast.ClassDef))
    needed = {node.name for node in classes}
    added = kept
    while added:
        needed.update(name for i in added for name in _globals_read(statements[i][1]))
        added = {i for i, (node, _) in enumerate(statements) if needed & _assigned(node)} - kept
        kept = kept | added
    texts = [statements[index][1] for index in sorted(kept)]
    texts.sort(key=lambda text: not text.startswith("from __future__"))
    return "\n\n".join(texts).encode(errors="replace") + b"\n"


def _statements(source: str) -> Iterator[tuple[ast.stmt | None, str]]:
    for text in (source, _MAGIC.sub(r"\1pass", source)):
        try:
            nodes = ast.parse(text).body
        except (SyntaxError, ValueError):
            continue
        lines = text.split("\n")
        for node in nodes:
            whole = "\n".join(lines[first_line(node) - 1 : node.end_lineno])
            yield node, whole if hasattr(node, "body") else ast.unparse(node)
        return
    # A broken definition is kept, so that its author is told about it.
    if re.search(r"^(def|class) ", source, re.MULTILINE):
        yield None, source


def _defines(node: ast.AST) -> bool:
    if isinstance(node, ast.Try | ast.If):
        return all(_defines(part) or bool(_assigned(part)) for part in node.body) and any(
            map(_defines, node.body)
        )
    return isinstance(node, _DEFINITIONS)


def _is_last_word(broken: str, later: list[tuple[ast.stmt | None, str]]) -> bool:
    names = set(re.findall(r"^(?:def|class) (\w+)", broken, re.MULTILINE))
    return not names <= {getattr(node, "name", "") for node, _ in later}


def _assigned(node: ast.AST | None) -> set[str]:
    """The names that it binds, or whose attributes or items it sets."""
    if not isinstance(node, ast.Assign | ast.AnnAssign):
        return set()
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    return {part.id for each in targets for part in ast.walk(each) if isinstance(part, ast.Name)}


def _globals_read(source: str) -> Iterator[str]:
    try:
        codes = [compile(source, "", "exec")]
    except (SyntaxError, ValueError):
        return
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        reads = (
            op for op in dis.get_instructions(code) if op.opname in ("LOAD_GLOBAL", "LOAD_NAME")
        )
        yield from (op.argval for op in reads)
