"""Select-the-true-statements parts, drawn from a pool."""

import re
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from string import ascii_lowercase
from typing import Any

from numpy.random import RandomState

from pcagrade.parts.base import Question, Render
from pcagrade.parts.forms import describe
from pcagrade.parts.keys import AnswerKey
from pcagrade.parts.value import Value
from pcagrade.parts.verdicts import Misconception, Status, Verdict, WrongForm, correct
from pcagrade.plain import Record


def draw_statements(rng: RandomState, pool: Mapping[str, str], count: int = 5) -> Record:
    """`count` statements from a pool of id → text, lettered from a. Students can read the ids."""
    ids = list(pool)
    drawn = [ids[index] for index in rng.permutation(len(ids))[:count]]
    return Record({ascii_lowercase[i]: Record(id=name, text=pool[name]) for i, name in enumerate(drawn)})


@dataclass(frozen=True)
class Truths:
    """Whether each statement in a pool is true, as a bool or a function of the given values.

    `mistakes` maps a statement's id to the misconception behind misjudging it; `why` to its explanation.
    """

    truths: Mapping[str, bool | Callable[[Record], Any]]
    _: KW_ONLY
    mistakes: Mapping[str, Misconception] = field(default_factory=dict)
    why: Mapping[str, str] = field(default_factory=dict)

    def holds(self, statement: str, given: Record) -> bool:
        truth = self.truths[statement]
        return bool(truth(given) if callable(truth) else truth)

    @property
    def misconceptions(self) -> list[Misconception]:
        return list(self.mistakes.values())


@dataclass(frozen=True)
class Statements(Value):
    """The letters of the true statements. The generator gives the statements under this part's id."""

    private_half = Truths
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

    def drawn_text(self, stated: Record, render: Render) -> str:
        return "\n".join(
            f"- **({letter})** {statement.text}" for letter, statement in stated[self.id].items()
        )

    def key(self, private: Truths, working: Record) -> AnswerKey:
        drawn = working[self.id]
        true = {letter for letter in drawn if private.holds(drawn[letter].id, working)}
        flips = tuple(
            (private.mistakes[statement.id].code, "".join(sorted(true ^ {letter})))
            for letter, statement in drawn.items()
            if statement.id in private.mistakes
        )
        return AnswerKey("".join(sorted(true)), flips)

    def unfairness(self, key: AnswerKey, working: Record) -> str | None:
        true, count = len(key.value), len(working[self.id])
        if min(true, count - true) < (2 if count > 3 else 1):
            return f"{self.id} has too few true statements or too few false ones"
        return super().unfairness(key, working)

    def explained(self, question: Question) -> str:
        assert question.key is not None
        return "\n".join(
            f"- **({letter})** {letter in question.key.value}. {question.private.why.get(statement.id, '')}"
            for letter, statement in question.stated[self.id].items()
        )
