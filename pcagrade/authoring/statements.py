"""Select-the-true-statements parts, drawn from a pool."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

from numpy.random import RandomState

from pcagrade.authoring.forms import describe
from pcagrade.authoring.values import Value
from pcagrade.authoring.verdicts import Status, Verdict, WrongForm, correct
from pcagrade.plain import Record


def draw_statements(rng: RandomState, pool: Mapping[str, str], count: int = 5) -> Record:
    """`count` statements from a pool of id → text, lettered from a. Students can read the ids."""
    ids = list(pool)
    drawn = [ids[index] for index in rng.permutation(len(ids))[:count]]
    return Record({ascii_lowercase[i]: Record(id=name, text=pool[name]) for i, name in enumerate(drawn)})


@dataclass(frozen=True)
class Statements(Value):
    """The letters of the true statements. The generator gives the statements under this part's id."""

    form = (
        'the letters of all the true statements, as in `"ac"`. Each false one ticked cancels '
        "credit for the true ones, so ticking all or none earns nothing"
    )

    def read(self, answer: Any, given: Record) -> str:
        if isinstance(answer, list | tuple | set) and all(isinstance(item, str) for item in answer):
            answer = " ".join(answer)
        if not isinstance(answer, str):
            raise WrongForm(f'Expected letters in quotes, as in "ac", but found {describe(answer)}.')
        letters = set(re.sub(r"\b(and|none)\b|[\W_]", "", answer.casefold()))
        if not letters <= set(given[self.id]):
            raise WrongForm(f'Use only the letters {", ".join(given[self.id])}, as in "ac".')
        return "".join(sorted(letters))

    def judge(self, value: str, key: str, given: Record) -> Verdict:
        if value == key:
            return correct()
        count = len(given[self.id])
        if len(value) in (0, count):
            return Verdict(Status.WRONG, "Ticking all of the statements, or none, earns nothing.")
        hits = len(set(value) & set(key))
        credit = hits / len(key) - (len(value) - hits) / (count - len(key))
        hint = "For each statement, look for a reason or a counterexample."
        if credit < 1e-9:
            return Verdict(Status.WRONG, "These are not the true statements.", hint=hint)
        return Verdict(
            Status.PARTIAL, "You judged some of the statements rightly, but not all.", credit, hint
        )
