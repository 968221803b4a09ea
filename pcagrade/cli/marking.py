"""`mark`, `sheet`, `settle` and `reassign`."""

from collections.abc import Sequence
from pathlib import Path

from pcagrade.cli.console import count, say, say_some
from pcagrade.cli.grading import say_moves
from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.workflow import deciding


def mark(
    root: Path,
    name: str,
    student: str | None,
    part: str | None,
    points: str | None,
    comment: str | None,
    sheet: Path | None,
) -> None:
    course = Course(root)
    if sheet is not None and student is None:
        done = deciding.import_sheet(course, name, sheet)
    elif sheet is not None or student is None or part is None or points is None:
        raise InputError("Give STUDENT PART POINTS, or else --sheet FILE.")
    elif points == "auto":
        done = deciding.take_mark_back(course, name, student, part)
    else:
        done = deciding.set_mark(course, name, student, part, points, comment)
    say(
        "The automatic mark stands again." if points == "auto" else f"Set {count(done.count, 'manual mark')}."
    )
    say_some("Passed over:", done.left, "", most=len(done.left))
    say_moves(done.moves)


def sheet(root: Path, name: str, part: str, out: Path) -> None:
    deciding.write_sheet(Course(root), name, part, out)
    say(f"Wrote {out}. Fill in points and comments, then run `pcagrade mark {name} --sheet {out}`.")


def settle(root: Path, name: str, students: Sequence[str]) -> None:
    done = deciding.settle(Course(root), name, students)
    say(
        f"The provisional marks of {count(done.count, 'student')} now stand."
        if done.count
        else "Nothing is held."
    )
    say_moves(done.moves)


def reassign(root: Path, name: str, student: str, variant: str) -> None:
    owner, used = deciding.reassign(Course(root), name, student, variant)
    say(f"{owner} will be marked on the variant of {used}. Run `pcagrade grade {name}`.")
