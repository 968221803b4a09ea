"""Gradescope: the autograder zip, and the program that runs inside it."""

import json
import sys
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from pcagrade.adapters.deploy import deployed
from pcagrade.course.folder import Course
from pcagrade.course.lateness import assess
from pcagrade.errors import GraderError, InputError
from pcagrade.feedback.markup import STATUS_WORDS
from pcagrade.feedback.text import explanation
from pcagrade.files import write_whole, zipped
from pcagrade.grading.result import PartResult, Result
from pcagrade.parts.verdicts import Status
from pcagrade.plain import printable
from pcagrade.release.stored import Entry, Release, open_release
from pcagrade.release.wheel import FULL_WHEEL, full_wheel
from pcagrade.roster.matching import is_from_canvas
from pcagrade.roster.people import Student
from pcagrade.sandbox import Limits, Worker
from pcagrade.student.selfcheck import typed_start
from pcagrade.workflow.single import grade_with, read_work

# What is left of a 768 MB container. Past it, one statement fails instead of the whole run.
_DEFAULT_MEMORY_MB = 350
_NOT_A_GRADE = "This is not your grade. Please tell your instructor."


def autograder_zip(course: Course, release: Release) -> bytes:
    name = release.assignment.name
    files: dict[str, str | bytes] = {**deployed("gradescope", assignment=name, wheel=FULL_WHEEL)}
    files |= {f"course/{path}": data for path, data in course.grading_files(name).items()}
    return zipped(files | {FULL_WHEEL: full_wheel()})


def run(root: Path, name: str) -> dict[str, Any]:
    release = open_release(Course(root / "source" / "course"), name)
    metadata = json.loads((root / "submission_metadata.json").read_bytes())
    entry = _owner(release, metadata.get("users") or [], root / "submission")
    private = [root / place for place in ("source", "results", "submission", "submission_metadata.json")]
    limits = release.assignment.settings.limits
    if limits.memory_mb == Limits.memory_mb:
        limits = replace(limits, memory_mb=_DEFAULT_MEMORY_MB)
    with Worker(private=private) as worker:
        result = grade_with(worker, release, entry.student.id, root / "submission", limits)
    handed_in = metadata.get("created_at") and datetime.fromisoformat(metadata["created_at"])
    late = assess(release.assignment.settings.late, entry.student, handed_in, None)
    return _results(release, replace(result, late_penalty=late.penalty, late_note=late.note))


def _owner(release: Release, users: list[dict[str, Any]], submission: Path) -> Entry:
    known = [str(user.get(key) or "") for user in users for key in ("email", "sid")]
    owners = {student.id for text in known if (student := _known_as(release, text))}
    if users and not owners:
        raise InputError(
            "Neither your e-mail address nor your student number is on this assignment's roster."
        )
    if len(owners) == 1:
        return release.entries[owners.pop()]
    # In a group, or in an instructor's test run with no user, the file says whose variant it is.
    anyone = next(iter(release.entries.values()))
    work = read_work(release, anyone, submission)
    typed = None if isinstance(work, str) else release.roster.find(typed_start(work)[1] or "")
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


def _results(release: Release, result: Result) -> dict[str, Any]:
    # Marks on values, seen at once, would let a student find the answers by submitting again and again.
    values = [part for part in result.parts if release.assignment.parts[part.id].is_guessable]
    notes = [result.unreadable, result.late_note, *result.notices]
    if result.grader_failed:
        notes.insert(0, f"The grader failed on some parts. {_NOT_A_GRADE}")
    if values:
        notes.append(
            "Marks for values appear when grades are published. Until then, only their form is reported:"
        )
        notes += [f"  {part.id}: {_form_of(part)}" for part in values]
    return {
        "score": result.score,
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
        "tests": [_test(part, "after_published" if part in values else "visible") for part in result.parts],
    }


def _form_of(part: PartResult) -> str:
    if part.status in (Status.CORRECT, Status.PARTIAL, Status.WRONG):
        return "received"
    return part.verdict.message


def _test(part: PartResult, visibility: str) -> dict[str, Any]:
    return {
        "name": part.id,
        "score": part.points,
        "max_score": part.max_points,
        "status": "passed" if part.status is Status.CORRECT else "failed",
        "output": f"{STATUS_WORDS[part.status]}. {explanation(part)}",
        "visibility": visibility,
    }


def main(step: str, root: Path, name: str) -> int:
    """`prepare` runs as the image is built: keys are recomputed once, and any drift stops the build."""
    if step == "prepare":
        open_release(Course(root / "source" / "course"), name)
        return 0
    try:
        results = run(root, name)
    except (InputError, GraderError) as error:
        results = {"score": 0, "output": f"{error}\n{_NOT_A_GRADE}", "output_format": "text"}
        results["extra_data"] = {"final": False}
    write_whole(root / "results" / "results.json", json.dumps(results, allow_nan=False))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), sys.argv[3]))
