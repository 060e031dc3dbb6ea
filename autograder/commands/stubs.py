import click

from autograder.bundles.generated import generated_files
from autograder.commands import options
from autograder.course.finding import find_course
from autograder.files import write_whole


@click.command()
@options.assignment
def stubs(name: str | None) -> None:
    """Regenerate the stubs, and the end of each handout's README, in assignments/."""
    for assignment in find_course().assignments(name):
        for file, content in generated_files(assignment).items():
            path = assignment.folder / file
            if not path.exists() or path.read_bytes() != content:
                write_whole(path, content)
                click.echo(f"Wrote assignments/{assignment.name}/{file}")
