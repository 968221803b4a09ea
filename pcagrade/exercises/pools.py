"""How the bundled exercises draw their statements and quiz questions."""

from collections.abc import Mapping, Sequence

from numpy.random import RandomState

from pcagrade.authoring import Record, draw_statements, draw_twins, edition_of

# Statements about the student's own numbers, and general ones.
Twins = tuple[Mapping[str, str], Mapping[str, str]]
# No list of wordings can settle these, so they are at least half of what is asked.
_OWN_COUNT = 3


def draw_question(rng: RandomState, questions: Sequence[str], uneven: str) -> str:
    """Only the first edition asks the `uneven` one, which takes another idea or more steps than the rest."""
    return str(rng.choice([each for each in questions if each != uneven or edition_of(rng) == 1]))


def draw_claims(rng: RandomState, twins: Twins, first_edition: Mapping[str, str], count: int = 5) -> Record:
    if edition_of(rng) == 1:
        return draw_statements(rng, first_edition, count)
    own, general = twins
    return draw_twins(rng, (own, _OWN_COUNT), (general, count - _OWN_COUNT))
