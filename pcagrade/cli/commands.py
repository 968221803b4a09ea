"""Every command's name, arguments and help. The work is done in the modules beside this one."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from pcagrade.student.commands import Junit, Summary, add_student_commands, new_app

app = new_app()

Assignment = Annotated[str, Argument(help="The name of a file in assignments/, such as pca.")]
Student = Annotated[str, Argument(help="An id or alias on the roster.")]
CourseDir = Annotated[Path, Option("--course", metavar="DIR", help="The course folder.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Processes to use. Default: one for each core.")]
Out = Annotated[Path, Option(help="Where to write.")]
Unconfined = Annotated[bool, Option("--unconfined", help="Run students' code with your own rights.")]
HERE = Path()


class Target(StrEnum):
    csv = "csv"
    canvas = "canvas"
    moodle = "moodle"
    blackboard = "blackboard"
    brightspace = "brightspace"
    nbgrader = "nbgrader"
    gradescope = "gradescope"
    github = "github"


@app.command()
def demo(folder: Annotated[Path, Argument()] = Path("pcagrade-demo"), unconfined: Unconfined = False) -> None:
    """Make a course, simulate a class and grade it."""
    from pcagrade.cli import grading

    raise typer.Exit(grading.demo(folder, confined=not unconfined))


@app.command()
def init(folder: Path) -> None:
    """Make a new course folder."""
    from pcagrade.cli import preparing

    preparing.init(folder)


@app.command()
def release(
    assignment: Assignment,
    roster: Annotated[
        Path, Option(metavar="FILE", help="An LMS gradebook export, or a table with an id column.")
    ],
    id_column: Annotated[str | None, Option(metavar="NAME", help="The column that holds the ids.")] = None,
    jobs: Jobs = None,
    course: CourseDir = HERE,
) -> None:
    """Fix each student's variant and write the handouts."""
    from pcagrade.cli import preparing

    preparing.release(course, assignment, roster, id_column, jobs)


@app.command()
def verify(
    assignment: Assignment,
    variants: Annotated[int, Option(min=1, metavar="N")] = 100,
    jobs: Jobs = None,
    course: CourseDir = HERE,
) -> None:
    """Test the assignment itself on many variants."""
    from pcagrade.cli import preparing

    raise typer.Exit(preparing.verify(course, assignment, variants, jobs))


@app.command()
def solve(assignment: Assignment, student: Student, out: Out, course: CourseDir = HERE) -> None:
    """Write a full-marks .py or .ipynb, or a worked .html."""
    from pcagrade.cli import preparing

    preparing.solve(course, assignment, student, out)


@app.command()
def grade(
    assignment: Assignment,
    path: Annotated[
        Path | None, Argument(help="A folder of hand-ins, or an LMS download. Default: the stored ones.")
    ] = None,
    student: Annotated[str | None, Option(metavar="ID", help="PATH is this one student's work.")] = None,
    times: Annotated[Path | None, Option(metavar="FILE", help="A table of hand-in times.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would change, and store nothing.")] = False,
    jobs: Jobs = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Grade on a Dask cluster.")] = None,
    unconfined: Unconfined = False,
    junit: Junit = None,
    summary: Summary = None,
    course: CourseDir = HERE,
) -> None:
    """Mark whatever is new or changed, and write the report."""
    from pcagrade.cli import grading

    running = grading.running(not unconfined, jobs, scheduler)
    raise typer.Exit(
        grading.grade(course, assignment, running, path, student, times, dry_run, junit, summary)
    )


@app.command()
def retry(
    assignment: Assignment,
    python: Annotated[
        str | None,
        Option(metavar="PATH", help="A Python, or its version. If it has NumPy, its own libraries are used."),
    ] = None,
    extras: Annotated[
        list[str] | None, Option("--with", metavar="REQUIREMENT", help="Install this too.")
    ] = None,
    jobs: Jobs = None,
    unconfined: Unconfined = False,
    course: CourseDir = HERE,
) -> None:
    """Run held work in a second environment: by default, the oldest libraries that we support."""
    from pcagrade.cli import grading

    grading.retry(course, assignment, grading.running(not unconfined, jobs), python, extras or [])


@app.command()
def settle(
    assignment: Assignment,
    students: Annotated[
        list[str] | None, Argument(metavar="[STUDENT]...", help="Default: everyone who is held.")
    ] = None,
    course: CourseDir = HERE,
) -> None:
    """Let provisional marks stand."""
    from pcagrade.cli import marking

    marking.settle(course, assignment, students or [])


@app.command()
def mark(
    assignment: Assignment,
    student: Annotated[str | None, Argument()] = None,
    part: Annotated[str | None, Argument()] = None,
    points: Annotated[str | None, Argument(help='A number, or "auto" to take a manual mark back.')] = None,
    comment: Annotated[
        str | None, Option(metavar="TEXT", help="Shown to the student. Default: the one before.")
    ] = None,
    sheet: Annotated[Path | None, Option(metavar="FILE", help="Take the marks from a marking sheet.")] = None,
    course: CourseDir = HERE,
) -> None:
    """Set a manual mark, which outranks the automatic one."""
    from pcagrade.cli import marking

    marking.mark(course, assignment, student, part, points, comment, sheet)


@app.command()
def sheet(assignment: Assignment, part: str, out: Out, course: CourseDir = HERE) -> None:
    """Write a marking sheet with the class's answers to one part."""
    from pcagrade.cli import marking

    marking.sheet(course, assignment, part, out)


@app.command()
def reassign(
    assignment: Assignment,
    student: Student,
    variant: Annotated[str, Argument(help="The id whose questions they answered.")],
    course: CourseDir = HERE,
) -> None:
    """Mark a student on another's variant, after a mistyped id."""
    from pcagrade.cli import marking

    marking.reassign(course, assignment, student, variant)


@app.command()
def export(
    assignment: Assignment,
    to: Annotated[Target, Option()],
    out: Annotated[Path, Option(help="A file, or a folder for nbgrader and github.")],
    into: Annotated[Path | None, Option(metavar="FILE", help="The sheet downloaded from the LMS.")] = None,
    column: Annotated[str | None, Option(metavar="NAME", help="The sheet's column for this grade.")] = None,
    course: CourseDir = HERE,
) -> None:
    """Write grades for an LMS, or the assignment for another grader."""
    from pcagrade.cli.exporting import export

    raise typer.Exit(export(course, assignment, to, out, into, column))


add_student_commands(app)
