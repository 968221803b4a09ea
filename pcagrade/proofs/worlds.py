"""Worlds: random matrices on which chosen facts hold, and no others.

Where every fact holds, the start already equals the goal, so any jump would pass. A step is therefore
judged where only its own fact holds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations
from random import Random

from flint import fmpq

from pcagrade.errors import AuthorError
from pcagrade.proofs.arithmetic import Exact, Undefined, as_value, multiply
from pcagrade.proofs.claim import Claim, Rule, Rules
from pcagrade.proofs.evaluation import Evaluator, World
from pcagrade.proofs.expression import names_in
from pcagrade.proofs.recipes import Orthonormal
from pcagrade.proofs.sampling import Sampler, generic_space
from pcagrade.proofs.symbols import SCALAR, Structure, Symbol

_PASSES = 4


@dataclass(frozen=True)
class Justification:
    """Facts that one step may use, their world, and the symbols on which it departs from plain algebra."""

    rules: Rules
    world: World
    changed: frozenset[str]

    @property
    def reason(self) -> str:
        return " and ".join(rule.text for rule in self.rules)


def holds(rule: Rule, world: World) -> bool:
    evaluator = Evaluator()
    return all(evaluator.agree(world, rule.sides[0], side) for side in rule.sides[1:])


def _draw_symbol(symbol: Symbol, sampler: Sampler) -> Exact:
    if symbol.structure == Structure.POSITIVE:
        return as_value(sampler.positive(symbol.shape[0], symbol.floor))
    matrix = sampler.matrix(*symbol.shape)
    return as_value(matrix.transpose() * matrix if symbol.structure == Structure.SYMMETRIC else matrix)


def draw_free(claim: Claim, sampler: Sampler) -> World:
    """A world with no fact."""
    space, vocabulary = sampler.space, claim.vocabulary
    values: dict[str, Exact] = {size: fmpq(space.count(size)) for size in vocabulary.sizes}
    world = World(space, values | {each.name: _draw_symbol(each, sampler) for each in vocabulary.variables})
    for name, model in claim.likenesses:
        used = [each for each in vocabulary.variables if each.name in names_in(model)]
        unrelated = world.with_values({each.name: _draw_symbol(each, sampler) for each in used})
        world = world.with_values({name: Evaluator().value(unrelated, model)})
    return world


def settle(world: World, rules: Rules, sampler: Sampler) -> World | None:
    """Mend broken facts in turn until all hold. None if they keep undoing one another."""
    # An orthonormal symbol is drawn afresh, which would undo whatever was built on it.
    ordered = sorted(rules, key=lambda rule: not isinstance(rule.recipe, Orthonormal))
    mended: list[Rule] = []
    try:
        for _ in range(_PASSES):
            before = len(mended)
            for rule in ordered:
                if not holds(rule, world):
                    world = world.with_values(rule.recipe.apply(world, sampler))
                    mended.append(rule)
            if len(mended) == before:
                return world
    except (ZeroDivisionError, Undefined):
        pass
    return None


def draw_true(claim: Claim, free: World, sampler: Sampler) -> World | None:
    """A world with every fact."""
    world = free
    try:
        for recipe in claim.witness:
            world = world.with_values(recipe.apply(world, sampler))
    except (ZeroDivisionError, Undefined):
        return None
    return settle(world, claim.rules, sampler)


class Worlds:
    """Every world of one claim and seed."""

    def __init__(self, claim: Claim, seed: int):
        self.claim = claim
        self._seed = seed
        self._space = generic_space(claim.vocabulary.sizes, Random(f"{seed} sizes"))
        self.free = draw_free(claim, self._sampler("free"))
        self.true = self._required(draw_true(claim, self.free, self._sampler("true")), claim.rules)
        groups = [*((rule,) for rule in claim.rules), *claim.together]
        self.justifications = tuple(map(self._justification, groups))

    def _sampler(self, purpose: str) -> Sampler:
        return Sampler(self._space, Random(f"{self._seed} {purpose}"))

    def _required(self, world: World | None, rules: Rules) -> World:
        if world is None:
            facts = ", ".join(rule.text for rule in rules)
            raise AuthorError(
                f"Theorem {self.claim.name}: found no matrices that satisfy {facts}. "
                "Check each Solved assignment, or give a witness."
            )
        return world

    def _justification(self, rules: Rules) -> Justification:
        world = self._required(settle(self.free, rules, self._sampler(rules[0].text)), rules)
        changed = [name for name, value in world.values.items() if value is not self.free.values[name]]
        return Justification(rules, world, frozenset(changed))

    @cached_property
    def twin(self) -> World:
        """A second free world, which shares only the numbers that no fact constrains."""
        bound = names_in(*(side for rule in self.claim.rules for side in rule.sides))
        numbers = [each.name for each in self.claim.vocabulary.variables if each.shape == SCALAR]
        shared = {name: self.free.values[name] for name in numbers if name not in bound}
        return draw_free(self.claim, self._sampler("twin")).with_values(shared)

    @cached_property
    def lacking(self) -> tuple[tuple[World | None, ...], ...]:
        """For each fact of each route, a world where the rest of the route holds but the claim fails."""
        return tuple(tuple(self._without(rule, route) for rule in route) for route in self.claim.routes)

    def _without(self, missing: Rule, route: Rules) -> World | None:
        rest = tuple(rule for rule in route if rule is not missing)
        sampler = self._sampler(f"without {missing.text}")
        for candidate in self._departures(missing, route, sampler):
            world = settle(candidate, rest, sampler)
            if world and not Evaluator().agree(world, self.claim.start, self.claim.goal):
                return world
        return None

    def _departures(self, missing: Rule, route: Rules, sampler: Sampler) -> Iterator[World]:
        """The free world and then, for facts that settle only with a witness, the true world stretched."""
        yield self.free
        in_route = names_in(*(side for rule in route for side in rule.sides))
        variables = self.claim.vocabulary.variables
        base = self.true.with_values(
            {v.name: self.free.values[v.name] for v in variables if v.name not in in_route}
        )
        names = [each.name for each in variables if each.name in in_route]
        involved = names_in(*missing.sides)
        yield from (base.with_values({name: self.free.values[name]}) for name in names if name in involved)
        stretch = fmpq(sampler.random.randrange(2, 2**12) ** 4)
        stretches = [{name: stretch} for name in names]
        stretches += [{a: stretch, b: stretch**sign} for a, b in combinations(names, 2) for sign in (1, -1)]
        for factors in stretches:
            if involved.intersection(factors):
                yield base.with_values(
                    {name: multiply(by, base.values[name]) for name, by in factors.items()}
                )


@lru_cache(maxsize=128)
def worlds_of(claim: Claim, seed: int) -> Worlds:
    return Worlds(claim, seed)
