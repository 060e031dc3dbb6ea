"""cv-autograder, made to differentiate numerically on every case, as the peers do."""

from measure import HERE, make_course

from graders.ours import CASES, grade

__all__ = ["CASES", "NAME", "grade", "set_up"]
NAME = "cv-autograder, with differences on every case"


def set_up(home):
    make_course(home, (HERE / "suites" / "differences.py").read_text())
