"""A release: each student's variant and the test cases, fixed once and stored in the course."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from pcagrade.authoring.exercise import Variant, VariantDrift
from pcagrade.authoring.keys import answer_keys
from pcagrade.authoring.packing import pack, unpack
from pcagrade.course.assignment import Assignment
from pcagrade.course.folder import Course
from pcagrade.course.importer import author_errors
from pcagrade.course.library import digest_of, grader_digest
from pcagrade.errors import InputError
from pcagrade.files import reading, write_record
from pcagrade.grading.paper import Paper
from pcagrade.grading.parallel import available_cores, map_jobs
from pcagrade.parts.cases import Suite
from pcagrade.parts.keys import AnswerKey
from pcagrade.roster.people import Roster, Student


@dataclass(frozen=True)
class Entry:
    """One student's share of a release.

    `variants` holds, by exercise, the seed and digest that fix the variant, and its packed stated values and
    keys. `handouts` holds the digests of the code that this student was handed.
    """

    student: Student
    variants: Mapping[str, Mapping[str, Any]]
    handouts: tuple[str, ...] = ()

    def keys(self) -> dict[str, AnswerKey]:
        return {
            part: key for stored in self.variants.values() for part, key in unpack(stored["keys"]).items()
        }


def stored_variant(variant: Variant, keys: Mapping[str, AnswerKey]) -> dict[str, Any]:
    return {
        "seed": variant.seed,
        "digest": variant.digest,
        "stated": pack(variant.stated),
        "keys": pack(keys),
    }


@dataclass(frozen=True)
class MarkScheme:
    """What a class shares: enough, with one Entry, to mark a student on any machine."""

    assignment: Assignment
    packed_suites: Mapping[str, Any]
    proof_seed: int

    @cached_property
    def suites(self) -> dict[str, Suite]:
        return dict(unpack(dict(self.packed_suites)))

    def paper(self, entry: Entry, student: str | None = None) -> Paper:
        """`student` is whose work is marked, if that is not the entry's owner."""
        assignment = self.assignment
        variants = {
            name: Variant(exercise, stored["seed"], stored["digest"], unpack(stored["stated"]))
            for name, exercise in assignment.exercises.items()
            for stored in [entry.variants[name]]
        }
        return Paper(
            assignment.name,
            student or entry.student.id,
            variants,
            self.suites,
            assignment.misconceptions,
            entry.keys(),
            assignment.solutions,
            self.proof_seed,
        )


@dataclass(frozen=True)
class Release:
    """Seeds and cases never change. Keys and expected results follow the code that `computed_by` names."""

    scheme: MarkScheme
    id_column: str
    entries: Mapping[str, Entry]
    computed_by: str
    practice: tuple[str, ...] = ()
    handouts_digest: str = ""

    @property
    def assignment(self) -> Assignment:
        return self.scheme.assignment

    @cached_property
    def roster(self) -> Roster:
        return Roster(self.id_column, tuple(entry.student for entry in self.entries.values()))

    def entry(self, student: str) -> Entry:
        found = self.roster.find(student)
        if found is None:
            raise InputError(
                f"{student!r} is not on the roster of {self.assignment.name}. Check the id, or add the "
                "student to the roster and release again."
            )
        return self.entries[found.id]

    def save(self, course: Course) -> None:
        students = [
            {**vars(entry.student), "variants": entry.variants, "handouts": entry.handouts}
            for entry in self.entries.values()
        ]
        fields = {
            name: getattr(self, name) for name in ("id_column", "computed_by", "practice", "handouts_digest")
        }
        fields |= {
            "proof_seed": self.scheme.proof_seed,
            "benches": self.scheme.packed_suites,
            "students": students,
        }
        write_record(course.release_file(self.assignment.name), fields, durable=True)


def code_digest_of(assignment: Assignment) -> str:
    return digest_of(grader_digest(), assignment.content_digest, np.__version__)


def stored_release(course: Course, assignment: Assignment) -> Release | None:
    """The release as it was stored, with its keys brought up to date if the code has changed since."""
    if not course.release_file(assignment.name).exists():
        return None
    release = _read(course, assignment)
    if release.computed_by == code_digest_of(assignment):
        return release
    if not course.is_writable:
        return _recomputed(release)
    with course.locked():
        release = _recomputed(_read(course, assignment))
        release.save(course)
    return release


def _read(course: Course, assignment: Assignment) -> Release:
    with reading(course.release_file(assignment.name)) as stored:
        entries = {
            s["id"]: Entry(Student(s["id"], s["name"], s["aliases"]), s["variants"], tuple(s["handouts"]))
            for s in stored["students"]
        }
        return Release(
            MarkScheme(assignment, stored["benches"], stored["proof_seed"]),
            stored["id_column"],
            entries,
            stored["computed_by"],
            tuple(stored["practice"]),
            stored["handouts_digest"],
        )


def open_release(course: Course, name: str) -> Release:
    """The release of an assignment, ready to grade with."""
    assignment = course.assignment(name)
    release = stored_release(course, assignment)
    command = f"`pcagrade release {name} --roster FILE`"
    if release is None:
        raise InputError(f"{name} has not been released. Run {command} first.")
    unreleased = assignment.parts_with_cases.keys() - set(release.scheme.packed_suites)
    for entry in release.entries.values():
        unreleased |= assignment.exercises.keys() - entry.variants.keys()
    if unreleased:
        raise InputError(
            f"{', '.join(sorted(unreleased))} was added after {name} was released. Run {command}."
        )
    return release


def _recomputed(release: Release) -> Release:
    assignment = release.assignment
    try:
        entries = map_jobs(
            partial(_recomputed_entry, assignment), release.entries.values(), available_cores()
        )
        by_id = {entry.student.id: entry for entry in entries}
    except VariantDrift as drift:
        raise InputError(
            f"{assignment.name}: {drift} Undo that change, or copy assignments/{assignment.name}.toml "
            "to a new "
            "name and release that."
        ) from drift
    suites = dict(release.scheme.packed_suites)
    for part in assignment.parts_with_cases.values():
        if part.id in suites:
            cases = release.scheme.suites[part.id].cases
            suites[part.id] = pack(part.suite_of(assignment.answers[part.id], cases))
    return replace(
        release,
        scheme=replace(release.scheme, packed_suites=suites),
        entries={student: by_id[student] for student in release.entries},
        computed_by=code_digest_of(assignment),
    )


@author_errors()
def _recomputed_entry(assignment: Assignment, entry: Entry) -> Entry:
    variants = dict(entry.variants)
    for name in variants.keys() & assignment.exercises.keys():
        variant = Variant(assignment.exercises[name], variants[name]["seed"], variants[name]["digest"])
        variants[name] = stored_variant(variant, answer_keys(variant, assignment.solutions[name]))
    return replace(entry, variants=variants)
