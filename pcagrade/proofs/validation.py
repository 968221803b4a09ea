"""Checks that a theorem is true, needs a proof, and can be marked fairly."""

from collections.abc import Iterator

from pcagrade.errors import AuthorError
from pcagrade.proofs.arithmetic import as_matrix, is_diagonal
from pcagrade.proofs.claim import Claim
from pcagrade.proofs.evaluation import Evaluator, World
from pcagrade.proofs.report import Meaningless
from pcagrade.proofs.symbols import Structure, Symbol
from pcagrade.proofs.worlds import Justification, Worlds, holds, worlds_of


def validate(claim: Claim, seed: int) -> None:
    try:
        problem = next(_problems(worlds_of(claim, seed)), None)
    except Meaningless as flaw:
        problem = flaw.message
    if problem:
        raise AuthorError(f"Theorem {claim.name}: {problem}")


def _problems(worlds: Worlds) -> Iterator[str]:
    claim = worlds.claim
    if not Evaluator().agree(worlds.true, claim.start, claim.goal):
        yield "the start does not equal the goal, even with every fact."
    for each in (Justification((), worlds.free, frozenset()), *worlds.justifications):
        allowed = each.reason or "algebra"
        if Evaluator().agree(each.world, claim.start, claim.goal):
            yield f"one step proves it, by {allowed}."
        for rule in claim.rules:
            if rule not in each.rules and holds(rule, each.world):
                yield f"{rule.text} already follows from {allowed}. Drop it, or join them in one fact."
        for symbol in claim.vocabulary.variables:
            if not _has_structure(symbol, each.world):
                yield f"making {allowed} true leaves {symbol.name} no longer {symbol.structure}."
    for route, lacking in zip(claim.routes, worlds.lacking, strict=True):
        for rule, world in zip(route, lacking, strict=True):
            if world is None:
                yield f"the claim seems to hold without {rule.text}. List the needed facts in `routes`."


def _has_structure(symbol: Symbol, world: World) -> bool:
    matrix = as_matrix(world.values[symbol.name])
    if symbol.structure == Structure.POSITIVE:
        return is_diagonal(matrix) and all(matrix[index, index] > 0 for index in range(matrix.nrows()))
    return symbol.structure == Structure.GENERAL or matrix == matrix.transpose()
