"""`init`, `release`, `verify` and `solve`."""

from pathlib import Path

from pcagrade.cli.console import count, progress, say, say_some
from pcagrade.course.folder import SECRET_FILE, Course, Secret, create_course
from pcagrade.errors import InputError
from pcagrade.feedback.pages import solution_page
from pcagrade.files import write_whole
from pcagrade.grading.parallel import available_cores
from pcagrade.release.handouts import handout_url, personal_cells, release_assignment
from pcagrade.release.notebooks import as_notebook, as_script
from pcagrade.release.solve import filled_in, model_answers
from pcagrade.release.stored import open_release
from pcagrade.release.verify import verify as verify_assignment
from pcagrade.roster.people import read_roster


def init(folder: Path) -> None:
    create_course(folder)
    say(
        f"The course is in {folder}. Keep the folder private, and keep a copy of {SECRET_FILE}, which "
        "git ignores."
    )
    say("Next, in that folder: edit assignments/pca.toml, then run `pcagrade release pca --roster FILE`.")


def release(root: Path, name: str, roster_file: Path, id_column: str | None, jobs: int | None) -> None:
    course = Course(root)
    recorded = course.settings.id_column
    if id_column and recorded and id_column.casefold() != recorded.casefold():
        raise InputError(
            f"course.toml takes ids from the column {recorded!r}. Change it there, or drop --id-column."
        )
    try:
        roster = read_roster(roster_file, id_column or recorded)
    except InputError as error:
        if recorded and repr(recorded) in str(error):
            raise InputError(f"{error} That column is set by id_column in course.toml.") from error
        raise
    with progress("Drawing variants", len(roster.students)) as advance:
        done = release_assignment(course, name, roster, jobs or available_cores(), advance)
    folder = course.handouts(name)
    say(
        f"Released {name} to {count(len(done.release.entries), 'student')} ({done.added} new), with "
        f"ids from the column {roster.id_column!r}."
    )
    say(f"For the whole class: the files in {folder}")
    say(f"Personal copies:     {folder / 'students'}")


def verify(root: Path, name: str, variants: int, jobs: int | None) -> int:
    course = Course(root)
    # With no secret, as in a clone on CI, any variants will do.
    secret = course.secret() if (root / SECRET_FILE).exists() else Secret(b"verify")
    problems = []
    with progress("Verifying", variants) as advance:
        for finding in verify_assignment(
            course.assignment(name), secret, variants, jobs or available_cores()
        ):
            problems += [f"{finding.subject}: {problem}" for problem in finding.problems]
            advance()
    say_some(f"{name} has {count(len(problems), 'problem')}:", sorted(problems), "likely of the same kinds")
    if not problems:
        say(
            f"{name} is sound on {count(variants, 'variant')}: model answers pass, blanks earn "
            "nothing, and each known mistake is named."
        )
    return 1 if problems else 0


def solve(root: Path, name: str, student: str, out: Path) -> None:
    if out.suffix not in (".py", ".ipynb", ".html"):
        raise InputError(f"--out has to end in .py, .ipynb or .html, not {out.name!r}.")
    course = Course(root)
    course.refuse_as_output(out)
    released = open_release(course, name)
    entry = released.entry(student)
    paper = released.scheme.paper(entry)
    if out.suffix == ".html":
        write_whole(out, solution_page(released.assignment, paper))
    else:
        cells = filled_in(personal_cells(released, handout_url(course, name), entry), model_answers(paper))
        write_whole(out, as_script(cells) if out.suffix == ".py" else as_notebook(cells))
    say(f"Wrote {out}")
