"""Select-the-true-statements parts, drawn from a pool."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from string import ascii_lowercase
from typing import Any

from numpy.random import RandomState

from pcagrade.maths.sampling import seed_words
from pcagrade.parts.base import Question, Render
from pcagrade.parts.forms import describe
from pcagrade.parts.keys import AnswerKey
from pcagrade.parts.value import Value
from pcagrade.parts.verdicts import Misconception, Status, Verdict, WrongForm, correct
from pcagrade.plain import Record


class Dealer(RandomState):
    """The generator of one variant. It notes each draw of statements, and can repeat `earlier` ones.

    A repeated draw uses up the same random numbers however the pool has changed, so no other value moves.
    With `reword`, a statement that is still in the pool takes its text from there.
    """

    def __init__(self, seed: int, earlier: Sequence[Record] = (), reword: bool = False) -> None:
        super().__init__(seed_words(seed))
        self.earlier, self.reword = earlier, reword
        self.dealt: list[Record] = []


def draw_statements(rng: RandomState, pool: Mapping[str, str], count: int = 5) -> Record:
    """`count` statements from a pool of id → text, lettered from a. Students can read the ids."""
    dealer = rng if isinstance(rng, Dealer) else Dealer(0)
    if len(dealer.dealt) < len(dealer.earlier):
        earlier = dealer.earlier[len(dealer.dealt)]
        size = len(rng.permutation(earlier.pool_size or len(pool)))
        texts = {
            s.id: pool.get(s.id, s.text) if dealer.reword else s.text for s in earlier.statements.values()
        }
    else:
        ids, size = list(pool), len(pool)
        texts = {ids[index]: pool[ids[index]] for index in rng.permutation(size)[:count]}
    drawn = Record(
        {ascii_lowercase[i]: Record(id=name, text=text) for i, (name, text) in enumerate(texts.items())}
    )
    dealer.dealt.append(Record(pool_size=size, statements=drawn))
    return drawn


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

    def key(self, private: Truths, working: Record, released: AnswerKey | None = None) -> AnswerKey:
        """A statement that has since left the pool keeps the truth that it was released with."""
        drawn = working[self.id]
        true = {
            letter
            for letter, statement in drawn.items()
            if (
                letter in released.value
                if released and statement.id not in private.truths
                else private.holds(statement.id, working)
            )
        }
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
