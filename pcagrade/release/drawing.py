"""Deciding everything random in a release: variants for new students, and cases for new functions."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from pcagrade.authoring.keys import fair_variant
from pcagrade.authoring.packing import pack, unpack
from pcagrade.course.assignment import Assignment
from pcagrade.course.folder import Secret
from pcagrade.course.importer import author_errors
from pcagrade.errors import InputError
from pcagrade.grading.parallel import map_jobs
from pcagrade.ids import match_key
from pcagrade.release.stored import Entry, MarkScheme, Release, StoredRelease, StoredVariant, computed_by
from pcagrade.roster.people import Student


def empty_release(assignment: Assignment, id_column: str, secret: Secret) -> Release:
    seed = secret.seed(assignment.name, "proofs")
    return Release(assignment, StoredRelease(id_column=id_column, proof_seed=seed, **computed_by(assignment)))


def extend_release(
    release: Release,
    students: Sequence[Student],
    secret: Secret,
    processes: int,
    advance: Callable[[], object] = lambda: None,
) -> Release:
    """With whatever the class and the assignment have gained. Nothing in it is drawn again."""
    with author_errors():
        data = release.assignment.library.frozen_data(release.assignment.exercises, with_held_out=True)
    release = Release.of(release.assignment, release.changed(data=data | release.stored.data).stored)
    assignment, entries = release.assignment, dict(release.papers)
    for student in students:
        earlier = entries.get(student.id, Entry(student=student))
        entries[student.id] = earlier.model_copy(update={"student": student, "is_spare": False})
    suites = dict(release.stored.suites)
    new_parts = [part for part in assignment.parts_with_cases if part not in suites]
    suites |= sorted(map_jobs(partial(_packed_suite, assignment, secret), new_parts, processes))
    lacking = [entry for entry in entries.values() if assignment.exercises.keys() - entry.variants.keys()]
    draw = partial(with_variants, assignment, secret, editions=release.editions)
    groups = release.changed(entries).groups
    for entry in map_jobs(draw, lacking, processes):
        entries[entry.student.id] = entry
        advance()
    # What is new to a member is what the group has already, or else what its first member has just drawn.
    for entry in (each for each in lacking if each.student.id in groups):
        shared: dict[str, StoredVariant] = {}
        for drawn in (entries, release.papers):
            for member in reversed(groups[entry.student.id]):
                shared |= drawn[member].variants if member in drawn else {}
        entries[entry.student.id] = entry.model_copy(update={"variants": {**shared, **entry.variants}})
    return release.changed(entries, suites=suites)


def reworded(release: Release, processes: int) -> Release:
    """With each student's statements in the words that the pools have now."""
    entries = map_jobs(partial(_reworded_entry, release.scheme), release.stored.entries, processes)
    return release.changed({entry.student.id: entry for entry in entries})


@author_errors()
def _reworded_entry(scheme: MarkScheme, entry: Entry) -> Entry:
    variants = {
        name: StoredVariant.of(variant.reworded(), unpack(entry.variants[name].keys))
        for name, variant in scheme.variants(entry).items()
    }
    return entry.with_variants(variants)


@author_errors()
def with_variants(
    assignment: Assignment, secret: Secret, entry: Entry, editions: Mapping[str, int] | None = None
) -> Entry:
    """`editions` are those of the rest of the class, which a student who joins late gets too."""
    variants = dict(entry.variants)
    for name, exercise in assignment.exercises.items():
        if name in variants:
            continue
        solution = assignment.solutions[name]
        solution = solution.in_edition((editions or {}).get(name, solution.edition))
        seed_for = partial(secret.seed, assignment.name, match_key(entry.student.id), name)
        try:
            with author_errors():
                variant, keys = fair_variant(exercise, solution, seed_for)
        except (ValueError, TypeError, LookupError) as error:
            if not exercise.settings:
                raise
            raise InputError(
                f"assignments/{assignment.name}.toml: exercise {name!r} cannot use its settings ({error}). "
                "Check their values."
            ) from error
        assignment.prompts.question(variant)
        variants[name] = StoredVariant.of(variant, keys)
    return entry.with_variants(variants)


def _packed_suite(assignment: Assignment, secret: Secret, part_id: str) -> tuple[str, Any]:
    return part_id, pack(assignment.draw_suite(part_id, secret.seed))
