"""Starting a course or an assignment, and shortening one."""

import ast
import sys
import zipfile

import msgspec
import pytest
from helpers import COURSE, NAMES, ROOT, TOY_SOLUTION, autograder, run, toy_with, unzip, write

from autograder.course.assignment import Assignment
from autograder.course.definitions import modules_of, uses_of
from autograder.key.store import assigned_suite

SETTINGS = "assignments/toy/assignment.toml"


def test_a_new_assignment_in_a_new_course_passes_verify_and_builds(tmp_path):
    course = tmp_path / "my course"
    assert "cd 'my course'" in autograder("init", course.name, cwd=tmp_path)
    assert sorted(path.name for path in course.glob("assignments/*")) == NAMES
    autograder("new", "hw_1", cwd=course)
    assert "inside your course" in autograder("new", "astray", cwd=tmp_path, status=1)
    assert "4 of 4 checks" in autograder("verify", "-a", "hw_1", "--seeds", 2, cwd=course)
    assert "2 of 2 mistakes caught and 2 named" in autograder("verify", "-a", "hw_1", cwd=course)
    autograder("build", "-a", "hw_1", cwd=course)
    handout = unzip(course / "dist/hw_1-handout.zip", tmp_path / "handout")
    assert "2 to do" in autograder("check", cwd=handout, status=1)
    assert not list(handout.glob("data/*.npz"))
    assert "plots" not in (handout / "README.md").read_text()
    assert "nothing to calibrate" in autograder("calibrate", "-a", "hw_1", cwd=course, status=1)
    assert "already exists" in autograder("new", "hw_1", cwd=course, status=1)


def test_no_two_courses_share_a_seed_and_none_is_overwritten(tmp_path):
    for name in "ab":
        autograder("init", name, cwd=tmp_path)
    seeds = {int((tmp_path / name / "solutions/secret-seed.txt").read_text()) for name in "ab"}
    assert len(seeds | {COURSE.secret_seed()}) == 3
    write(tmp_path / "mine", {"README.md": "Mine"})
    assert "README.md already exists" in autograder("init", "mine", cwd=tmp_path, status=1)
    assert [path.name for path in (tmp_path / "mine").iterdir()] == ["README.md"]


@pytest.mark.parametrize("bad", ["hw-1", "1st", "../up", "class", "random", "test_checks", "click"])
def test_a_name_that_cannot_be_a_module_is_refused(toy, bad):
    assert bad in autograder("new", bad, cwd=toy.root, status=1)
    assert [path.name for path in toy.root.glob("assignments/*")] == ["toy"]


def test_the_wheel_keeps_solutions_out_of_site_packages_and_holds_no_seed(tmp_path):
    seed = str(COURSE.secret_seed()).encode()
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    wheel = zipfile.ZipFile(next(tmp_path.glob("*.whl")))
    files = {name: wheel.read(name) for name in wheel.namelist()}
    marked = [name for name, text in files.items() if b"    # BEGIN SOLUTION\n" in text]
    assert all(".data/data/share/cv-autograder/" in name for name in marked)
    assert all(any(f"/solutions/{name}/" in file for file in marked) for name in NAMES)
    assert not any(seed in text for text in files.values())


def shorten(toy, settings):
    toy.edit(SETTINGS, "files =", f"{settings}\nfiles =")
    autograder("build", cwd=toy.root)
    return unzip(toy.root / "dist/toy-handout.zip", toy.root / "handout")


def test_what_is_omitted_or_given_is_not_graded(toy):
    handout = shorten(toy, 'omit = ["classify"]\ngiven = ["double"]')
    stub = (handout / "toy.py").read_text()
    assert "classify" not in stub and "2 * x" in stub and "np.sum" not in stub
    assert "| **3** |" in (handout / "README.md").read_text()
    assert "Score: 0/3  (2 to do)" in autograder("check", cwd=handout, status=1)
    assert "2 failed in" in run(sys.executable, "-m", "pytest", "-q", cwd=handout, status=1)
    toy.hand_in(right=TOY_SOLUTION.partition("def classify")[0], stub=stub)
    toy.grade()
    assert [(row["score"], row["max_score"]) for row in toy.rows().values()] == [
        ("3", "3"),
        ("0", "3"),
    ]
    assert "4 of 4 mistakes" in autograder("verify", cwd=toy.root)


def test_an_accuracy_check_stays_while_its_function_is_assigned(toy):
    tasks = (shorten(toy, 'omit = ["double_total"]') / "README.md").read_text()
    assert "`accuracy`" in tasks and "`both`" not in tasks


def test_a_given_function_brings_its_own_helpers_and_no_others(toy):
    top = "# BEGIN SOLUTION\nONE = 1\nTWO = 2 * ONE\ndef _twice(x): return TWO * x\n"
    top += "def _secret(): ...\n# END SOLUTION"
    solution = toy_with("_secret = 0", top).replace("2 * x", "2 * x + _secret * _twice(x)")
    write(toy.root, {"solutions/toy/toy.py": solution})
    namespace = {}
    exec((shorten(toy, 'given = ["double"]') / "toy.py").read_text(), namespace)
    assert namespace["double"](4) == 8 and "_secret" not in namespace


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ('omit = ["doubel"]', "there is no doubel. Choose from: double, total"),
        ('omit = ["double"]', "double_total is built on double"),
        ('omit = ["classify"]\ngiven = ["classify"]', "in both"),
        ('given = ["double", "total", "double_total", "classify"]', "nothing is left"),
    ],
)
def test_an_impossible_shortening_is_a_clear_error(toy, settings, says):
    toy.edit(SETTINGS, "files =", f"{settings}\nfiles =")
    shown = autograder("build", cwd=toy.root, status=1)
    assert says in shown and "assignment.toml" in shown


@pytest.mark.parametrize("name", NAMES)
def test_any_real_function_can_be_given_or_omitted(name, tmp_path):
    whole = COURSE.assignment(name)
    public = modules_of(whole.stubs())
    uses = uses_of(whole.solution(), public)

    def stubs(**settings):
        settings = msgspec.structs.replace(whole.settings, **settings)
        return Assignment(name, whole.folder, settings, COURSE).stubs()

    def unwritten(files):
        nodes = (node for source in files.values() for node in ast.parse(source).body)
        return {node.name for node in nodes if "NotImplementedError" in ast.unparse(node)}

    for function in public:
        given = stubs(given=[function])
        write(tmp_path / f"given_{function}", given)
        assert unwritten(given) == public.keys() - {function}
        assert modules_of(given).keys() - public.keys() <= uses[function]
        if not any(function in uses[other] for other in public if other != function):
            write(tmp_path / f"omit_{function}", omitted := stubs(omit=[function]))
            assert unwritten(omitted) == public.keys() - {function}
    run(sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821", cwd=tmp_path)


@pytest.mark.parametrize("name", ["recognition"])
def test_a_check_that_only_judges_given_code_is_dropped(name):
    whole = COURSE.assignment(name)

    def checks(**settings):
        settings = msgspec.structs.replace(whole.settings, **settings)
        return assigned_suite(Assignment(name, whole.folder, settings, COURSE)).checks

    assert "detect_finds_objects" in checks(given=["average_precision"])
    assert "detect_finds_objects" not in checks(given=["detect"])
    assert "detect_finds_objects" not in checks(omit=["average_precision"])
