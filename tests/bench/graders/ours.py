"""cv-autograder, with confinement on."""

import csv
import shutil

from measure import AUTOGRADER, make_class, make_course, timed

NAME, CASES = "cv-autograder", 75


def set_up(home):
    make_course(home)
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
