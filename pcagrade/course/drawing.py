"""Deciding everything random in a release: variants for new students, and cases for new functions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from pcagrade.authoring.cases import Bench, build_bench, draw_cases
from pcagrade.authoring.keys import fair_variant
from pcagrade.authoring.packing import pack
from pcagrade.course.assignment import Assignment
from pcagrade.course.checks import bench_problems, variant_problems
from pcagrade.course.folder import Secret
from pcagrade.course.library import author_errors
from pcagrade.course.release import Entry, Release, Rubric, code_digest_of, stored_variant
from pcagrade.course.roster import Roster
from pcagrade.errors import AuthorError, InputError
from pcagrade.grading.parallel import map_jobs
from pcagrade.ids import match_key

_MAX_BENCH_DRAWS = 12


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
        Rubric(assignment, {}, secret.seed(assignment.name, "proofs")),
        roster.id_column,
        {},
        code_digest_of(assignment),
    )
    entries = _with_roster(release, roster)
    benches = dict(release.rubric.packed_benches)
    functions = [part_id for part_id in assignment.functions if part_id not in benches]
    benches |= sorted(map_jobs(partial(_packed_bench, assignment, secret), functions, processes))
    lacking = [entry for entry in entries.values() if assignment.exercises.keys() - entry.variants.keys()]
    for entry in map_jobs(partial(with_variants, assignment, secret), lacking, processes):
        entries[entry.student.id] = entry
        advance()
    return replace(
        release,
        rubric=replace(release.rubric, packed_benches=benches),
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
        if problems := variant_problems(variant, solution, keys):
            raise AuthorError(f"Exercise {name!r} fails its own check: {problems[0]}.")
        assignment.prompts.question(variant)
        variants[name] = stored_variant(variant, keys)
    return replace(entry, variants=variants)


@author_errors()
def fair_bench(assignment: Assignment, secret: Secret, part_id: str) -> Bench:
    """The first draw of cases on which the model passes and every known mistake is caught and named."""
    part, model = assignment.functions[part_id], assignment.answers[part_id]
    for attempt in range(_MAX_BENCH_DRAWS):
        cases = draw_cases(part, model, partial(secret.seed, assignment.name, "cases", part_id, attempt))
        bench = build_bench(part, model, cases)
        problem = next(bench_problems(part, model, bench, assignment.misconceptions), None)
        if problem is None:
            return bench
    raise AuthorError(f"No fair cases for {part_id!r} in {_MAX_BENCH_DRAWS} draws; in the last, {problem}.")


def _packed_bench(assignment: Assignment, secret: Secret, part_id: str) -> tuple[str, Any]:
    return part_id, pack(fair_bench(assignment, secret, part_id))
