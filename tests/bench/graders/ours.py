"""cv-autograder, with one job and confinement on."""

import csv
import shutil

from measure import AUTOGRADER, OUR_ENV, make_class, make_course, timed

NAME, CASES = "cv-autograder", "75 (50 public, 25 secret)"


def set_up(home):
    make_course(home)
    shutil.unpack_archive(home / "dist" / "tenfold-handout.zip", home / "handout")


def grade(home, run, sources):
    students, out = make_class(run / "class", sources), run / "results"
    command = [*AUTOGRADER, "grade", students, "-a", "tenfold", "--out", out, "--jobs", "1"]
    seconds = timed(command, home, OUR_ENV)
    with open(out / "grades.csv", newline="") as file:
        return seconds, [float(row["score"]) for row in csv.DictReader(file)]


def check(home, source, status):
    """The student's command, which runs the handout's own copy of the engine."""
    (home / "handout" / "tenfold.py").write_text(source)
    return timed([*AUTOGRADER, "check"], home / "handout", statuses=[status])
