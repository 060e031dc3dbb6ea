"""Students, and telling when two records are of the same one."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import Generic, TypeVar

import msgspec

T = TypeVar("T")


class Person(msgspec.Struct, frozen=True):
    """Any field may be empty. `handle` is a folder's name, which could be any of the others."""

    name: str = ""
    id: str = ""
    email: str = ""
    login: str = ""
    lms_id: str = ""
    handle: str = ""

    def filled_from(self, other: "Person") -> "Person":
        pairs = zip(msgspec.structs.astuple(self), msgspec.structs.astuple(other), strict=True)
        return Person(*(own or theirs for own, theirs in pairs))


def folder_name(text: str) -> str:
    """The text, with only what no file system objects to."""
    safe = re.sub(r'[\x00-\x1f/\\:*?"<>|\ud800-\udfff]', "_", text).strip(" .")
    return safe.encode()[:150].decode(errors="ignore") or "unnamed"


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip().removeprefix("'")


def _keys(person: Person) -> Iterator[list[tuple[str, str]]]:
    """What to match on, surest first."""
    handle = _plain(person.handle)
    exact = [
        (field, _plain(getattr(person, field)) or handle) for field in ("id", "email", "login")
    ]
    exact += [("lms_id", _plain(person.lms_id) or handle), ("handle", handle)]
    yield exact
    # Spreadsheets drop leading zeros, and a login is often the first part of an address.
    loose = [(field, value.lstrip("0")) for field, value in exact if value.isdigit()]
    yield [*loose, ("user", _plain(person.login or person.handle or person.email).split("@")[0])]
    yield [("name", order) for order in spellings(person.name or person.handle)]


def spellings(name: str) -> set[str]:
    """Canvas runs the words of a name together, surname first."""
    words = re.findall(r"[^\W_]+", _plain(name))
    return {"".join(words[turn:] + words[:turn]) for turn in range(len(words))}


def _contradict(a: Person, b: Person) -> bool:
    pairs = [(a.id, b.id), (a.lms_id, b.lms_id)]
    return any(x and y and _plain(x).lstrip("0") != _plain(y).lstrip("0") for x, y in pairs)


class Directory(Generic[T]):
    """Finds what was filed under a person, by whichever details the two records share."""

    def __init__(self) -> None:
        self._entries: list[tuple[Person, T]] = []
        self._index: dict[tuple[int, str, str], set[int]] = defaultdict(set)

    def add(self, person: Person, value: T) -> None:
        for tier, keys in enumerate(_keys(person)):
            for field, text in keys:
                self._index[tier, field, text].add(len(self._entries))
        self._entries.append((person, value))

    def find(self, person: Person) -> list[T]:
        """All that match in the surest way that any do. More than one is ambiguous."""
        for tier, keys in enumerate(_keys(person)):
            numbers = {n for field, text in keys if text for n in self._index[tier, field, text]}
            entries = [self._entries[number] for number in sorted(numbers)]
            if found := [v for other, v in entries if not (tier and _contradict(person, other))]:
                return list(dict.fromkeys(found))
        return []
