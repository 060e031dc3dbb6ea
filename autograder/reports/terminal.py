"""A student's results, printed as they arrive."""

from collections.abc import Iterable

import click

from autograder.grading.result import CheckResult, Outcome, Result
from autograder.reports import text

_COLOURS = {Outcome.PASS: "green", Outcome.FAIL: "red", Outcome.ERROR: "magenta"}


def print_results(assignment: str, results: Iterable[CheckResult], notes: list[str]) -> Result:
    for note in notes:
        click.echo(text.printable(note))
    checks: list[CheckResult] = []
    for check in results:
        label = click.style(
            f"{text.LABELS[check.outcome]:<5}", _COLOURS.get(check.outcome, "yellow")
        )
        click.echo(f"{label} {text.heading(check)}")
        # A syntax error or an unwritten function is worth saying once.
        repeated = check.outcome is not Outcome.PASS and check.details in (
            c.details for c in checks
        )
        if check.details and not repeated:
            click.echo(text.details(check) + "\n" * (check.outcome is Outcome.FAIL))
        click.echo(check.error, nl=False, err=True)
        checks.append(check)
    result = Result(assignment, checks, notes)
    click.echo("\n" + click.style(text.summary(result), bold=True))
    return result
