"""Exception-based test files, `otter generate`, and `otter.api` with no container.

Follows "Python Format" and "Non-containerized Grading" in otter's documentation. The API imports
otter once for the class, where `otter run` would import it for each submission.
"""

from graders.common import FIXED_TESTS, code_cell, copy_suite, run_peer, write_notebook

NAME, CASES, TARGET = "otter-grader", 1, 40

TEST = """from otter.test_files import test_case

OK_FORMAT = False
name = "{name}"

@test_case(points=1)
def test_{name}(env):
    import fixed
    student = env
    {call}
"""
GRADE_CLASS = """import pathlib, sys
from otter.api import grade_submission

for path in sys.argv[1:]:
    results = grade_submission(path, "autograder.zip", quiet=True)
    pathlib.Path(path).with_suffix(".score").write_text(str(results.total))
"""


def set_up(home):
    copy_suite("fixed.py", home / "fixed.py")
    (home / "tests").mkdir()
    for name, call in FIXED_TESTS.items():
        (home / "tests" / f"{name}.py").write_text(TEST.format(name=name, call=call))
    (home / "grade_class.py").write_text(GRADE_CLASS)
    run_peer(["otter", "generate", "fixed.py", "reference.py"], home)


def grade(home, run, sources):
    paths = [run / f"student{number:04}.ipynb" for number in range(len(sources))]
    for path, source in zip(paths, sources, strict=True):
        write_notebook(path, [code_cell("answer", source)])
    seconds = run_peer(["python", "grade_class.py", *paths], home)
    return seconds, [float(path.with_suffix(".score").read_text()) for path in paths]
