"""Deciding everything random in a release: variants for new students, and cases for new functions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from pcagrade.authoring.keys import fair_variant
from pcagrade.authoring.packing import pack
from pcagrade.course.assignment import Assignment
from pcagrade.course.folder import Secret
from pcagrade.course.importer import author_errors
from pcagrade.errors import InputError
from pcagrade.grading.parallel import map_jobs
from pcagrade.ids import match_key
from pcagrade.release.stored import Entry, MarkScheme, Release, code_digest_of, stored_variant
from pcagrade.roster.people import Roster


def extend_release(
    earlier: Release | None,
    assignment: Assignment,
    roster: Roster,
    secret: Secret,
    processes: int,
    advance: Callable[[], object] = lambda: None,
) -> Release:
    """`earlier`, with whatever the roster and the assignment have gained. Nothing in it is drawn again."""
    release = earlier or Release(
        MarkScheme(assignment, {}, secret.seed(assignment.name, "proofs")),
        roster.id_column,
        {},
        code_digest_of(assignment),
    )
    entries = _with_roster(release, roster)
    suites = dict(release.scheme.packed_suites)
    functions = [part_id for part_id in assignment.parts_with_cases if part_id not in suites]
    suites |= sorted(map_jobs(partial(_packed_suite, assignment, secret), functions, processes))
    lacking = [entry for entry in entries.values() if assignment.exercises.keys() - entry.variants.keys()]
    for entry in map_jobs(partial(with_variants, assignment, secret), lacking, processes):
        entries[entry.student.id] = entry
        advance()
    return replace(
        release,
        scheme=replace(release.scheme, packed_suites=suites),
        entries=entries,
    )


def _with_roster(release: Release, roster: Roster) -> dict[str, Entry]:
    """A student keeps their first id. A new one, as after a change of name, becomes an alias."""
    entries = dict(release.entries)
    ids = {match_key(student): student for student in entries}
    listed = {match_key(student.id) for student in roster.students}
    for student in roster.students:
        known, aliases = ids.get(match_key(student.id)), student.aliases
        if known is None:
            aliases = {roster.id_column: student.id, **aliases}
            found = (release.roster.find_in(column, value) for column, value in aliases.items())
            former = {each.id for each in found if each and match_key(each.id) not in listed}
            known = former.pop() if len(former) == 1 else None
        if known is None:
            entries[student.id] = Entry(student, {})
        else:
            listed.add(match_key(known))
            before = entries[known].student
            current = replace(before, name=student.name or before.name, aliases=before.aliases | aliases)
            entries[known] = replace(entries[known], student=current)
    return entries


@author_errors()
def with_variants(assignment: Assignment, secret: Secret, entry: Entry) -> Entry:
    variants = dict(entry.variants)
    for name, exercise in assignment.exercises.items():
        if name in variants:
            continue
        solution = assignment.solutions[name]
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
        variants[name] = stored_variant(variant, keys)
    return replace(entry, variants=variants)


def _packed_suite(assignment: Assignment, secret: Secret, part_id: str) -> tuple[str, Any]:
    return part_id, pack(assignment.draw_suite(part_id, secret.seed))
