import click

from autograder.bundles.generated import write_generated
from autograder.course.bundled import create_assignment
from autograder.course.finding import find_course


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Start an assignment: a solution, two checks and two mistakes, which pass `verify`."""
    course = find_course()
    for path in create_assignment(course, name):
        click.echo(f"Wrote {path.relative_to(course.root)}")
    write_generated(course.assignment(name))
    click.echo(
        "\nEdit them as docs/authors.md describes. After each change, run:\n\n"
        f"  autograder stubs -a {name}\n  autograder verify -a {name}"
    )
