"""The class report and each student's page. Both stand alone, and escape all text."""

import functools
from collections.abc import Iterable, Iterator

import jinja2

from autograder.grading.marks import Mark
from autograder.grading.result import Outcome, Result
from autograder.reports import text
from autograder.reports.gradebook import Row
from autograder.reports.overview import Overview


@functools.cache
def _template(name: str) -> jinja2.Template:
    loader = jinja2.PackageLoader("autograder.reports")
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    pages.globals.update(text=text, Outcome=Outcome)
    return pages.get_template(name)


def feedback_page(title: str, result: Result) -> str:
    return _template("feedback.html").render(title=title, result=result)


def class_report(overview: Overview, marks: Iterable[Mark]) -> Iterator[str]:
    """In pieces, so that a large class is never in memory at once."""
    students = ((Row.of(mark), mark) for mark in marks)
    return _template("report.html").generate(title=overview.title, all=overview, students=students)
