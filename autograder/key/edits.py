"""Other versions of a solution, written as small edits: mistakes, and permitted forms."""

import ast
import functools
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.trials.suite import run_author_file

Files = dict[str, bytes]
NamedBy = Literal["values", "cases", "property"]


@dataclass(frozen=True)
class Form:
    """A version that is right too, but gives other numbers.

    `where` names the functions or classes to edit. Each key of `edits` must occur once in them.
    """

    id: str
    where: str | tuple[str, ...]
    edits: Mapping[str, str]

    @property
    def names(self) -> tuple[str, ...]:
        return (self.where,) if isinstance(self.where, str) else self.where

    def apply(self, files: Files) -> Files:
        texts = {file: source.decode() for file, source in files.items()}
        for old, new in self.edits.items():
            spans = [
                (file, start, end)
                for file, text in texts.items()
                for name, (start, end, _) in _definitions(text).items()
                if name in self.names
            ]
            count = sum(texts[file].count(old, start, end) for file, start, end in spans)
            if count != 1:
                raise UserError(
                    f"The edit {self.id!r} does not apply: {old!r} occurs {count} times in "
                    f"{', '.join(self.names)}. Quote text that occurs there exactly once."
                )
            for file, start, end in spans:
                text = texts[file]
                texts[file] = text[:start] + text[start:end].replace(old, new) + text[end:]
            try:
                for text in texts.values():
                    _definitions(text)
            except SyntaxError as error:
                raise UserError(f"The edit {self.id!r} gives a syntax error: {error}.") from None
        return {file: text.encode() for file, text in texts.items()}

    def touches(self, files: Files, public: Collection[str]) -> set[str]:
        """The public names that are edited, directly or through the solution's own helpers."""
        mentions = {
            name: used
            for source in files.values()
            for name, (_, _, used) in _definitions(source.decode()).items()
        }
        reached = set(self.names)
        for _ in mentions:
            helpers = reached.difference(public)
            reached |= {name for name, used in mentions.items() if used & helpers}
        return reached.intersection(public)


@dataclass(frozen=True)
class Mistake(Form):
    """A wrong version. `when` ends the sentence "This is what you get when ...".

    It is named by its wrong "values"; or, where those depend on the style of the code, by the
    exact "cases" that fail, or by the "property" that fails. An `edge` mistake may cost one check.
    One that `needs_training` is caught only by an accuracy check.
    """

    when: str
    advice: str
    named_by: NamedBy = "values"
    edge: bool = False
    needs_training: bool = False


@functools.lru_cache(maxsize=16)
def _definitions(source: str) -> dict[str, tuple[int, int, set[str]]]:
    """Where each top-level function and class starts and ends, and the names that it mentions."""
    offsets = [0]
    for line in source.splitlines(keepends=True):
        offsets.append(offsets[-1] + len(line))
    return {
        node.name: (
            offsets[node.lineno - 1],
            offsets[node.end_lineno or node.lineno],
            {part.id for part in ast.walk(node) if isinstance(part, ast.Name)},
        )
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }


def _load(assignment: Assignment, name: str) -> list[Any]:
    path = assignment.solution_folder / f"{name}.py"
    edits = run_author_file(path).get(name.upper(), []) if path.exists() else []
    for id, count in Counter(edit.id for edit in edits).most_common(1):
        if count > 1:
            raise UserError(f"{path}: the id {id!r} is used {count} times. Give each its own.")
    return edits


def load_mistakes(assignment: Assignment) -> list[Mistake]:
    return _load(assignment, "mistakes")


def load_forms(assignment: Assignment) -> list[Form]:
    return _load(assignment, "forms")
