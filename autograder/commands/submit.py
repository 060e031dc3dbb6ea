import zipfile
from pathlib import Path

import click

from autograder.course.finding import find_assignment
from autograder.errors import UserError
from autograder.grading.local import read_folder, submission_zip
from autograder.intake.choose import files_in_use


@click.command()
def submit() -> None:
    """Zip the assignment's files, with those of your own that they import."""
    assignment = find_assignment(Path(), None)
    handed_in = read_folder(assignment, Path.cwd())
    if missing := [name for name in assignment.settings.files if name not in handed_in.files]:
        raise UserError(handed_in.problem or f"{missing[0]} is missing from this folder.")
    needed = files_in_use(handed_in.files, assignment.settings.files)
    path = submission_zip(assignment)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in needed.items():
            archive.writestr(name, content)
    click.echo(f"Wrote {path}, holding {', '.join(needed)}.")
