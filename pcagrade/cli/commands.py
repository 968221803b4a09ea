"""The instructor's commands. Each imports what it needs when it runs, so that `--help` is instant."""

import shlex
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from pcagrade.cli.console import count, progress, say, say_some
from pcagrade.errors import InputError
from pcagrade.sandbox.records import confined_as
from pcagrade.student.commands import Junit, Summary, add_student_commands, new_app

if TYPE_CHECKING:
    from pcagrade.course.folder import Course
    from pcagrade.grading.result import Result

app = new_app()

Assignment = Annotated[str, Argument(help="The name of a file in assignments/, such as pca.")]
Student = Annotated[str, Argument(help="An id or alias on the roster.")]
CourseDir = Annotated[Path, Option("--course", metavar="DIR", help="The course folder.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Processes to use. Default: one for each core.")]
Out = Annotated[Path, Option(help="Where to write.")]
Unconfined = Annotated[bool, Option("--unconfined", help="Run students' code with your own rights.")]
Container = Annotated[bool, Option("--container", help="Grade in Docker or Podman, even on Linux.")]
HERE = Path()


class Target(StrEnum):
    csv = "csv"
    canvas = "canvas"
    moodle = "moodle"
    blackboard = "blackboard"
    brightspace = "brightspace"
    moodle_xml = "moodle-xml"
    qti = "qti"
    nbgrader = "nbgrader"
    gradescope = "gradescope"
    github = "github"


class Keep(StrEnum):
    better = "better"
    latest = "latest"


class PageSize(StrEnum):
    a4 = "a4"
    letter = "letter"


def _open(root: Path) -> "Course":
    from pcagrade.course.folder import Course

    return Course(root)


@app.command()
def demo(folder: Annotated[Path, Argument()] = Path("pcagrade-demo"), unconfined: Unconfined = False) -> None:
    """Make a course, simulate a class and grade it."""
    from pcagrade.cli.outcomes import say_graded
    from pcagrade.workflow.demo import CLASS_SIZE, graded_in_part, simulated_course
    from pcagrade.workflow.update import Running

    say(f"Releasing pca to {CLASS_SIZE} simulated students, and grading what they hand in.\n")
    course = simulated_course(folder)
    say_graded(graded_in_part(course, Running(not unconfined, progress=progress)), True, False)
    pages = course.results("pca").resolve()
    say("\nOpen these in a browser:")
    say(f"  the class report     {(pages / 'report.html').as_uri()}")
    say(f"  a student's feedback {(pages / 'students' / 'sim20' / 'feedback.html').as_uri()}")
    say(
        "And in Jupyter, what a student is given: "
        f"{course.handouts('pca') / 'students' / 'sim20' / 'pca.ipynb'}"
    )
    program = [sys.argv[0]] if Path(sys.argv[0]).suffix != ".py" else [sys.executable, "-m", "pcagrade"]
    command = shlex.join([*program, "review", "pca", "--course", str(folder), *["--unconfined"] * unconfined])
    say(f"\nTo mark what needs a person, open the marking desk:\n  {command}")


@app.command()
def init(
    folder: Path,
    old: Annotated[
        Path | None,
        Option("--from", metavar="DIR", help="Last term's course, whose exercises and settings to take."),
    ] = None,
) -> None:
    """Make a new course folder."""
    from pcagrade.course.folder import SECRET_FILE, create_course

    if old:
        from pcagrade.cli.term import say_next_term
        from pcagrade.workflow.repeating import next_term

        done = next_term(folder, _open(old))
        say(f"Made a course in {folder.resolve()}")
        say_next_term(done, old)
    else:
        create_course(folder)
        say(f"Made a course in {folder.resolve()}")
    say(f"Keep the folder private, and keep a copy of {SECRET_FILE}, which git ignores.")
    if not old:
        say("Next, in that folder: edit assignments/pca.toml, then run `pcagrade release pca --roster FILE`.")


@app.command()
def new(name: Annotated[str, Argument(help="Such as least_squares.")], course: CourseDir = HERE) -> None:
    """Start an exercise of your own, from a small one that works."""
    from pcagrade.workflow.starting import new_exercise

    say_some("Wrote:", new_exercise(_open(course), name))
    say(f"\nEdit them, and test the result with `pcagrade verify {name}`.")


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
    from pcagrade.cli.outcomes import say_released
    from pcagrade.workflow.releasing import course_roster, release_assignment

    opened = _open(course)
    listed = course_roster(opened, roster, id_column)
    done = release_assignment(opened, assignment, listed, jobs, progress)
    say_released(done, assignment, listed, roster, opened.handouts(assignment))


@app.command()
def verify(
    assignment: Assignment,
    variants: Annotated[int, Option(min=1, metavar="N")] = 100,
    jobs: Jobs = None,
    course: CourseDir = HERE,
) -> None:
    """Test the assignment itself on many variants."""
    from pcagrade.cli.verifying import say_verified
    from pcagrade.workflow.releasing import verify_assignment

    verified = verify_assignment(_open(course), assignment, variants, jobs, progress)
    say_verified(verified, assignment, variants)
    if verified.problems:
        raise typer.Exit(1)


@app.command()
def solve(assignment: Assignment, student: Student, out: Out, course: CourseDir = HERE) -> None:
    """Write a full-marks .py or .ipynb, or a worked .html."""
    from pcagrade.workflow.releasing import write_solution

    write_solution(_open(course), assignment, student, out)
    say(f"Wrote {out}")


@app.command("print")
def print_papers(
    assignment: Assignment,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for papers.pdf, keys.pdf and answers.csv.")],
    spares: Annotated[
        int | None,
        Option(min=0, max=1000, metavar="N", help="Papers with no name. Default: 5%, and at least 2."),
    ] = None,
    size: PageSize = PageSize.a4,
    course: CourseDir = HERE,
) -> None:
    """Write each student's own paper as a PDF, with the keys."""
    from pcagrade.cli.exams import say_printed
    from pcagrade.workflow.examining import print_papers

    say_printed(print_papers(_open(course), assignment, out, spares, size), assignment)


@app.command()
def grade(
    assignment: Assignment,
    path: Annotated[
        Path | None,
        Argument(help="A folder of hand-ins, an LMS download, or answers.csv. Default: the stored ones."),
    ] = None,
    student: Annotated[str | None, Option(metavar="ID", help="PATH is this one student's work.")] = None,
    times: Annotated[Path | None, Option(metavar="FILE", help="A table of hand-in times.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would change, and store nothing.")] = False,
    jobs: Jobs = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Grade on a Dask cluster.")] = None,
    unconfined: Unconfined = False,
    container: Container = False,
    junit: Junit = None,
    summary: Summary = None,
    course: CourseDir = HERE,
) -> None:
    """Mark whatever is new or changed, and write the report."""
    from pcagrade.cli.outcomes import say_graded
    from pcagrade.course.outputs import refuse_the_courses_places
    from pcagrade.feedback import ci
    from pcagrade.files import append_text
    from pcagrade.reports.summary import class_markdown
    from pcagrade.workflow.grading import grade_class
    from pcagrade.workflow.update import Running

    opened, suites = _open(course), {}
    running = Running(confined_as(unconfined, container), jobs, scheduler, progress=progress)
    ci.refuse_other_files(junit, summary)
    for out in filter(None, (junit, summary)):
        refuse_the_courses_places(opened, out)

    def on_result(result: "Result") -> None:
        suites[result.student] = ci.junit_suite(result)

    try:
        graded = grade_class(
            opened, assignment, running, path, student, times, dry_run, on_result if junit else None
        )
    except KeyboardInterrupt:
        say("Stopped. Run the command again to carry on.")
        raise
    done, results, title = graded.update, opened.results(assignment), graded.release.assignment.settings.title
    say_graded(graded, student is None, dry_run)
    if dry_run:
        say("\nThis was a dry run. Nothing was stored.")
    else:
        say(f"\nReport: {results / 'report.html'}\nGrades: {results / 'grades.csv'}")
        if junit:
            ci.write_junit(junit, filter(None, map(suites.get, graded.release.entries)))
        if summary:
            append_text(summary, class_markdown(title, done.standings, done.concerns))
    if graded.has_grader_errors:
        raise typer.Exit(1)


@app.command()
def sync(
    assignment: Assignment,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show what would change. Store and post nothing.")
    ] = False,
    yes: Annotated[bool, Option("--yes", help="Post without asking.")] = False,
    jobs: Jobs = None,
    container: Container = False,
    course: CourseDir = HERE,
) -> None:
    """Fetch the class's work from Canvas or Moodle, grade it, and post grades and feedback."""
    from pcagrade.cli.syncing import run_sync
    from pcagrade.workflow.update import Running

    running = Running(confined_as(False, container), jobs, progress=progress)
    if not run_sync(_open(course), assignment, running, dry_run, yes):
        raise typer.Exit(1)


@app.command()
def review(
    assignment: Annotated[str | None, Argument(help="Default: choose in the browser.")] = None,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="Default: any free one.")] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    jobs: Jobs = None,
    unconfined: Unconfined = False,
    container: Container = False,
    course: CourseDir = HERE,
) -> None:
    """Open the marking desk: all that needs a person, in your browser."""
    from pcagrade.desk.server import serve
    from pcagrade.workflow.update import Running

    def announce(address: str) -> None:
        say(f"The marking desk is at {address}\nPress Ctrl+C to close it. Each mark is saved as it is given.")

    running = Running(confined_as(unconfined, container), jobs)
    serve(_open(course), assignment, port, running, announce, not no_browser)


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
    container: Container = False,
    course: CourseDir = HERE,
) -> None:
    """Run held work in a second environment: by default, the oldest libraries that we support."""
    from pcagrade.cli.outcomes import say_retried
    from pcagrade.workflow.grading import retry
    from pcagrade.workflow.update import Running

    running = Running(confined_as(unconfined, container), jobs, progress=progress)
    say_retried(retry(_open(course), assignment, running, python, extras or []))


@app.command()
def settle(
    assignment: Assignment,
    students: Annotated[
        list[str] | None, Argument(metavar="[STUDENT]...", help="Default: everyone who is held.")
    ] = None,
    course: CourseDir = HERE,
) -> None:
    """Let provisional marks stand."""
    from pcagrade.cli.outcomes import say_moves
    from pcagrade.workflow.deciding import settle

    done = settle(_open(course), assignment, students or [])
    settled = f"The provisional marks of {count(done.count, 'student')} now stand."
    say(settled if done.count else "Nothing is held.")
    say_moves(done.moves)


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
    from pcagrade.cli.outcomes import say_moves
    from pcagrade.workflow import deciding

    opened = _open(course)
    if sheet is not None and student is None:
        done = deciding.import_sheet(opened, assignment, sheet)
    elif sheet is not None or student is None or part is None or points is None:
        raise InputError("Give STUDENT PART POINTS, or else --sheet FILE.")
    elif points == "auto":
        done = deciding.take_mark_back(opened, assignment, student, part)
    else:
        done = deciding.set_mark(opened, assignment, student, part, points, comment)
    say(
        "The automatic mark stands again." if points == "auto" else f"Set {count(done.count, 'manual mark')}."
    )
    say_some("Passed over:", done.left)
    say_moves(done.moves)


@app.command()
def sheet(assignment: Assignment, part: str, out: Out, course: CourseDir = HERE) -> None:
    """Write a marking sheet with the class's answers to one part."""
    from pcagrade.workflow.deciding import write_sheet

    write_sheet(_open(course), assignment, part, out)
    say(f"Wrote {out}. Fill in points and comments, then run `pcagrade mark {assignment} --sheet {out}`.")


@app.command()
def reassign(
    assignment: Assignment,
    student: Student,
    variant: Annotated[str, Argument(help="The id whose questions they answered.")],
    course: CourseDir = HERE,
) -> None:
    """Mark a student on another's variant, after a mistyped id."""
    from pcagrade.workflow.deciding import reassign

    owner, used = reassign(_open(course), assignment, student, variant)
    say(f"{owner} will be marked on the variant of {used}. Run `pcagrade grade {assignment}`.")


@app.command()
def export(
    assignment: Assignment,
    to: Annotated[Target, Option()],
    out: Annotated[Path, Option(help="A file, or a folder for nbgrader and github.")],
    into: Annotated[Path | None, Option(metavar="FILE", help="The sheet downloaded from the LMS.")] = None,
    column: Annotated[str | None, Option(metavar="NAME", help="The sheet's column for this grade.")] = None,
    variants: Annotated[
        int | None, Option(min=1, max=1000, metavar="N", help="The size of a quiz's pools. Default: 30.")
    ] = None,
    course: CourseDir = HERE,
) -> None:
    """Write grades or a quiz for an LMS, or the assignment for another grader."""
    from pcagrade.adapters.github import export_github
    from pcagrade.adapters.gradescope import export_gradescope
    from pcagrade.adapters.nbgrader_course import export_nbgrader
    from pcagrade.cli.outcomes import say_exported
    from pcagrade.lms.gradebooks import GRADE_COLUMNS
    from pcagrade.workflow.exporting import export_sheet, export_table

    if to in GRADE_COLUMNS and into is None:
        raise InputError(
            f"--to {to} fills the sheet that you download from {to.title()}. Name it with --into."
        )
    if to not in GRADE_COLUMNS and into is not None:
        raise InputError(f"--to {to} fills no sheet. Leave out --into.")
    opened = _open(course)
    if to in (Target.moodle_xml, Target.qti):
        from pcagrade.workflow.examining import export_quiz

        pools = variants or 30
        steps = export_quiz(opened, assignment, to, out, pools)
        say(f"Wrote {out}, with {count(pools, 'variant')} of each exercise. It holds the keys.\n{steps}")
        return
    if variants:
        raise InputError(f"--to {to} writes no quiz. Leave out --variants.")
    other_graders = {"nbgrader": export_nbgrader, "github": export_github, "gradescope": export_gradescope}
    if to in other_graders:
        say("\n".join(other_graders[to](opened, assignment, out)))
        return
    if into:
        done = export_sheet(opened, assignment, to, into, out, column)
    else:
        done = export_table(opened, assignment, out)
    say_exported(done)
    if done.needs_a_run:
        say(f"\nRun `pcagrade grade {assignment}`, and export again.")
        raise typer.Exit(1)


@app.command()
def compare(course: CourseDir = HERE) -> None:
    """List whose supervised marks lie far below their take-home ones."""
    from pcagrade.cli.exams import say_compared
    from pcagrade.workflow.comparing import compare_course

    say_compared(compare_course(_open(course)))


@app.command()
def resit(
    assignment: Assignment,
    students: Annotated[list[str], Argument(metavar="STUDENT...")],
    keep: Annotated[Keep | None, Option(help="Which of the two scores counts. Default: the better.")] = None,
    course: CourseDir = HERE,
) -> None:
    """Give some students the assignment again, with new numbers."""
    from pcagrade.workflow.repeating import release_resit

    opened = _open(course)
    release = release_resit(opened, assignment, students, keep and keep.value, progress).release
    name = release.assignment.name
    students_now = count(len(release.entries), "student")
    say(f"Released {name} to {students_now}. Its files are in {opened.handouts(name)}")
    say(f"Set any due time in assignments/{name}.toml, and grade it with `pcagrade grade {name} PATH`.")


@app.command()
def totals(out: Out, course: CourseDir = HERE) -> None:
    """Write each student's grade for the term."""
    from pcagrade.cli.term import say_totalled
    from pcagrade.workflow.totalling import write_totals

    say_totalled(write_totals(_open(course), out), out)


add_student_commands(app)
