import re
import zipfile
from pathlib import Path

import click

from autograder.course.finding import find_assignment
from autograder.errors import UserError
from autograder.intake.choose import read_submission


@click.command()
def submit() -> None:
    """Zip the assignment's files, with those of your own that they import."""
    assignment = find_assignment(Path(), None)
    handed_in = read_submission(assignment, [(Path.cwd(), "")])
    needed = list(assignment.settings.files)
    if missing := [name for name in needed if name not in handed_in.files]:
        raise UserError(handed_in.problem or f"{missing[0]} is missing from this folder.")
    for name in needed:
        lines = re.findall(rb"^[^#\n]*import.*", handed_in.files[name], re.MULTILINE)
        words = set(re.findall(r"\w+", b" ".join(lines).decode(errors="replace")))
        needed += [
            other
            for other in handed_in.files
            if other not in needed and other.split("/")[0].removesuffix(".py") in words
        ]
    path = f"{assignment.name}-submission.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in needed:
            archive.writestr(name, handed_in.files[name])
    click.echo(f"Wrote {path}, holding {', '.join(needed)}.")
