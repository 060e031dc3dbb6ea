"""Rosters and adjustments, as spreadsheets save them."""

from datetime import datetime

import pytest

from autograder.errors import UserError
from autograder.intake.adjustments import read_adjustments
from autograder.intake.people import Directory, Person
from autograder.intake.roster import read_roster

CLEAN = "name,id,email\nZoë Li,007,z@example.edu\n"


def saved(tmp_path, text):
    (path := tmp_path / "sheet.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def adjustment(tmp_path, column, value):
    path = saved(tmp_path, f"student;{column};reason\nz;{value};why\n")
    return getattr(read_adjustments(path, ["knn"], "knn")[0], column)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}"),
        "Class list,,\n,,\n" + CLEAN + ",,\n\n",
        "E-mail,Last Name,First Name,Student ID,Section\nz@example.edu,Li,Zoë,007,A",
    ],
)
def test_a_roster_as_people_save_it(tmp_path, text):
    (member,) = read_roster(saved(tmp_path, text)).members
    assert member.person == Person("Zoë Li", "007", "z@example.edu")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "is empty"),
        ("a,b\n1,2\n", "no column that names students"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        (CLEAN.replace("Zoë Li", "Li, Zoë"), "line 2 has more cells"),
        (CLEAN.replace("007", "1.23E+11"), "has lost digits"),
    ],
)
def test_a_bad_roster_is_told_the_cause(tmp_path, text, says):
    with pytest.raises(UserError, match=says):
        read_roster(saved(tmp_path, text))


@pytest.mark.parametrize(
    ("column", "text", "value"),
    [
        ("points", "2,5", 2.5),
        ("points", "\N{MINUS SIGN}1", -1),
        ("points", "4.5E+00", 4.5),
        ("override", "0", 0),
        ("extension", "2027-03-04", datetime(2027, 3, 4, 23, 59, 59)),
        ("extension", "2027-03-04 17:00 GMT-5", datetime.fromisoformat("2027-03-04T17:00-05:00")),
        ("extension", "25/03/2027 17:00", datetime(2027, 3, 25, 17)),
        ("extension", "March 4, 2027 5 pm", datetime(2027, 3, 4, 17)),
    ],
)
def test_numbers_and_dates(tmp_path, column, text, value):
    assert adjustment(tmp_path, column, text) == value


@pytest.mark.parametrize(
    ("column", "text"),
    [
        *(("points", text) for text in ["1,234", "nan", "10%", ""]),
        *(
            ("extension", text)
            for text in ["03/04/2027", "March 2027", "46450", "2027-03-04 9:00 EST"]
        ),
    ],
)
def test_what_is_unclear_is_refused_with_its_line(tmp_path, column, text):
    with pytest.raises(UserError, match="line 2"):
        adjustment(tmp_path, column, text)


def test_a_misspelt_column_is_not_ignored(tmp_path):
    with pytest.raises(UserError, match="unknown column 'pionts'"):
        adjustment(tmp_path, "pionts", "1")


def test_people_are_matched_only_where_it_is_sure():
    directory = Directory()
    directory.add(Person("Jane Doe", "007", "jd@example.edu"), "first")
    directory.add(Person("Jane Doe", "008"), "second")
    for handle in ("007", "7", "JD@example.edu", "jd"):
        assert directory.find(Person(handle=handle)) == ["first"]
    assert directory.find(Person(name="doejane")) == ["first", "second"]
    assert directory.find(Person("Jane Doe", "009")) == []
