"""Where each student on the roster stands, and the class as a table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pcagrade.course.lateness import Lateness, assess
from pcagrade.grading.result import Result
from pcagrade.release.stored import Release
from pcagrade.roster.people import Student
from pcagrade.roster.tables import write_csv


@dataclass(frozen=True)
class Standing:
    student: Student
    result: Result | None
    lateness: Lateness
    in_download: bool = False

    @property
    def grade(self) -> float | None:
        """None unless there is a finished mark, so that nothing else can be exported as a zero."""
        return self.result.score if self.state in ("graded", "unreadable") and self.result else None

    @property
    def state(self) -> str:
        if self.lateness.excused:
            return "excused"
        if self.result is None:
            return "not graded yet" if self.in_download else "nothing handed in"
        if self.result.grader_failed:
            return "grader error"
        if self.result.unreadable:
            return "unreadable"
        return "graded" if self.result.is_final else "needs a marker"


def lateness_of(release: Release, student: Student, result: Result | None) -> Lateness:
    policy = release.assignment.settings.late
    if result is None:
        return Lateness(excused=assess(policy, student, None, None).excused)
    return assess(policy, student, result.origin.handed_in, result.origin.late_flag)


def standings(release: Release, results: Mapping[str, Result], in_download: Iterable[str]) -> list[Standing]:
    expected = set(in_download)
    return [
        Standing(student, result, lateness_of(release, student, result), student.id in expected)
        for student in release.roster.students
        for result in [results.get(student.id)]
    ]


def grades_csv(release: Release, class_: Sequence[Standing]) -> str:
    parts = release.assignment.parts
    most = round(release.assignment.max_points, 2)
    rows: list[Sequence[object]] = [
        ("id", "score", "max_score", *parts, "name", "state", "days_late", "penalty")
    ]
    for standing in class_:
        result, late = standing.result, standing.lateness
        points = {part.id: part.points for part in result.parts if part.is_final} if result else {}
        rows.append(
            (
                standing.student.id,
                "" if standing.grade is None else standing.grade,
                result.max_score if result else most,
                *(points.get(part, "") for part in parts),
                standing.student.name,
                standing.state,
                late.days,
                late.penalty,
            )
        )
    return write_csv(rows)
