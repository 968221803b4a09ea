"""`mark`, `sheet` and `reassign`."""

from pathlib import Path

from pcagrade.cli.console import count, say
from pcagrade.cli.grading import say_moves
from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.files import write_whole
from pcagrade.grading.result import ManualMark
from pcagrade.records.marks import Decisions, NewMark, check_part, marking_sheet, new_mark, read_marking_sheet
from pcagrade.records.results import ResultStore
from pcagrade.release.stored import open_release
from pcagrade.workflow.update import Options, update


def mark(
    root: Path,
    name: str,
    student: str | None,
    part: str | None,
    points: str | None,
    comment: str,
    sheet: Path | None,
) -> None:
    course = Course(root)
    release = open_release(course, name)
    with course.locked():
        decisions = Decisions.read(course, name)
        if sheet is not None and student is None:
            marks = read_marking_sheet(sheet, release)
        elif sheet is not None or student is None or part is None or points is None:
            raise InputError("Give STUDENT PART POINTS, or else --sheet FILE.")
        elif points == "auto":
            marks = []
            if decisions.marks.get(release.entry(student).student.id, {}).pop(part, None) is None:
                raise InputError(f"{student} has no manual mark for {part!r} to take back.")
        else:
            marks = [new_mark(release, student, part, points, comment)]
        store = ResultStore(course.results(name))
        for new in marks:
            decisions.marks.setdefault(new.student, {})[new.part] = _manual_mark(store, new)
        decisions.save(course, name)
        say(
            "The automatic mark stands again."
            if points == "auto"
            else f"Set {count(len(marks), 'manual mark')}."
        )
        say_moves(update(course, release, None, Options()).moves)


def _manual_mark(store: ResultStore, new: NewMark) -> ManualMark:
    result = store.read(new.student)
    if result is None or new.part not in (part.id for part in result.parts):
        raise InputError(f"{new.student} has no result for {new.part} yet. Grade their work first.")
    return ManualMark(
        new.points, new.out_of, new.comment, new.answer_digest or result.part(new.part).answer_digest
    )


def sheet(root: Path, name: str, part: str, out: Path) -> None:
    course = Course(root)
    release = open_release(course, name)
    check_part(release, part)
    if out.exists():
        raise InputError(f"{out} exists, and may hold marks. Choose another name, or delete it.")
    write_whole(out, marking_sheet(release, ResultStore(course.results(name)).each(release.entries), part))
    say(f"Wrote {out}. Fill in points and comments, then run `pcagrade mark {name} --sheet {out}`.")


def reassign(root: Path, name: str, student: str, variant: str) -> None:
    course = Course(root)
    release = open_release(course, name)
    owner, used = release.entry(student).student.id, release.entry(variant).student.id
    with course.locked():
        decisions = Decisions.read(course, name)
        decisions.variants[owner] = used
        decisions.save(course, name)
    say(f"{owner} will be marked on the variant of {used}. Run `pcagrade grade` again.")
