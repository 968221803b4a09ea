"""Finds matrices small enough to check by hand, on which every fact holds and a step fails."""

from functools import lru_cache
from itertools import combinations
from random import Random

from flint import fmpq

from pcagrade.proofs.arithmetic import Exact, equal
from pcagrade.proofs.claim import Claim
from pcagrade.proofs.evaluation import Evaluator, World
from pcagrade.proofs.expression import Expression, names_in
from pcagrade.proofs.report import Meaningless
from pcagrade.proofs.sampling import SMALL_SAMPLES, SmallSampler, Space
from pcagrade.proofs.symbols import SAMPLES
from pcagrade.proofs.worlds import draw_free, draw_true

_DRAWS_PER_LAYOUT = 6
_LONGEST = 500


def counterexample(claim: Claim, first: Expression, second: Expression) -> str | None:
    """A sentence, which does not depend on the secret seed and so reveals nothing of it."""
    evaluator = Evaluator()
    used = names_in(first, second)
    shown = [
        *claim.vocabulary.sizes,
        *(each.name for each in claim.vocabulary.variables if each.name in used),
    ]
    for worlds in _small_worlds(claim):
        sentences = []
        for world in worlds:
            try:
                left, right = evaluator.value(world, first), evaluator.value(world, second)
            except Meaningless:
                continue
            if not equal(left, right) and max(len(_text(left)), len(_text(right))) < _LONGEST:
                values = ", ".join(f"{name} = {_text(world.values[name])}" for name in shown)
                sides = f"the left side is {_side(left, right)} but the right side is {_side(right, left)}"
                sentences.append(f"With {values}, {sides}.")
        if sentences:
            return min(sentences, key=len)
    return None


@lru_cache(maxsize=64)
def _small_worlds(claim: Claim) -> list[list[World]]:
    """Worlds with every fact, grouped by their sizes, the smallest first."""
    sizes = [size for size in claim.vocabulary.sizes if size != SAMPLES]
    groups = []
    for lengths in combinations(range(1, max(SMALL_SAMPLES, len(sizes) + 1)), len(sizes)):
        if lengths == (1,):
            continue
        space = Space({SAMPLES: SMALL_SAMPLES, **dict(zip(sizes, lengths, strict=True))}, {})
        samplers = [SmallSampler(space, Random(draw)) for draw in range(_DRAWS_PER_LAYOUT)]
        drawn = [draw_true(claim, draw_free(claim, sampler), sampler) for sampler in samplers]
        groups.append([world for world in drawn if world])
    return groups


def _side(value: Exact, other: Exact) -> str:
    return (
        f"{value} I"
        if isinstance(value, fmpq) and value != 0 and not isinstance(other, fmpq)
        else _text(value)
    )


def _text(value: Exact) -> str:
    if isinstance(value, fmpq):
        return str(value)
    return "[" + ", ".join("[" + ", ".join(map(str, row)) + "]" for row in value.tolist()) + "]"
