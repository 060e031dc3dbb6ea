"""pytest with Hypothesis, and a process for each submission."""

from xml.etree import ElementTree

from measure import make_class, total

from graders.common import copy_suite, run_peer

NAME, CASES, TARGET = "pytest with Hypothesis", 50, 15
# These plugins come with the other peers, and would only slow the start.
PYTEST = ["pytest", "-p", "no:anyio", "-p", "no:platformdirs"]


def set_up(home):
    copy_suite("properties.py", home / "test_tenfold.py")
    (home / "pytest.ini").touch()


def grade(home, run, sources):
    times, scores = [], []
    for student in sorted(make_class(run, sources).iterdir()):
        results, env = student / "results.xml", {"PYTHONPATH": str(student)}
        times.append(run_peer([*PYTEST, f"--junitxml={results}"], home, env, statuses=[0, 1]))
        # A test that passed has no child element.
        scores.append(sum(len(test) == 0 for test in ElementTree.parse(results).iter("testcase")))
    return total(times), scores


def check(home, source, status):
    """The student's command."""
    (home / "student").mkdir(exist_ok=True)
    (home / "student" / "tenfold.py").write_text(source)
    return run_peer(PYTEST, home, {"PYTHONPATH": str(home / "student")}, statuses=[status])
