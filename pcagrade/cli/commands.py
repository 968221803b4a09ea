"""Every command's name, arguments and help. The work is done in the modules beside this one."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from pcagrade import __version__

app = typer.Typer(
    no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)

Assignment = Annotated[str, Argument(help="The name of a file in assignments/, such as pca.")]
Student = Annotated[str, Argument(help="An id or alias on the roster.")]
CourseDir = Annotated[Path, Option("--course", metavar="DIR", help="The course folder.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Processes to use. Default: one for each core.")]
Out = Annotated[Path, Option(help="Where to write.")]
Unconfined = Annotated[bool, Option("--unconfined", help="Run students' code with your own rights.")]
Junit = Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")]
Summary = Annotated[Path | None, Option(metavar="FILE", help="Also add a Markdown summary to this file.")]
OwnFile = Annotated[Path, Argument(help="Your notebook or script.")]
OwnId = Annotated[
    str | None, Option("--student", metavar="ID", help="Your id, if the file does not give it.")
]
KitFile = Annotated[Path | None, Option(metavar="FILE", help="The kit, if it is not beside your file.")]
HERE = Path()


class Format(StrEnum):
    csv = "csv"
    canvas = "canvas"
    moodle = "moodle"
    blackboard = "blackboard"
    brightspace = "brightspace"
    nbgrader = "nbgrader"
    gradescope = "gradescope"
    github = "github"


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"pcagrade {__version__}")
        raise typer.Exit


@app.callback()
def pcagrade(version: Annotated[bool, Option("--version", callback=_print_version)] = False) -> None:
    """Per-student exercises on principal component analysis, marked automatically."""


@app.command()
def demo(folder: Annotated[Path, Argument()] = Path("pcagrade-demo"), unconfined: Unconfined = False) -> None:
    """Make a course, simulate a class and grade it."""
    from pcagrade.cli.demo import run_demo

    raise typer.Exit(run_demo(folder, confined=not unconfined))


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
    path: Annotated[Path, Argument(help="A folder of hand-ins, or an LMS download.")],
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
    from pcagrade.cli.grading import GradeCall, grade

    call = GradeCall(path, student, times, dry_run, jobs, scheduler, not unconfined, junit, summary)
    raise typer.Exit(grade(course, assignment, call))


@app.command()
def mark(
    assignment: Assignment,
    student: Annotated[str | None, Argument()] = None,
    part: Annotated[str | None, Argument()] = None,
    points: Annotated[str | None, Argument(help='A number, or "auto" to take a manual mark back.')] = None,
    comment: Annotated[str, Option(metavar="TEXT", help="Shown to the student.")] = "",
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
    to: Annotated[Format, Option()],
    out: Annotated[Path, Option(help="A file, or a folder for nbgrader and github.")],
    into: Annotated[Path | None, Option(metavar="FILE", help="The sheet downloaded from the LMS.")] = None,
    column: Annotated[str | None, Option(metavar="NAME", help="The sheet's column for this grade.")] = None,
    course: CourseDir = HERE,
) -> None:
    """Write grades for an LMS, or the assignment for another grader."""
    from pcagrade.cli.exporting import export

    raise typer.Exit(export(course, assignment, to, out, into, column))


@app.command()
def check(
    file: OwnFile, student: OwnId = None, kit: KitFile = None, junit: Junit = None, summary: Summary = None
) -> None:
    """Students: run your file afresh and check your answers."""
    from pcagrade.cli import checking

    raise typer.Exit(checking.check(file, student, kit, junit, summary))


@app.command()
def submit(
    file: OwnFile,
    student: OwnId = None,
    kit: KitFile = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where to put the zip.")] = None,
) -> None:
    """Students: check your file and pack it for upload."""
    from pcagrade.cli import checking

    checking.submit(file, student, kit, out)


@app.command()
def practice(
    exercise: Annotated[str | None, Argument(help="Leave it out to choose from a list.")] = None,
    seed: Annotated[int | None, Option(help="Get the same questions again.")] = None,
) -> None:
    """Students: fresh variants, with hints and worked solutions."""
    from pcagrade.cli.practising import practise

    practise(exercise, seed)
