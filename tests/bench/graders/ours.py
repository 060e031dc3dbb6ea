"""cv-autograder, with confinement on."""

import csv
import shutil

from measure import AUTOGRADER, HERE, make_class, make_course, timed

NAME = "cv-autograder"
# With half as many secret cases again, 34 make 51: as many as Hypothesis draws.
_AS_MANY = "@check(count=34, "
_DIFFERENCES = (HERE / "suites" / "differences.py").read_text()
# How each column of the comparison changes the checks.
SETTINGS = {
    "51 cases": lambda checks: checks.replace("@check(", _AS_MANY),
    "75 cases, the default": lambda checks: checks,
    "51 cases, each differentiated": lambda checks: (
        checks.replace("@check(", _AS_MANY) + _DIFFERENCES
    ),
}


def set_up(home, edit=SETTINGS["75 cases, the default"]):
    make_course(home, edit)
    shutil.unpack_archive(home / "dist" / "tenfold-handout.zip", home / "handout")


def grade(home, run, sources, jobs=1):
    students, out = make_class(run / "class", sources), run / "results"
    command = [*AUTOGRADER, "grade", students, "-a", "tenfold", "--out", out, f"--jobs={jobs}"]
    seconds = timed(command, home)
    with open(out / "grades.csv", newline="") as file:
        return seconds, [float(row["score"]) for row in csv.DictReader(file)]


def check(home, source, status):
    """The student's command, which runs the handout's own copy of the engine."""
    (home / "handout" / "tenfold.py").write_text(source)
    return timed([*AUTOGRADER, "check"], home / "handout", statuses=[status])
