"""Our marks going into nbgrader's gradebook, and out of it."""

import csv
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from nbgrader.api import BaseCell, Grade, Gradebook
from nbgrader.plugins import CsvExportPlugin
from nbgrader.utils import determine_grade, is_grade

from pcagrade.errors import InputError
from pcagrade.files import write_whole


@cache
def gradebook_at(address: str, *course: str) -> Any:
    """Closed after each use and then used again, since a new one would compile each query anew."""
    return Gradebook(address, *course)


def _grades(gradebook: Any, names: Mapping[str, str]) -> tuple[Any, dict[str, Any]]:
    work = gradebook.find_submission_notebook(names["notebook"], names["assignment"], names["student"])
    rows = gradebook.db.query(Grade, BaseCell.name).join(BaseCell, Grade.cell_id == BaseCell.id)
    return work, {name: grade for grade, name in rows.filter(Grade.notebook_id == work.id)}


def manual_marks(names: Mapping[str, str]) -> dict[str, float]:
    """The score of each part that a marker has changed, with any extra credit."""
    with gradebook_at(names["db_url"]) as gradebook:
        grades = _grades(gradebook, names)[1].items()
        return {name: g.score for name, g in grades if g.manual_score is not None or g.extra_credit}


def is_late(names: Mapping[str, str]) -> bool:
    """Or was, when it was last graded."""
    with gradebook_at(names["db_url"]) as gradebook:
        work = gradebook.find_submission_notebook(names["notebook"], names["assignment"], names["student"])
        return work.assignment.total_seconds_late > 0 or work.late_submission_penalty is not None


def save_grades(notebook: Any, names: Mapping[str, str]) -> None:
    """As nbgrader's SaveAutoGrades, but in one transaction: its one for each cell costs more than grading."""
    cells = {cell.metadata.nbgrader.grade_id: cell for cell in notebook.cells if is_grade(cell)}
    with gradebook_at(names["db_url"]) as gradebook:
        work, grades = _grades(gradebook, names)
        points = {cell.name: cell.max_score for cell in work.notebook.grade_cells}
        if points != {name: cell.metadata.nbgrader.points for name, cell in cells.items()}:
            raise InputError(
                "The parts or points have changed. Run `nbgrader generate_assignment "
                f"{names['assignment']} --force`. Once work is graded, nbgrader cannot add or drop a part."
            )
        for name, grade in grades.items():
            ours = cells[name].metadata.get("pcagrade", {})
            grade.auto_score = (
                None if ours.get("held") else ours.get("points", determine_grade(cells[name])[0])
            )
            grade.needs_manual_grade = grade.manual_score is not None or grade.auto_score is None
        gradebook.db.commit()


class ExportWithoutFalseZeros(CsvExportPlugin):  # type: ignore[misc]
    """nbgrader exports work that failed to grade, or waits for a marker, as if it had earned nothing."""

    is_ours: Callable[[str], bool]

    def export(self, gradebook: Any) -> None:
        super().export(gradebook)
        unfinished = {
            (assignment.name, submission.student.id)
            for assignment in gradebook.assignments
            if self.is_ours(assignment.name)
            for submission in assignment.submissions
            if any(
                g.auto_score is None and g.manual_score is None
                for n in submission.notebooks
                for g in n.grades
            )
        }
        unfinished |= self._never_graded(gradebook)
        if not unfinished:
            return
        file = Path(self.to or "grades.csv")
        with file.open(newline="") as stream:
            header, *rows = csv.reader(stream)
        for row in rows:
            if (row[header.index("assignment")], row[header.index("student_id")]) in unfinished:
                # Counted from the end, since nbgrader does not quote a comma in a name.
                for column in ("raw_score", "score"):
                    row[header.index(column) - len(header)] = ""
        self.log.warning("Left %d unfinished scores blank.", len(unfinished))
        write_whole(file, "".join(",".join(row) + "\n" for row in [header, *rows]))

    def _never_graded(self, gradebook: Any) -> set[tuple[str, str]]:
        """Work that came in under another name or would not open. nbgrader gives it 0 without calling us."""
        folders = self.parent.coursedir

        def folder(step: str, student: str, assignment: str) -> Path:
            return Path(folders.format_path(step, student, assignment))

        marked_by_hand = {
            (assignment.name, submission.student.id)
            for assignment in gradebook.assignments
            for submission in assignment.submissions
            if any(
                grade.manual_score is not None
                for notebook in submission.notebooks
                for grade in notebook.grades
            )
        }
        return {
            (name, student.id)
            for name in filter(self.is_ours, (assignment.name for assignment in gradebook.assignments))
            for student in gradebook.students
            if folder(folders.submitted_directory, student.id, name).exists()
            and not (folder(folders.autograded_directory, student.id, name) / f"{name}.ipynb").exists()
        } - marked_by_hand
