"""Who is in the class: from a roster, a Canvas gradebook or a Moodle worksheet."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from dateutil import parser

from autograder.errors import UserError
from autograder.intake.people import Directory, Person, folder_name
from autograder.intake.sheets import Line, Sheet, read_sheet, simple
from autograder.intake.submission import Submission, with_unique_names

_HEADINGS = {
    "name": "name fullname studentname student",
    "first": "firstname first givenname forename",
    "last": "lastname last surname familyname",
    "id": "sid studentid studentnumber idnumber sisuserid id",
    "email": "email emailaddress mail",
    "login": "githubusername github login username sisloginid netid",
    "group": "group team groupname teamname",
    "canvas_id": "id",
    "canvas_only": "sisuserid sisloginid section",
    "participant": "identifier",
    "submitted": "lastmodifiedsubmission",
}
_LIKE = "name,id,email"
_PARTICIPANT, _MAXIMUM = re.compile(r"\D{2,}\d+"), re.compile(r"\d+[.,]00")


@dataclass(frozen=True)
class Member:
    person: Person
    line: Line


@dataclass(frozen=True)
class Roster:
    """`lms` is "canvas" or "moodle" for a file that can be filled in and uploaded."""

    sheet: Sheet
    lms: str
    members: list[Member]


def read_roster(path: Path) -> Roster:
    sheet = read_sheet(path, _HEADINGS, _LIKE)
    is_canvas = list(map(simple, sheet.header[:2])) == ["student", "id"]
    lms = "canvas" if is_canvas and "canvas_only" in sheet.columns else "moodle" * _is_moodle(sheet)
    if not lms and sheet.columns.keys().isdisjoint(["name", "last", "id", "email", "login"]):
        raise UserError(f"{path} has no column that names students. Use a header like: {_LIKE}")
    people = [(_person(line, lms, sheet), line) for line in sheet.lines]
    return Roster(sheet, lms, [Member(person, line) for person, line in people if person])


def _is_moodle(sheet: Sheet) -> bool:
    """Its headings are in the user's language. Each row has a "Participant 7" and a "100.00"."""
    return bool(sheet.lines) and all(
        _PARTICIPANT.fullmatch(line.cells[0])
        and ("participant" in sheet.columns or any(map(_MAXIMUM.fullmatch, line.cells[4:])))
        for line in sheet.lines
    )


def _person(line: Line, lms: str, sheet: Sheet) -> Person | None:
    name = line["name"] or f"{line['first']} {line['last']}".strip()
    if lms == "canvas":
        id = line["id"] * (sheet.columns["id"] != 1)
        person = Person(name, id, line["email"], line["login"], line["canvas_id"])
        return person if person.lms_id else None  # Such as the row of points possible.
    if lms == "moodle":
        email = next((cell for cell in line.cells[:5] if "@" in cell), "")
        number = re.sub(r"\D", "", line.cells[0])
        id = line["id"] * (sheet.columns.get("id") != 0)
        return Person(name or line.cells[1], id, email, line["login"], number)
    if re.fullmatch(r"\d[.,]\d+E\+?\d+", line["id"], re.IGNORECASE):
        raise line.error(f"the id {line['id']} has lost digits. Format that column as text.")
    person = Person(name, re.sub(r"\.0+$", "", line["id"]), line["email"], line["login"])
    return person if person != Person() else None


def _submitted(member: Member) -> datetime | None:
    """Moodle spells out the month, so the date is never ambiguous."""
    try:
        return parser.parse(member.line["submitted"])
    except (ValueError, OverflowError):
        return None


def apply_roster(submissions: list[Submission], roster: Roster) -> list[Submission]:
    """Complete each student's details, spread a group's work, and add those who sent nothing."""
    directory: Directory[int] = Directory()
    groups = defaultdict(list)
    for number, member in enumerate(roster.members):
        directory.add(member.person, number)
        groups[simple(member.line["group"])].append(number)
    groups.pop("", None)
    absent, completed = dict(enumerate(roster.members)), []
    for submission in submissions:
        people: dict[str, Person] = {}
        notes = list(submission.attention)
        for student, person in submission.people.items():
            found = directory.find(person)
            team = groups.get(simple(person.name or person.handle or person.login), [])
            if team and (not found or set(found) <= set(team) or roster.lms == "moodle"):
                found = team
                people |= {_label(roster.members[n].person): roster.members[n].person for n in team}
            elif len(found) == 1:
                people[student] = roster.members[found[0]].person.filled_from(person)
                time = submission.time or _submitted(roster.members[found[0]])
                submission = replace(submission, time=time)
            else:
                people[student] = person
                notes.append(f"{student} matches {'several' if found else 'nobody'} on the roster.")
            for number in found:
                absent.pop(number, None)
        completed.append(replace(submission, people=people, attention=notes))
    completed += [Submission({_label(m.person): m.person}, []) for m in absent.values()]
    return with_unique_names(completed)


def _label(person: Person) -> str:
    both = f"{person.name}_{person.lms_id}" * bool(person.lms_id)
    return folder_name(person.id or person.login or person.email or both or person.name)
