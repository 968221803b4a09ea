"""Before the work comes in: verifying an assignment, releasing it, and writing out its solution."""

from dataclasses import dataclass
from pathlib import Path

from pcagrade.course.folder import SECRET_FILE, Course, Secret
from pcagrade.course.importer import author_errors
from pcagrade.course.kit import PRACTICE_KIT
from pcagrade.course.outputs import write_outputs
from pcagrade.errors import AuthorError, InputError
from pcagrade.feedback.pages import solution_page
from pcagrade.files import digest_of, write_whole
from pcagrade.grading.parallel import available_cores
from pcagrade.release import handouts, practice
from pcagrade.release.drawing import empty_release, extend_release, reworded
from pcagrade.release.guessing import Guesses, best_guesses
from pcagrade.release.identities import Renaming, merged
from pcagrade.release.kits import shared_kit, with_lookups
from pcagrade.release.notebooks import as_notebook, as_script, handout_cells
from pcagrade.release.posted import posted_problems
from pcagrade.release.solve import filled_in, model_answers
from pcagrade.release.stock import clear_of
from pcagrade.release.stored import Release, fields_in, stored_release
from pcagrade.release.verify import verify
from pcagrade.release.wheel import STUDENT_WHEEL, remove_older_wheels
from pcagrade.roster.people import Roster, read_roster
from pcagrade.workflow.opening import open_assignment, open_ledger, open_release
from pcagrade.workflow.progress import Progress, unseen


@dataclass(frozen=True)
class Released:
    """`kept` pairs each edited handout that was replaced with the copy that was kept of it.

    `practice` has a line on each exercise that went out for practice. `regrouped` names those whose
    partners have changed, and whose marks may change with them.
    """

    release: Release
    added: int
    renamings: list[Renaming]
    kept: list[tuple[Path, Path]]
    practice: list[str]
    regrouped: list[str]


@dataclass(frozen=True)
class Verified:
    """`guesses` is None if there are problems, or too few variants."""

    problems: list[str]
    guesses: Guesses | None


def course_roster(course: Course, file: Path, id_column: str | None) -> Roster:
    recorded = course.settings.id_column
    if id_column and recorded and id_column.casefold() != recorded.casefold():
        raise InputError(
            f"course.toml takes ids from the column {recorded!r}. Change it there, or drop --id-column."
        )
    try:
        return read_roster(file, id_column or recorded)
    except InputError as error:
        if recorded and repr(recorded) in str(error):
            raise InputError(f"{error} That column is set by id_column in course.toml.") from error
        raise


def release_assignment(
    course: Course, name: str, roster: Roster, processes: int | None = None, progress: Progress = unseen
) -> Released:
    """Everything is checked and drawn before the first file is written."""
    processes = processes or available_cores()
    with course.locked():
        assignment, secret = open_assignment(course, name), course.secret()
        course = Course(course.root)
        whole, stocked = practice.handed_out(course)
        practice.refuse_giveaways(assignment, whole)
        earlier = stored_release(course, assignment) or empty_release(assignment, roster.id_column, secret)
        handins = open_ledger(course, earlier).handins
        students, renamings = merged(earlier.roster, roster, has_work=bool(handins))
        if assignment.settings.groups and not any(
            each.group for each in (*students, *earlier.roster.students)
        ):
            raise InputError(
                f"{name} has `groups = true`, but the roster has no groups. Add a column `group`."
            )
        release = earlier
        if (
            earlier.entries
            and fields_in(course.release_file(name))["computed_by"] != earlier.stored.computed_by
        ):
            release = reworded(earlier, processes)
        with progress("Drawing variants", len(students)) as advance:
            release = with_lookups(extend_release(release, students, secret, processes, advance), processes)
        release = clear_of(stocked, release, earlier, secret)
        offer = practice.offer_of(
            course, release, secret, lambda other: stored_release(course, open_assignment(course, other))
        )
        release = release.changed(
            practice=tuple(dict.fromkeys([*earlier.stored.practice, *offer.whole])),
            stocked=tuple(dict.fromkeys([*earlier.stored.stocked, *offer.numbers])),
        )
        kept = _hand_out(course, release, earlier, offer, processes)
        course.record_id_column(roster.id_column)
    regrouped = [
        student
        for student in earlier.entries
        if (partners := {*release.groups.get(student, ())} ^ {*earlier.groups.get(student, ())})
        and any(handins.get(each) for each in (student, *partners))
    ]
    added = len(release.entries) - len(earlier.entries)
    return Released(release, added, renamings, kept, list(offer.report()), regrouped)


def _hand_out(
    course: Course, release: Release, earlier: Release, offer: practice.Offer, processes: int
) -> list[tuple[Path, Path]]:
    assignment, first = release.assignment, next(iter(release.entries.values()))
    folder, url = course.handouts(assignment.name), handouts.handout_url(course, assignment.name)
    shared = shared_kit(release)
    files = handouts.class_files(release, url, shared)
    files |= practice.files(assignment.library, offer, url)
    # A template that is broken for this assignment stops the release here.
    handouts.personal_cells(release, url, first)
    has_own_generators = any(path.startswith("exercises/") for path in assignment.library.own)
    if has_own_generators and (problem := next(posted_problems(release, first), None)):
        raise AuthorError(f"{assignment.name} cannot be released: {problem}.")
    stale, kept = handouts.stale_copies(release, earlier, folder, shared, url), []
    for path in handouts.edited_files(release, folder, files, stale):
        data = path.read_bytes()
        kept.append((path, course.records(assignment.name) / "edited" / digest_of(data)[:8] / path.name))
        write_whole(kept[-1][1], data, durable=True)
    release = release.changed(
        posted=tuple(digest_of(text.encode()) for text in files.values() if isinstance(text, str))
    )
    release.save(course)
    for file, content in files.items():
        write_whole(folder / file, content)
    remove_older_wheels(folder)
    if PRACTICE_KIT not in files:
        (folder / PRACTICE_KIT).unlink(missing_ok=True)
    handouts.with_personal_copies(release, stale, folder, shared, url, processes).save(course)
    return kept


def verify_assignment(
    course: Course, name: str, variants: int, processes: int | None = None, progress: Progress = unseen
) -> Verified:
    # With no secret, as in a clone on CI, any variants will do.
    secret = course.secret() if (course.root / SECRET_FILE).exists() else Secret(b"verify")
    assignment, problems, asked = open_assignment(course, name), set[str](), {}
    with progress("Verifying", variants) as advance:
        for finding in verify(assignment, secret, variants, processes or available_cores()):
            problems.update(f"{finding.subject}: {problem}" for problem in finding.problems)
            if finding.asked is not None:
                asked[finding.subject] = finding.asked
            advance()
    if problems:
        return Verified(sorted(problems), None)
    # Processes finish in any order, and the report must not depend on it.
    in_order = [asked[subject] for subject in sorted(asked)]
    with author_errors():
        return Verified([], best_guesses(list(assignment.parts.values()), in_order))


def write_solution(course: Course, name: str, student: str, out: Path) -> None:
    """On the variant that the student is marked on."""
    if out.suffix not in (".py", ".ipynb", ".html"):
        raise InputError(f"--out has to end in .py, .ipynb or .html, not {out.name!r}.")
    release = open_release(course, name)
    owner = release.entry(student).student.id
    entry = release.papers[open_ledger(course, release).variant(owner)]
    paper = release.scheme.paper(entry, owner)
    if out.suffix == ".html":
        text = solution_page(release.assignment, paper)
    else:
        url = handouts.handout_url(course, name)
        cells = handout_cells(release.assignment, STUDENT_WHEEL, url, entry.student.id, paper.variants)
        text = (as_script if out.suffix == ".py" else as_notebook)(
            filled_in(cells, model_answers(paper), paper)
        )
    write_outputs(course, {out: text})
