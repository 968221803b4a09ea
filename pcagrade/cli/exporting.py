"""`export`."""

from pathlib import Path

from pcagrade.adapters.github import export_github
from pcagrade.adapters.gradescope import export_gradescope
from pcagrade.adapters.nbgrader_course import export_nbgrader
from pcagrade.cli.console import say, say_some
from pcagrade.cli.grading import say_moves
from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.lms.gradebooks import GRADE_COLUMNS
from pcagrade.records.standings import State
from pcagrade.workflow.exporting import export_sheet, export_table

_OTHER_GRADERS = {"nbgrader": export_nbgrader, "github": export_github, "gradescope": export_gradescope}
_NEEDS_A_RUN = (State.GRADER_ERROR, State.NOT_GRADED_YET, State.OUT_OF_DATE)


def export(root: Path, name: str, to: str, out: Path, into: Path | None, column: str | None) -> int:
    if to in GRADE_COLUMNS and into is None:
        raise InputError(
            f"--to {to} fills the sheet that you download from {to.title()}. Name it with --into."
        )
    if to not in GRADE_COLUMNS and into is not None:
        raise InputError(f"--to {to} fills no sheet. Leave out --into.")
    course = Course(root)
    if to in _OTHER_GRADERS:
        say("\n".join(_OTHER_GRADERS[to](course, name, out)))
        return 0
    exported = export_sheet(course, name, to, into, out, column) if into else export_table(course, name, out)
    done = exported.update
    say_moves(done.moves)
    say("\n".join([f"Wrote {' and '.join(map(str, exported.files))}", *exported.notes]))
    blank = [s for s in done.standings if s.grade is None and s.state is not State.EXCUSED]
    say_some("Left without a grade:", [f"{s.student.id}: {s.state}" for s in blank], "in the report")
    graded = {standing.student.id for standing in done.standings if standing.grade is not None}
    open_points = [
        f"{c.kind}: {c.subject}" for c in done.concerns if c.kind.bears_on_a_grade and c.subject in graded
    ]
    say_some("Exported, but the report asks you to look:", open_points, "in the report")
    if is_unfinished := any(standing.state in _NEEDS_A_RUN for standing in blank):
        say(f"\nRun `pcagrade grade {name}`, and export again.")
    return int(is_unfinished)
