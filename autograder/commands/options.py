"""Options that several commands share."""

from pathlib import Path

import click

from autograder.course.assignment import SETTINGS_FILE, Assignment, Course
from autograder.errors import UserError
from autograder.files import ENGINE
from autograder.key.store import PUBLIC_FILE

PATH = click.Path(path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)

assignment = click.option("-a", "--assignment", "name", metavar="NAME", help="The assignment.")
seed = click.option("--seed", type=click.IntRange(0), help="Use this in place of the secret seed.")
jobs = click.option(
    "--jobs", type=click.IntRange(1), help="How many to run at once. [default: what fits]"
)
device = click.option(
    "--device",
    type=click.Choice(["cpu", "cuda", "mps", "auto"]),
    default="cpu",
    show_default=True,
    help="Where torch models train.",
)


def find_course(*near: Path) -> Course:
    return Course.find(Path.cwd(), *near, ENGINE.parent)


def find_assignment(folder: Path, name: str | None) -> Assignment:
    """The handout that `folder` is, or the course's assignment that its files belong to."""
    for place in (folder, Path.cwd(), ENGINE.parent):
        if (place / PUBLIC_FILE).exists() and (place / SETTINGS_FILE).exists():
            handout = Assignment.from_bundle(place)
            if name not in (None, handout.name):
                raise UserError(f"This handout is for {handout.name}, not {name}. Leave out -a.")
            return handout
    course = find_course(folder)
    if name:
        return course.assignment(name)
    fitting = [
        a for a in course.assignments() if any((folder / f).exists() for f in a.settings.files)
    ]
    if len(fitting) != 1:
        raise UserError(f"Say which assignment with -a: one of {', '.join(course.names())}.")
    return fitting[0]
