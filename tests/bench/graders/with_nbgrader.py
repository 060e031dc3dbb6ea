"""A source notebook, `nbgrader generate_assignment`, and one `nbgrader autograde` for the class.

Follows "Creating and grading assignments" in nbgrader's user guide.
"""

import csv
import json
import shutil

from measure import SOLUTION

from graders.common import FIXED_TESTS, code_cell, copy_suite, run_peer, write_notebook

NAME, CASES, TARGET = "nbgrader", 1, 10
NOTEBOOK = "tenfold/tenfold.ipynb"


def cell(id, source, **role):
    plain = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
    return code_cell(id, source, nbgrader=plain | {"grade_id": id} | role)


def set_up(home):
    cells = [
        cell("answer", SOLUTION.read_text(), solution=True),
        cell("imports", "import fixed\nstudent = globals()", locked=True),
        *(cell(name, call, grade=True, points=1) for name, call in FIXED_TESTS.items()),
    ]
    write_notebook(home / "source" / NOTEBOOK, cells)
    copy_suite("fixed.py", home / "source" / "tenfold" / "fixed.py")
    run_peer(["nbgrader", "generate_assignment", "tenfold"], home)


def grade(home, run, sources):
    shutil.copytree(home, run)
    answer, *rest = json.loads((run / "release" / NOTEBOOK).read_text())["cells"]
    for number, source in enumerate(sources):
        student = run / "submitted" / f"student{number:04}"
        write_notebook(student / NOTEBOOK, [answer | {"source": source}, *rest])
    seconds = run_peer(["nbgrader", "autograde", "tenfold"], run)
    # The scores are already on disk, in gradebook.db, so this is not timed.
    run_peer(["nbgrader", "export"], run)
    with open(run / "grades.csv", newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["student_id"])
    return seconds, [float(row["score"]) for row in rows]
