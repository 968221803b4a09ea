"""`export`."""

from collections.abc import Mapping
from pathlib import Path

from pcagrade.adapters.github import github_files
from pcagrade.adapters.gradescope import autograder_zip
from pcagrade.adapters.nbgrader_course import nbgrader_files
from pcagrade.cli.console import say, say_some
from pcagrade.cli.grading import say_moves
from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.files import write_whole
from pcagrade.lms.gradebooks import Grade, feedback_zip, fill_sheet
from pcagrade.records.results import ResultStore
from pcagrade.records.standings import Standing, grades_csv
from pcagrade.release.stored import Release, open_release
from pcagrade.workflow.update import Options, update

_GRADEBOOKS = ("canvas", "moodle", "blackboard", "brightspace")


def export(root: Path, name: str, to: str, out: Path, into: Path | None, column: str | None) -> int:
    if to in _GRADEBOOKS and into is None:
        raise InputError(
            f"--to {to} fills the sheet that you download from {to.title()}. Name it with --into."
        )
    if to not in _GRADEBOOKS and into is not None:
        raise InputError(f"--to {to} fills no sheet. Leave out --into.")
    course = Course(root)
    course.refuse_as_output(out)
    release = open_release(course, name)
    if to == "nbgrader":
        force = " --force" * (out / "source" / name).exists()
        _write_all(out, nbgrader_files(course, release, out))
        say(f"Wrote {name} into {out}. There, run `nbgrader generate_assignment {name}{force}`.")
    elif to == "github":
        _write_all(out, github_files(course, release))
        say(f"Make {out / 'student'} the students' template repository.")
        say(f"Copy {out / 'instructor' / '.github'} into the course's private repository.")
    elif to == "gradescope":
        write_whole(out, autograder_zip(course, release), mode=0o600)
        say(f"Wrote {out}. Upload it as the autograder; it holds the keys, so keep it from students.")
    else:
        return _export_grades(course, release, to, out, into, column)
    return 0


def _write_all(folder: Path, files: Mapping[str, str | bytes]) -> None:
    for path, content in files.items():
        write_whole(folder / path, content)


def _export_grades(
    course: Course, release: Release, to: str, out: Path, into: Path | None, column: str | None
) -> int:
    assignment = release.assignment
    store = ResultStore(course.results(assignment.name))
    if not store.folder.exists():
        raise InputError(
            f"{assignment.name} has no results. Run `pcagrade grade {assignment.name} PATH` first."
        )
    done = update(course, release, None, Options(dry_run=not course.is_writable))
    say_moves(done.moves)
    if into is None:
        write_whole(out, grades_csv(release, done.standings))
        say(f"Wrote {out}")
    else:
        entries = [
            _entry(standing, store) for standing in done.standings if standing.state != "nothing handed in"
        ]
        names = (assignment.name, assignment.settings.title)
        filled = fill_sheet(to, into, entries, release.roster, names=names, column=column)
        pages, pages_file = (
            feedback_zip(to, entries, into, release.roster),
            out.with_name(f"{out.stem}-feedback.zip"),
        )
        write_whole(out, filled.content)
        write_whole(pages_file, pages)
        say("\n".join([f"Wrote {out} and {pages_file}", *filled.notes]))
    blank = [f"{s.student.id}: {s.state}" for s in done.standings if s.grade is None and s.state != "excused"]
    say_some("Left without a grade:", blank, "in the report")
    doubts = ("Out of date", "Missing library", "Wrong file?", "Answer changed", "Lateness")
    graded = {standing.student.id for standing in done.standings if standing.grade is not None}
    open_points = [
        f"{c.kind}: {c.subject}" for c in done.concerns if c.kind in doubts and c.subject in graded
    ]
    say_some("Exported, but the report asks you to look:", open_points, "in the report")
    return int(any(standing.state in ("grader error", "not graded yet") for standing in done.standings))


def _entry(standing: Standing, store: ResultStore) -> Grade:
    result = standing.result
    if result is None or standing.grade is None:
        return Grade(standing.student, None, 0.0, excused=standing.lateness.excused)
    comment = f"{result.score:g} / {result.max_score:g}. {result.unreadable} {result.late_note}"
    return Grade(
        standing.student,
        result.score,
        result.max_score,
        " ".join(comment.split()),
        page=store.page(result.student),
    )
