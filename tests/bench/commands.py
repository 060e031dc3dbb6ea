"""Times the staff's commands in a new course, at the default number of jobs."""

import shutil
import tempfile
from pathlib import Path

from measure import AUTOGRADER, met, print_table, timed

FEW_SECONDS = 5


def main():
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        course = Path(scratch)

        def measure(label, *args, target=None):
            seconds = timed([*AUTOGRADER, *args], course)
            verdict = [f"{target} s", met(seconds.wall < target)] if target else ["", ""]
            rows.append([label, f"{seconds.wall:.2f}", *verdict])

        measure("`init`", "init", course)
        measure("`--help`", "--help")
        measure("The first `grade`: every key, and the example class", "grade", target=120)
        measure("The same again", "grade", target=FEW_SECONDS)
        measure("`build`, with the keys made", "build")
        shutil.rmtree(course / ".cache")
        measure("`build -a svm`, from nothing", "build", "-a", "svm")
        measure("`verify -a svm`", "verify", "-a", "svm")
    print_table(["Command", "Seconds", "Target", "Result"], rows)


if __name__ == "__main__":
    main()
