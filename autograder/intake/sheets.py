"""Tables as spreadsheets save them: any separator, title rows, empty rows, any letter case."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from dateutil import parser

from autograder.errors import UserError

MAX_BYTES = 50 << 20
SEPARATORS = ",;\t|"
HEADER_SEARCH_ROWS = 30


def simple(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


@dataclass(frozen=True)
class Line:
    """A row's cells, and those of them that are known fields."""

    place: str
    cells: list[str]
    fields: dict[str, str]

    def __getitem__(self, field: str) -> str:
        return self.fields.get(field, "")

    def error(self, problem: str) -> UserError:
        return UserError(f"{self.place}: {problem}")

    def number(self, field: str) -> float | None:
        text = self[field].replace("\N{MINUS SIGN}", "-")
        if text and (number := to_number(text)) is not None:
            return number
        if text:
            raise self.error(f"{field} is {text!r}, which is unclear. Write a number like 12.5.")
        return None

    def moment(self, field: str) -> datetime | None:
        """A date with no time means the end of that day."""
        if not (text := self[field]):
            return None
        try:
            readings = _readings(text)
        except (ValueError, OverflowError):
            readings = set()
        if len(readings) != 1:
            raise self.error(
                f"{field} is {text!r}, which is unclear. Write it as 2027-03-01 23:59."
            )
        return readings.pop()


def to_number(text: str) -> float | None:
    # A comma before three digits could be a decimal point or a thousands mark.
    plain = re.fullmatch(
        r"[+-]?(\d{1,6}(\.\d*|,\d{1,2}|,\d{4,})?|[.,]\d+)([eE][+-]?0?\d)?", text.strip()
    )
    return float(plain[0].replace(",", ".")) if plain else None


def _readings(text: str) -> set[datetime]:
    """Several, if the order of day and month is open, or the year or day is left out."""
    if not re.search(r"\d{4}", text) or re.search(r"\s(?!UTC|GMT|[AP]M)[A-Z]{2,5}$", text):
        return set()
    # dateutil would read GMT-5 as five hours ahead.
    text = re.sub(r"(UTC|GMT)(?=[+-])", "", text)
    orders = [False] if re.match(r"\d{4}", text) else [False, True]
    has_time = bool(re.search(r"\d:\d|\d\s*[ap]\.?m", text, re.IGNORECASE))
    clock = (0, 0, 0) if has_time else (23, 59, 59)
    defaults = datetime(2000, 1, 1, *clock), datetime(2004, 3, 2, *clock)
    return {parser.parse(text, dayfirst=first, default=d) for first in orders for d in defaults}


@dataclass(frozen=True)
class Sheet:
    """`columns` gives the position of each known field."""

    header: list[str]
    separator: str
    columns: dict[str, int]
    lines: list[Line]


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        cells = [cell.replace("\N{NO-BREAK SPACE}", " ").strip() for cell in cells]
        if any(cells) and not cells[0].startswith("```"):
            yield reader.line_num, cells


def read_sheet(path: Path, headings: Mapping[str, str], like: str) -> Sheet:
    """`headings` gives each field's names, best first. `like` is a sample header, for errors."""
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is larger than {MAX_BYTES >> 20} MB. Is it the right file?")

    def columns(cells: list[str]) -> dict[str, int]:
        seen = list(map(simple, cells))
        named = {
            field: [n for n in names.split() if n in seen] for field, names in headings.items()
        }
        return {field: seen.index(names[0]) for field, names in named.items() if names}

    try:
        text = path.read_text(encoding="utf-8-sig")
        tables = {separator: list(_rows(text, separator)) for separator in SEPARATORS}
    except (UnicodeDecodeError, csv.Error):
        raise UserError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    # The header is the row with the most known headings, or else the first of the widest.
    choices = [
        (len(columns(cells)), sum(map(bool, cells)), -start, separator)
        for separator, rows in tables.items()
        for start, (_, cells) in enumerate(rows[:HEADER_SEARCH_ROWS])
    ]
    if not choices:
        raise UserError(f"{path} is empty. Its first row should be like: {like}")
    *_, start, separator = max(choices)
    (_, header), *rows = tables[separator][-start:]
    found, lines = columns(header), []
    for number, cells in rows:
        place = f"{path}, line {number}"
        if any(cells[len(header) :]):
            raise UserError(
                f"{place} has more cells than the header. Quote any with {separator!r}."
            )
        cells = (cells + [""] * len(header))[: len(header)]
        if cells != header:
            lines.append(Line(place, cells, {field: cells[at] for field, at in found.items()}))
    return Sheet(header, separator, found, lines)
