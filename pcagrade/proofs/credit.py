"""Partial credit: how many facts the gap that remains can do without."""

from pcagrade.proofs.argument import Argument, Term

CAP = 0.5


def partial_credit(argument: Argument) -> float:
    """The share of a route's facts that the proof has discharged, working from either end.

    A fact is discharged when something shown equal to the start matches something shown equal to the goal
    in a world that lacks it. Merely using a fact, as in multiplying by `Q^T Q`, closes none of the gap.
    """
    if argument.joined(argument.start, argument.goal):
        return CAP
    fronts, backs = _reached(argument, argument.start), _reached(argument, argument.goal)
    if len(fronts) == len(backs) == 1:
        return 0.0
    best = max(
        sum(argument.agree(world, front, back) for world in lacking if world) / len(lacking)
        for lacking in argument.worlds.lacking
        for front in fronts
        for back in backs
    )
    return min(CAP, best)


def _reached(argument: Argument, end: Term) -> list[Term]:
    """The end and the distinct forms joined to it, less those that copying out a fact would give."""
    copied = [argument.term(side) for rule in argument.worlds.claim.rules for side in rule.sides]
    reached = [end]
    for term in argument.shown_equal_to(end):
        if not any(argument.same(term, other) for other in (*reached, *copied)):
            reached.append(term)
    return reached
