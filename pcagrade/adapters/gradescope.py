"""Gradescope: the autograder zip, and the program that runs inside it."""

import json
import math
import sys
import time
from dataclasses import replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pcagrade.adapters.deploy import PYTHON, deployed, grading_files, pinned_versions
from pcagrade.course.folder import Course
from pcagrade.course.lateness import assess
from pcagrade.course.outputs import write_outputs
from pcagrade.errors import GraderError, InputError
from pcagrade.feedback.markup import STATUS_WORDS
from pcagrade.feedback.text import explanation
from pcagrade.files import write_whole, zipped
from pcagrade.grading.doubts import warnings_for
from pcagrade.grading.machine import machine_of
from pcagrade.grading.result import PartResult, Result
from pcagrade.parts.verdicts import Cause, Status
from pcagrade.plain import printable
from pcagrade.release.stored import Entry, Release
from pcagrade.release.wheel import FULL_WHEEL, full_wheel
from pcagrade.roster.matching import is_from_canvas
from pcagrade.roster.people import Student
from pcagrade.sandbox import Limits, Worker
from pcagrade.workflow.opening import open_ledger, open_release
from pcagrade.workflow.single import grade_with

# What is left of a 768 MB container. Past it, one statement fails instead of the whole run.
_DEFAULT_MEMORY_MB = 350
_NOT_FINAL = (
    "NOT A FINAL MARK. Change what the held parts say and submit again, or ask your instructor to mark them."
)


def export_gradescope(course: Course, name: str, out: Path) -> list[str]:
    """Returns what to do next, and any warnings."""
    release = open_release(course, name)
    files: dict[str, str | bytes] = {
        **deployed("gradescope", assignment=name, wheel=FULL_WHEEL, python=PYTHON, uv=version("uv"))
    }
    files |= {f"course/{path}": data for path, data in grading_files(course, release).items()}
    files |= {FULL_WHEEL: full_wheel(), "versions.txt": pinned_versions()}
    write_outputs(course, {out: zipped(files)}, mode=0o600)
    lines = [f"Wrote {out}. Upload it as the autograder; it holds the keys, so keep it from students."]
    students = release.roster.students
    if without := [s.id for s in students if not any("@" in name for name in (s.id, *s.aliases.values()))]:
        lines.append(
            f"Warning: {len(without)} of {len(students)} students, such as {without[0]}, have no e-mail "
            "address on the roster. Unless Gradescope's student ID is one of their ids, their runs will "
            "fail. Add a column `email` to the roster, release again and export again."
        )
    if by_hand := [part.id for part in release.assignment.parts.values() if part.by_hand and part.points]:
        lines.append(
            f"Warning: the autograder leaves out the points of {', '.join(by_hand)}. Give them a manual "
            "rubric."
        )
    return lines


def run(root: Path, name: str, seconds: float) -> dict[str, Any]:
    deadline = time.monotonic() + seconds
    course = Course(root / "source" / "course")
    release = open_release(course, name)
    metadata = json.loads((root / "submission_metadata.json").read_bytes())
    users = metadata.get("users") or []
    entry = _owner(release, users, root / "submission")
    work = release.scheme.read_work(entry, root / "submission")
    private = [root / place for place in ("source", "results", "submission", "submission_metadata.json")]
    limits = release.assignment.settings.limits
    if limits.memory_mb == Limits.memory_mb:
        limits = replace(limits, memory_mb=_DEFAULT_MEMORY_MB)
    with Worker(private=private) as worker:
        result = grade_with(
            worker, release, open_ledger(course, release), entry.student.id, work, limits, deadline
        )
    result.raise_if_grader_failed()
    dues = [_time((user.get("assignment") or {}).get("due_date")) for user in users]
    late = assess(
        release.assignment.settings.late,
        entry.student,
        _time(metadata.get("created_at")),
        None,
        [*filter(None, dues)],
    )
    names, machine = [part.name for part in release.assignment.parts.values()], machine_of(worker.python)
    warnings = [] if isinstance(work, str) else list(warnings_for(work.program, names, machine, machine))
    return _results(release, replace(result, late_penalty=late.penalty, late_note=late.note), warnings)


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def _owner(release: Release, users: list[dict[str, Any]], submission: Path) -> Entry:
    known = [str(user.get(key) or "") for user in users for key in ("email", "sid")]
    owners = {student.id for text in known if (student := _known_as(release, text))}
    if users and not owners:
        raise InputError(
            "Neither the student's e-mail address nor their student number is on this assignment's roster."
        )
    if len(owners) == 1:
        return release.entries[owners.pop()]
    # In a group, or in an instructor's test run with no user, the file says whose variant it is.
    anyone = next(iter(release.entries.values()))
    work = release.scheme.read_work(anyone, submission)
    typed = None if isinstance(work, str) else release.roster.find(work.typed_start[1] or "")
    if typed and (typed.id in owners or not users):
        return release.entries[typed.id]
    if users:
        raise InputError("This hand-in has several owners. Put one member's id in `pcagrade.start(…)`.")
    return anyone


def _known_as(release: Release, text: str) -> Student | None:
    """Canvas's own ID is a database key, which a student number matches only by accident."""
    roster = release.roster
    student = roster.find(text)
    by_accident = is_from_canvas(roster) and student == roster.find_in("ID", text)
    return None if by_accident and student != roster.find_in("SIS User ID", text) else student


def _results(release: Release, result: Result, warnings: list[str]) -> dict[str, Any]:
    # Marks on values, seen at once, would let a student find the answers by submitting again and again.
    values = [part for part in result.parts if release.assignment.parts[part.id].is_guessable]
    shown_held = any(part.is_held and not (part in values and _has_a_value(part)) for part in result.parts)
    notes = [_NOT_FINAL * shown_held, result.unreadable, result.late_note, *warnings, *result.notices]
    if values:
        notes.append(
            "Marks for values appear when grades are published. Until then, only their form is reported:"
        )
        notes += [f"  {part.id}: {_form_of(part)}" for part in values]
    tests = [_test(part, "after_published" if part in values else "visible") for part in result.parts]
    if result.is_held:
        tests.insert(0, _notice_of_holds(result))
    return {
        **({} if result.score is None else {"score": result.score}),
        "output": printable("\n".join(filter(None, notes))),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {
            "student": result.student,
            "confinement": result.confinement,
            "final": result.is_final,
        },
        "tests": tests,
    }


def _notice_of_holds(result: Result) -> dict[str, Any]:
    """With no score, Gradescope adds up the tests. A hidden one keeps that sum from the student."""
    held = [part for part in result.parts if part.is_held]
    counted = result.earned - sum(part.provisional for part in held)
    lines = [f"{part.id}, provisionally {part.provisional:g}: {part.message}" for part in held]
    return {
        "name": "HELD: the total is not a mark",
        "score": round(counted * (1 - result.late_penalty) - counted, 2),
        "max_score": 0,
        "status": "failed",
        "output": printable("\n".join(["The total leaves out these parts. Mark them by hand.", *lines])),
        "visibility": "hidden",
    }


def _has_a_value(part: PartResult) -> bool:
    """Then whether it is held, like anything else about it, depends on whether it is right."""
    return part.value is not None or any(hold.cause is Cause.OVERWRITTEN for hold in part.holds)


def _form_of(part: PartResult) -> str:
    if part.value is not None:
        return "received"
    return (
        part.verdict.message
        if _has_a_value(part)
        else f"{part.message} {part.hint if part.is_held else ''}".strip()
    )


def _test(part: PartResult, visibility: str) -> dict[str, Any]:
    return {
        "name": part.id,
        **({} if part.is_held else {"score": part.provisional, "max_score": part.max_points}),
        "status": "passed" if part.status in (Status.CORRECT, Status.VOID) else "failed",
        "output": f"{STATUS_WORDS[part.status]}. {explanation(part)}",
        "visibility": visibility,
    }


def main(step: str, root: Path, name: str, seconds: float = math.inf) -> int:
    """`prepare` runs as the image is built: keys are recomputed once, and any drift stops the build."""
    if step == "prepare":
        open_release(Course(root / "source" / "course"), name)
        return 0
    try:
        results = run(root, name, seconds)
    except (InputError, GraderError) as error:
        print(f"pcagrade: {error}", file=sys.stderr)
        return 1
    write_whole(root / "results" / "results.json", json.dumps(results, allow_nan=False))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), sys.argv[3], *map(float, sys.argv[4:])))
