"""The term: each student's grades, weighted."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from pcagrade.course.folder import Course
from pcagrade.course.outputs import write_outputs
from pcagrade.errors import InputError
from pcagrade.records.ledger import Ledger
from pcagrade.records.register import Register
from pcagrade.records.standings import Standing, State, due_of
from pcagrade.reports.review import unmatched
from pcagrade.roster.people import Student
from pcagrade.roster.tables import write_csv
from pcagrade.workflow.opening import open_register


@dataclass(frozen=True)
class Grade:
    """`percent` is None if there is none yet, or none is owed. `note` says what a bare number would not."""

    percent: float | None
    note: str = ""
    is_excused: bool = False
    is_missing: bool = False


@dataclass(frozen=True)
class Total:
    student: Student
    grades: dict[str, Grade]
    percent: float | None

    @property
    def notes(self) -> str:
        return "; ".join(f"{name}: {grade.note}" for name, grade in self.grades.items() if grade.note)


@dataclass(frozen=True)
class Totalled:
    """`to_come` names the assignments that have a weight, but no work yet."""

    totals: list[Total]
    weights: dict[str, float]
    to_come: list[str]
    dropped: list[str]


def write_totals(course: Course, out: Path) -> Totalled:
    with course.locked():
        registers = {name: open_register(course, name) for name in course.released_names()}
        planned = _weights(course, registers)
        weights = {
            name: weight
            for name, weight in planned.items()
            if weight and name in registers and any(registers[name].ledger.handins.values())
        }
        if not weights:
            raise InputError("No assignment that counts has any work yet. Run `pcagrade grade` first.")
        people = dict(_people(course, registers))
        totals = [_total(each, weights, registers) for each, has_left in people.items() if not has_left]
    rows = (
        (
            t.student.id,
            t.student.name,
            *(_rounded(g.percent) for g in t.grades.values()),
            _rounded(t.percent),
            t.notes,
        )
        for t in totals
    )
    header = ("id", "name", *weights, "total", "notes")
    write_outputs(course, {out: write_csv([header, *rows], long_numbers_as_text=True)})
    to_come = [name for name, weight in planned.items() if weight and name not in weights]
    return Totalled(totals, weights, to_come, [each.id for each, has_left in people.items() if has_left])


def _rounded(percent: float | None) -> float | None:
    return None if percent is None else round(percent, 2)


def _weights(course: Course, registers: Mapping[str, Register]) -> Mapping[str, float]:
    """A resit has none: it takes the place of its first sitting."""
    firsts = {
        n: r.release.assignment for n, r in registers.items() if not r.release.assignment.settings.resit
    }
    if not (weights := course.settings.weights):
        return {name: assignment.max_points for name, assignment in firsts.items()}
    for name in weights:
        if not course.assignment_file(name).exists():
            raise InputError(f"course.toml: weights: there is no assignments/{name}.toml. Check the name.")
        if resit := course.assignment(name).settings.resit:
            raise InputError(
                f"course.toml: weights: {name} is a resit, which counts as {resit.of}. Remove it."
            )
    if unweighted := [name for name in firsts if name not in weights]:
        raise InputError(f"course.toml: weights: add {unweighted[0]}, which is released. 0 leaves it out.")
    return weights


def _people(course: Course, registers: Mapping[str, Register]) -> Iterator[tuple[Student, bool]]:
    """Each person once, though a later roster may call them by a new id, and whether they have dropped."""
    rosters = [each.release.roster for each in registers.values()]
    course.refuse_unknown_ids()
    seen: set[str] = set()
    # One who has changed their id has both where they had the old one.
    for student in sorted((s for roster in rosters for s in roster.students), key=lambda s: -len(s.aliases)):
        same = [found for roster in rosters if (found := roster.find_again(student))]
        if seen.isdisjoint(ids := {each.id for each in same}):
            yield student, any(map(course.has_lost, same))
        seen |= ids


def _total(student: Student, weights: Mapping[str, float], registers: Mapping[str, Register]) -> Total:
    grades = {name: _grade(student, name, registers) for name in weights}
    owed = {name: grade.percent for name, grade in grades.items() if not grade.is_excused}
    known = {name: percent for name, percent in owed.items() if percent is not None}
    if not known or known != owed:
        return Total(student, grades, None)
    earned = sum(weights[name] * percent for name, percent in known.items())
    return Total(student, grades, earned / sum(weights[name] for name in known))


def _grade(student: Student, name: str, registers: Mapping[str, Register]) -> Grade:
    register = registers[name]
    if (person := register.release.roster.find_again(student)) is None:
        return Grade(None, "not released to them")
    resits, missed = [], ""
    for other, each in registers.items():
        resit, again = each.release.assignment.settings.resit, each.release.roster.find_again(student)
        if resit and resit.of == name and again:
            grade = _grade(student, other, registers)
            if grade.is_missing:
                missed = "the resit is not handed in"
            elif not grade.is_excused:
                resits.append(grade)
    if resits:
        # One that is unfinished may yet be the best.
        best = max(resits, key=lambda each: (each.percent is None, each.percent))
        return Grade(best.percent, f"resit {best.note}".strip())
    first = _graded(register, register.stored_standing(person.id))
    return replace(first, note=", and ".join(filter(None, (first.note, missed))))


def _graded(register: Register, standing: Standing) -> Grade:
    if standing.state is State.NOTHING_HANDED_IN:
        if _has_nobodys_work(register.ledger):
            return Grade(None, "an unmatched hand-in may be theirs")
        due = due_of(register.release, register.ledger, standing.student)
        return (
            Grade(None, "not due yet")
            if due and due.timestamp() > time.time()
            else Grade(0.0, standing.state, is_missing=True)
        )
    if standing.grade is None or standing.result is None:
        return Grade(None, standing.state, is_excused=standing.state is State.EXCUSED)
    return Grade(100 * standing.grade / (standing.result.max_score or 1))


def _has_nobodys_work(ledger: Ledger) -> bool:
    """A file that answers this assignment, or a row of answers from paper."""
    return any(
        each.subject in ledger.unmatched.kept or any(handin.paper for handin in ledger.chosen.values())
        for each in (unmatched(ledger) if ledger.unmatched.files else ())
    )
