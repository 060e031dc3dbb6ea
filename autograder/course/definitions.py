"""The functions and classes of a source file, and which of them use which."""

import ast
import functools
from collections.abc import Collection

from autograder.files import Files

Definition = ast.FunctionDef | ast.ClassDef


@functools.lru_cache(maxsize=16)
def definitions(source: bytes) -> dict[str, Definition]:
    return {node.name: node for node in ast.parse(source).body if isinstance(node, Definition)}


def modules_of(files: Files) -> dict[str, str]:
    """The module of each function and class."""
    return {
        name: file.removesuffix(".py")
        for file, source in files.items()
        for name in definitions(source)
    }


@functools.lru_cache(maxsize=256)
def _names_in(node: ast.AST, modules: frozenset[str]) -> set[str]:
    """Plain names, and attributes of these modules."""
    parts = list(ast.walk(node))
    attributes = (part for part in parts if isinstance(part, ast.Attribute))
    return {part.id for part in parts if isinstance(part, ast.Name)} | {
        part.attr for part in attributes if getattr(part.value, "id", None) in modules
    }


def uses_of(files: Files, public: Collection[str]) -> dict[str, set[str]]:
    """The names that each definition mentions, itself or through helpers that are not public."""
    modules = frozenset(modules_of(files).values())
    direct = {
        name: _names_in(node, modules)
        for source in files.values()
        for name, node in definitions(source).items()
    }
    uses = {name: set(names) for name, names in direct.items()}
    for names in uses.values():
        for _ in direct:
            names.update(*(direct[helper] for helper in (names & direct.keys()).difference(public)))
    return uses
