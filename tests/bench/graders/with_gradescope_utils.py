"""unittest with @weight and JSONTestRunner, and a process for each submission.

Follows python/README.md in gradescope/autograder_samples.
"""

import json

from measure import make_class, total

from graders.common import FIXED_TESTS, copy_suite, run_peer

NAME, CASES, TARGET = "gradescope-utils", 1, 4

HEAD = """import unittest
from gradescope_utils.autograder_utils.decorators import weight
import fixed, tenfold

student = vars(tenfold)

class TestTenfold(unittest.TestCase):
"""
TEST = """
    @weight(1)
    def test_{name}(self):
        {call}
"""
RUN_TESTS = """import sys, unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

suite = unittest.defaultTestLoader.discover("tests")
with open(sys.argv[1], "w") as results:
    JSONTestRunner(visibility="visible", stream=results).run(suite)
"""


def set_up(home):
    copy_suite("fixed.py", home / "tests" / "fixed.py")
    tests = [TEST.format(name=name, call=call) for name, call in FIXED_TESTS.items()]
    (home / "tests" / "test_tenfold.py").write_text(HEAD + "".join(tests))
    (home / "run_tests.py").write_text(RUN_TESTS)


def grade(home, run, sources):
    times, scores = [], []
    for student in sorted(make_class(run, sources).iterdir()):
        results, env = student / "results.json", {"PYTHONPATH": str(student)}
        times.append(run_peer(["python", "run_tests.py", results], home, env))
        scores.append(json.loads(results.read_text())["score"])
    return total(times), scores
