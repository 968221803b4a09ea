"""A stock: practice on an exercise whose solution has to stay private, as other numbers and plain data."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from functools import partial
from itertools import islice
from typing import Any, cast

from pcagrade.authoring import Exercise, Record, Solution
from pcagrade.authoring.exercise import Variant
from pcagrade.authoring.keys import fair_variant
from pcagrade.authoring.packing import pack
from pcagrade.course.assignment import Assignment, single_exercise
from pcagrade.course.folder import Secret
from pcagrade.course.importer import author_errors
from pcagrade.course.kit import Stock, StockVariant, draw_practice_cases
from pcagrade.errors import InputError
from pcagrade.files import digest_of
from pcagrade.grading.paper import Paper
from pcagrade.ids import match_key
from pcagrade.parts.base import Part
from pcagrade.parts.keys import AnswerKey
from pcagrade.parts.value import Value
from pcagrade.release.stored import Release, StoredVariant

SIZE = 20
_MOST_DRAWS = 300
Drawn = tuple[Variant, dict[str, AnswerKey]]


def numbers_of(variant: Variant) -> str:
    """A digest that two variants share if they differ at most in their statements."""
    pooled = _pooled(variant)
    stated = Record({name: value for name, value in variant.stated.items() if name not in pooled})
    return digest_of(variant.exercise.name, variant.digest if _has_a_dataset(stated) else pack(stated))


def _pooled(variant: Variant) -> list[str]:
    """The given values that are statements from a pool."""
    dealt = [pack(draw.statements) for draw in variant.dealt]
    return [name for name, value in variant.stated.items() if pack(value) in dealt]


def _has_a_dataset(stated: Any) -> bool:
    if isinstance(stated, Record):
        return list(stated) == ["shape"] or any(map(_has_a_dataset, stated.values()))
    return isinstance(stated, list) and any(map(_has_a_dataset, stated))


def _new_variants(
    exercise: Exercise, solution: Solution, seed_for: Callable[..., int], taken: Set[str]
) -> Iterator[Drawn]:
    seen = set(taken)
    for number in range(_MOST_DRAWS):
        variant, keys = fair_variant(exercise, solution, partial(seed_for, number))
        if (numbers := numbers_of(variant)) not in seen:
            seen.add(numbers)
            yield variant, keys


@author_errors()
def draw_stock(name: str, release: Release, classes: Sequence[Release], secret: Secret) -> Stock:
    """On numbers that no student of `classes` has. Every release of a course draws the same ones."""
    practised = single_exercise(name, release.assignment.library)
    exercise, solution = practised.exercises[name], practised.solutions[name]
    solution = solution.in_edition(min(each.editions.get(name, solution.edition) for each in classes))
    taken = {
        numbers_of(variant)
        for each in classes
        for entry in each.entries.values()
        if (variant := each.scheme.variants(entry).get(name))
    }
    refusal = f"assignments/{release.assignment.name}.toml: {name!r} cannot be released for practice yet"
    cure = "Take it out of `practice` until the assignment that grades it has show_solutions = true."
    seed_for = partial(secret.seed, "practice stock", name)
    first = fair_variant(exercise, solution, seed_for)
    # With no key, other numbers give nothing away, and a proof may have no others.
    has_keys = first[1].keys() - set(_pooled(first[0]))
    drawn = list(islice(_new_variants(exercise, solution, seed_for, taken if has_keys else set()), SIZE))
    if not drawn:
        raise InputError(f"{refusal}: every variant of it is some student's own. {cure}")
    parts = [part for part in exercise.parts if not _is_withheld(part, drawn)]
    if not parts:
        raise InputError(f"{refusal}: its answers hold for every student's numbers. {cure}")
    suites = {
        part.id: (release.scheme.suites.get(part.id) or draw_practice_cases(practised, part.id)).public_half()
        for part in parts
        if part.has_cases
    }
    keys = [key for _, keys in drawn for part in parts if (key := keys.get(part.id))]
    codes = {code for key in keys for code, _ in key.mistaken}
    codes |= {code for suite in suites.values() for code, _ in suite.mistaken}
    return Stock(
        omit=[part.id for part in exercise.parts if part not in parts],
        variants=[_written_out(practised, parts, *each) for each in drawn],
        benches=pack(suites),
        misconceptions=[
            (m.code, m.title, m.hint) for m in practised.misconceptions.values() if m.code in codes
        ],
    )


def _is_withheld(part: Part, drawn: Sequence[Drawn]) -> bool:
    """Whether nothing here could mark it, or its key would be a student's own too."""
    variant, keys = drawn[0]
    if part.id not in keys:
        return part.by_hand
    if part.id in _pooled(variant):
        return True
    values = [keys[part.id].value for _, keys in drawn]
    fits = max(sum(cast(Value, part).matches(value, key) for key in values) for value in values)
    # A choice among a few answers repeats by its nature. A measurement that repeats hardly varies.
    is_measured = len({repr(value) for value in values}) > len(values) / 2
    return fits > max(1, len(values) / 2 if is_measured else len(values) - 1)


def _written_out(
    practised: Assignment, parts: Sequence[Part], variant: Variant, keys: Mapping[str, AnswerKey]
) -> StockVariant:
    name, solved = variant.exercise.name, [part for part in parts if part.id in keys]
    introduction, explained = "", {}
    if solved:
        paper = Paper(name, "", {name: variant.narrowed(solved)}, {}, {}, keys, practised.solutions)
        worked = practised.prompts.worked(paper, name)
        # Beside a function or a proof, the introduction may be its key step.
        introduction, explained = worked.introduction * (len(solved) == len(parts)), dict(worked.parts)
    return StockVariant(
        seed=variant.seed,
        digest=variant.digest,
        dealt=pack(variant.dealt),
        numbers=numbers_of(variant) if solved else "",
        keys=pack({part.id: keys[part.id] for part in solved}),
        introduction=introduction,
        worked=explained,
    )


@author_errors()
def clear_of(posted: Set[str], release: Release, earlier: Release, secret: Secret) -> Release:
    """With each new variant drawn again if its numbers are among those of a stock that is posted already."""
    assignment, entries = release.assignment, {}
    for student, entry in release.papers.items() if posted else ():
        handed_out = earlier.papers[student].variants if student in earlier.papers else {}
        for name, variant in release.scheme.variants(entry).items():
            if name in handed_out or numbers_of(variant) not in posted:
                continue
            seed_for = partial(
                secret.seed, assignment.name, match_key(release.groups.get(student, [student])[0]), name
            )
            solution = assignment.solutions[name].in_edition(release.editions[name])
            other = next(_new_variants(variant.exercise, solution, seed_for, posted), None)
            if other is None:
                raise InputError(
                    f"assignments/{assignment.name}.toml: every variant of {name!r} has gone out for "
                    "practice. Change its settings, or use another exercise."
                )
            entry = entry.with_variants({name: StoredVariant.of(*other)})
            entries[student] = entry
    return release.changed(entries)
