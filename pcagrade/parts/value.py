"""What the parts whose answer is a value share. It is marked against the truth first, then by follow-through,
then by known mistake.
"""

import inspect
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.random import RandomState

from pcagrade.errors import AuthorError
from pcagrade.parts.base import Attempt, Part, Question
from pcagrade.parts.keys import AnswerKey, Key
from pcagrade.parts.sources import assignment_source
from pcagrade.parts.verdicts import Flaw, Status, Verdict, correct
from pcagrade.plain import Record

# Lets an answer exactly on the edge of its tolerance pass.
ROUNDING = 1 + 1e-9
# An earlier answer further from the truth than this factor, and not a known mistake, is not carried on.
PLAUSIBLE_FACTOR = 2.0
# In tolerances: no answer can then match two values at once, or be told that it is close.
_CLEARANCE = 3.0
_MOST_WORDS_IN_A_VALUE = 12


@dataclass(frozen=True)
class Value(Part, ABC):
    """With `typed`, the answer has to be written out, since a formula is right on every variant."""

    _: KW_ONLY
    typed: bool = False

    is_guessable = True

    @abstractmethod
    def read(self, answer: Any, given: Record) -> Any:
        """The answer in the form of its key. Raises WrongForm."""

    @property
    @abstractmethod
    def form(self) -> str:
        """What the answer looks like and how close it has to be."""

    def error(self, value: Any, key: Any) -> float:
        """How far `value` is from `key`, in tolerances: up to 1 is a match."""
        return 0.0 if value == key else np.inf

    def matches(self, value: Any, key: Any) -> bool:
        return self.error(value, key) <= ROUNDING

    def judge(self, value: Any, key: Any, given: Record) -> Verdict:
        if self.matches(value, key):
            return correct()
        return Verdict(Status.WRONG, "This is not the answer for your numbers.")

    def rounded(self, key: Any) -> Any:
        """The key as a student who follows the instruction would type it."""
        return key

    @property
    def instruction(self) -> str:
        typed = " Type the value itself, not code that works it out." if self.typed else ""
        return f"Give {self.form}.{typed}"

    def is_near(self, value: Any, key: Any) -> bool:
        """Whether a wrong value is plausible enough to be carried on into later parts."""
        return False

    def slips(self, key: Any, rng: RandomState) -> list[Any]:
        """Wrong values that no known mistake explains, for simulated students."""
        return []

    def configured(self, typed: bool | None, conventions: Mapping[str, Sequence[Any]]) -> Self:
        return self if typed is None else replace(self, typed=typed)

    def key(self, private: Any, working: Record, released: AnswerKey | None = None) -> AnswerKey:
        def read(value: Any) -> Any:
            return self.read(value.tolist() if hasattr(value, "tolist") else value, working)

        try:
            wrong = [(known.code, formula(working)) for known, formula in private.each_mistake()]
            mistaken = tuple((code, read(value)) for code, value in wrong if value is not None)
            return AnswerKey(read(private.formula(working)), mistaken)
        except Flaw as flaw:
            raise AuthorError(f"The key or a mistake of {self.id!r} has the wrong form. {flaw}") from flaw

    def unfairness(self, key: AnswerKey, working: Record) -> str | None:
        def as_typed(value: Any) -> Any:
            return self.read(self.rounded(value), working)

        if self.judge(as_typed(key.value), key.value, working).status is not Status.CORRECT:
            return f"the rounded answer to {self.id} would not pass"
        for (code, value), (other_code, other) in combinations([("the key", key.value), *key.mistaken], 2):
            if code != other_code and min(self.error(value, other), self.error(other, value)) < _CLEARANCE:
                return f"in {self.id}, the mistake {other_code} is too close to {code}"
        for code, value in key.mistaken:
            if self._mistake_behind(as_typed(value), key) != code:
                return f"in {self.id}, the mistake {code} is not recognised once it is rounded"
        return None

    def may_be_in(self, prose: str) -> bool:
        # An explanation of the answer above is longer, as a rule, than the answer below would be.
        return len(prose.split()) <= _MOST_WORDS_IN_A_VALUE or bool(re.search(r"[=≈]\W*\d", prose))

    def take(self, attempt: Attempt) -> Verdict | None:
        if self.typed and attempt.name not in attempt.marking.typed:
            message = "This answer has to be a typed value, but it is worked out by code."
            hint = "Write the value itself, or plain arithmetic on written numbers."
            return Verdict(Status.UNREADABLE, message, hint=hint)
        answer = attempt.marking.typed[attempt.name] if self.typed else attempt.found
        try:
            attempt.value = self.read(answer, attempt.question.stated)
        except Flaw as flaw:
            return Verdict(Status.UNREADABLE, str(flaw))
        return None

    def mark(self, attempt: Attempt) -> Verdict:
        question = attempt.question
        if question.key is None:
            return Verdict(Status.UNCHECKED, "The form is fine. The value is not checked before grading.")
        verdict = self.judge(attempt.value, question.key.value, question.stated)
        if verdict.status in (Status.CORRECT, Status.UNREADABLE):
            return verdict
        if earlier := self._followed_from(attempt):
            return correct(f"This follows rightly from your {earlier}, so it costs nothing more.")
        if code := self._mistake_behind(attempt.value, question.key):
            known = question.misconceptions[code]
            return replace(verdict, mistake=code, message=f"{known.title}.", hint=known.hint)
        return verdict

    def _mistake_behind(self, value: Any, key: AnswerKey) -> str | None:
        codes = {code for code, mistaken in key.mistaken if self.matches(value, mistaken)}
        return codes.pop() if len(codes) == 1 else None

    def _followed_from(self, attempt: Attempt) -> str | None:
        private, attempts = attempt.question.private, attempt.marking.attempts
        if not isinstance(private, Key):
            return None
        for follow in [private.follow] if callable(private.follow) else private.follow:
            names = list(inspect.signature(follow).parameters)[1:]
            keys = [key for name in names if name in attempts and (key := attempts[name].question.key)]
            answered = [name for name in names if name in attempts and attempts[name].value is not None]
            if answered and len(keys) == len(names) and all(_may_be_carried(attempts[n]) for n in answered):
                # A blank earlier answer counts as the right one, so that it cannot cost anything here.
                earlier = (
                    attempts[name].value if name in answered else key.value
                    for name, key in zip(names, keys, strict=True)
                )
                carried = follow(attempt.question.working(), *earlier)
                if carried is not None and self.matches(attempt.value, carried):
                    return " and ".join(answered)
        return None

    def model_source(self, question: Question) -> str:
        assert question.key is not None
        return assignment_source(self.name, self.rounded(question.key.value))

    def wrong_sources(self, question: Question, rng: RandomState) -> Iterator[str]:
        assert question.key is not None
        yield self.starter
        for value in [*(value for _, value in question.key.mistaken), *self.slips(question.key.value, rng)]:
            yield assignment_source(self.name, self.rounded(value))


def _may_be_carried(attempt: Attempt) -> bool:
    part, key, value = attempt.question.part, attempt.question.key, attempt.value
    assert isinstance(part, Value) and key is not None
    return bool(
        part.matches(value, key.value)
        or part._mistake_behind(value, key)
        or part.is_near(value, key.value)
        or part._followed_from(attempt)
    )
