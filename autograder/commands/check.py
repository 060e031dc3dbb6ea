import sys
from pathlib import Path

import click

from autograder.commands import options
from autograder.course.finding import find_assignment
from autograder.grading.local import debug, local_marking
from autograder.grading.result import Outcome
from autograder.reports.terminal import print_results


@click.command()
@click.argument("folder", metavar="[DIR]", type=options.EXISTING, required=False)
@options.assignment
@click.option("-k", "pattern", metavar="CHECK", help="Run only the checks with this in their id.")
@click.option("--pdb", is_flag=True, help="Step through the first failure in the debugger.")
@options.device
def check(
    folder: Path | None, name: str | None, pattern: str | None, pdb: bool, device: str
) -> None:
    """Check the code in DIR on the public cases. Exits with 0 only if all pass."""
    assignment = find_assignment(folder or Path(), name)
    if folder is None:
        here = any(Path(file).exists() for file in assignment.settings.files)
        folder = Path() if here else assignment.folder
    with local_marking(assignment, folder, device) as (marking, notes):
        chosen = marking.suite.select(pattern)
        result = print_results(assignment.name, map(marking.result, chosen), notes)
        failed = [each for each in result.checks if each.outcome is Outcome.FAIL]
        if pdb and failed:
            click.echo(f"\nDebugging {failed[0].id}: n steps, p NAME prints, q quits.")
            debug(marking, marking.suite.checks[failed[0].id])
    sys.exit(any(each.outcome is not Outcome.PASS for each in result.checks))
