"""Writes all the files of one graded class."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.files import write_whole
from autograder.grading.marks import Mark
from autograder.intake.roster import Roster
from autograder.reports import lms, pages, text
from autograder.reports.changes import Change, ChangeLog
from autograder.reports.gradebook import Row, csv_text, write_gradebook
from autograder.reports.gradescope import results_json
from autograder.reports.overview import Overview


class Publisher:
    """Made before grading starts, so that a gradebook that cannot be filled in is told at once."""

    def __init__(
        self,
        assignment: Assignment,
        out: Path,
        layout: str,
        rosters: Sequence[Roster],
        column: str | None,
    ) -> None:
        self._assignment, self._out, self._layout = assignment, out, layout
        self._roster = next((roster for roster in rosters[::-1] if roster.lms), None)
        self._column = lms.score_column(self._roster, assignment, column) if self._roster else None
        self.written: list[Path] = []

    def write_student(self, mark: Mark) -> None:
        folder = self._out / self._assignment.name / mark.student
        write_whole(folder / "results.json", results_json(mark.result))
        write_whole(folder / "feedback.txt", text.feedback(mark.result))
        page = pages.feedback_page(self._assignment.settings.title, mark.result)
        write_whole(folder / "feedback.html", page)

    def write_class(self, marks: Callable[[], Iterable[Mark]]) -> Overview:
        """`marks` reads the class from disk in order, and is called twice."""
        name, title = self._assignment.name, self._assignment.settings.title
        overview = Overview(name, title, self._layout)
        log = ChangeLog(self._out / ".records" / f"{name}.published")
        by_lms_id = {}
        for mark in marks():
            row = by_lms_id[mark.person.lms_id] = Row.of(mark)
            overview.add(row, mark)
            log.add(row, mark.result)
        by_lms_id.pop("", None)
        overview.changes = log.changes
        self._write("earlier-grades.csv", write_gradebook(self._out, name, overview.rows))
        self._write("report.html", pages.class_report(overview, marks()))
        if self._roster and self._roster.lms == "moodle" and self._column:
            self._write("moodle.csv", lms.moodle_csv(by_lms_id, self._roster, self._column))
        elif self._roster or self._layout == "Canvas":
            self._write("canvas.csv", lms.canvas_csv(by_lms_id, title, self._roster, self._column))
        self._write("changes.csv", csv_text([Change._fields, *log.changes]) if log.changes else "")
        log.save()
        return overview

    def _write(self, suffix: str, content: Iterable[str]) -> None:
        """With nothing to say, remove what an earlier run said."""
        path = self._out / f"{self._assignment.name}-{suffix}"
        if content:
            write_whole(path, content)
            self.written.append(path)
        else:
            path.unlink(missing_ok=True)
