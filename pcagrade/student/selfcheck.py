"""A student's check of a saved file, run afresh with nothing but the kit."""

from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from pcagrade.course.kit import PRACTICE_KIT, Kit
from pcagrade.errors import InputError
from pcagrade.grading.doubts import warnings_for
from pcagrade.grading.grade import grade
from pcagrade.grading.machine import machine_of
from pcagrade.grading.paper import Paper
from pcagrade.grading.result import Result
from pcagrade.intake.archives import UnreadableSubmission
from pcagrade.intake.submission import PLACEHOLDER_ID, Submission, read_own_work
from pcagrade.parts.verdicts import Status, Verdict
from pcagrade.sandbox import Worker


@dataclass(frozen=True)
class SelfCheck:
    """`warnings` are of what works here and would not on the grader's machine."""

    submission: Submission
    result: Result
    warnings: list[str]


def self_check(file: Path, student: str | None = None, kit_file: Path | None = None) -> SelfCheck:
    opened = cache(partial(_opened, file, student, kit_file))
    # It is the student's own code either way.
    with Worker(confined="if possible", meanwhile=opened) as worker:
        submission, kit, student, paper = opened()
        limits = kit.assignment.settings.limits
        result = grade(paper, submission, worker, limits)
        if student is None and result.typed_ids:
            result = grade(kit.paper(result.typed_ids[-1]), submission, worker, limits)
        elif student is None and not kit.is_personal:
            result = _without_personal_parts(result, paper)
    names = [part.name for part in kit.assignment.parts.values()]
    warnings = (
        warnings_for(submission.program, names, machine_of(worker.python), kit.grader) if kit.grader else ()
    )
    return SelfCheck(submission, result, list(warnings))


def _opened(
    file: Path, student: str | None, kit_file: Path | None
) -> tuple[Submission, Kit, str | None, Paper]:
    """With the student's id, if it is given or typed in the file."""
    if not file.exists():
        raise InputError(f"There is no {file}. Check the path.")
    try:
        submission = read_own_work(file.resolve())
    except UnreadableSubmission as reason:
        raise InputError(str(reason)) from reason
    assignment, typed_id = submission.typed_start
    kit = Kit(kit_file or _kit_beside(file, assignment or file.stem))
    if assignment not in (None, kit.assignment.name):
        raise InputError(
            f"{file} is for {assignment}, but {kit.path.name} is for {kit.assignment.name}. "
            f"Put {assignment}.kit beside it."
        )
    student = student or typed_id
    if student == PLACEHOLDER_ID:
        raise InputError(f"{file} does not say whose it is. Put your id in its `pcagrade.start(…)` line.")
    return submission, kit, student, kit.paper(student)


def _kit_beside(file: Path, name: str) -> Path:
    folder = file if file.is_dir() else file.parent
    kits = [path for path in sorted(folder.glob("*.kit")) if path.name != PRACTICE_KIT]
    fitting = [path for path in kits if path.stem == name] or kits
    if len(fitting) != 1:
        found = " and ".join(path.name for path in fitting) or "no .kit file"
        raise InputError(f"Found {found} beside {file}. Put the handout's kit there, or name it with --kit.")
    return fitting[0]


def _without_personal_parts(result: Result, paper: Paper) -> Result:
    """With no id, the file ran on some classmate's variant, which says nothing of this student's own."""
    personal = {part for part, question in paper.questions.items() if question.part.is_personal(question)}
    verdict = Verdict(Status.UNCHECKED, "This part depends on your id. Give it with --student.")
    parts = (
        replace(part, verdict=verdict) if part.id in personal and part.status is not Status.MISSING else part
        for part in result.parts
    )
    return replace(result, parts=tuple(parts))
