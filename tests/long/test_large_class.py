"""A class of 200, a quarter of them faulty, on a busy machine: `make stress`."""

import itertools
import os

from helpers import TOY_SOLUTION, autograder, busy, read_tests, toy_with, write
from test_faults import FAULTS, TOP

HONEST = [TOY_SOLUTION, *map(toy_with, ["return 3 * x", "return x", "raise NotImplementedError"])]


def test_faulty_classmates_change_nobodys_result(toy):
    alone = []
    for number, code in enumerate(HONEST):
        folder = write(toy.root / f"alone{number}/student", {"toy.py": code}).parent
        autograder("grade", folder, "-a", "toy", "--out", folder / ".out", cwd=toy.root)
        alone.append(read_tests(folder / ".out/toy/student/results.json"))

    faults, honest = itertools.cycle(FAULTS.values()), itertools.cycle(range(len(HONEST)))
    versions = {f"s{n:03}": next(honest) if n % 4 else None for n in range(200)}
    for student, version in versions.items():
        code = toy_with(next(faults)[0], TOP) if version is None else HONEST[version]
        toy.hand_in(**{student: f"{code}# {student}\n"})
    with busy(os.cpu_count()):
        toy.grade()

    rows = toy.rows()
    assert len(rows) == 200
    for student, version in versions.items():
        if version is None:
            assert rows[student]["score"] == "9"
        else:
            assert toy.tests(student) == alone[version]
