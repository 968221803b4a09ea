"""What the parts whose answer is a value share. It is marked against the truth first, then by follow-through,
and what is still wrong is explained.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from itertools import combinations, takewhile
from typing import Any, ClassVar, Self

import numpy as np
from numpy.random import RandomState

from pcagrade.errors import AuthorError
from pcagrade.parts.base import Attempt, Lenience, Part, Question, Remedy
from pcagrade.parts.bounds import Bound
from pcagrade.parts.forms import in_words, without_numpy
from pcagrade.parts.keys import AnswerKey, Formula, Key
from pcagrade.parts.sources import assignment_source
from pcagrade.parts.verdicts import Flaw, Misconception, Status, Verdict, correct
from pcagrade.plain import Record

# Lets an answer exactly on the edge of its tolerance pass.
ROUNDING = 1 + 1e-9
# An earlier answer further from the truth than this factor, and not a known mistake, is not carried on.
PLAUSIBLE_FACTOR = 2.0
# In tolerances: no answer can then match two values at once, or be told that it is close.
_CLEARANCE = 3.0
_MOST_WORDS_IN_A_VALUE = 12
_IMPOSSIBLE = "This cannot be right."
_UNCHECKED = "The form is fine. The value is not checked before grading."
_GONE_WRONG = (Status.WRONG, Status.PARTIAL, Status.ERROR, Status.TIMEOUT)


@dataclass(frozen=True)
class Value(Part, ABC):
    """With `typed`, the answer has to be written out, since a formula is right on every variant.

    A self-check rejects an answer outside `bounds`. Students can read them, so they must give nothing away.
    """

    _: KW_ONLY
    typed: bool = False
    bounds: Sequence[Bound] = ()

    is_guessable = True
    remedies: ClassVar[tuple[Remedy, ...]] = (*Part.remedies, Remedy.ACCEPT_MISTAKE, Remedy.SECOND_KEY)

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

    def slack(self, edge: float) -> float:
        """How far a right answer may lie beyond the edge of a bound."""
        return 0.0

    def is_outside(self, bound: Bound, value: Any, given: Record) -> bool:
        return bound.excludes(value, given, self.slack)

    def impossibility(self, value: Any, stated: Record) -> str:
        """Why no variant has this answer, from what is public alone."""
        return next((bound.why for bound in self.bounds if self.is_outside(bound, value, stated)), "")

    def reading(self, value: Any) -> str:
        """How the answer was understood, where its author may have meant something else."""
        return ""

    def miss(self, value: Any, key: Any) -> tuple[str, str] | None:
        """How a wrong value differs from the key, and any advice. Too telling for a self-check."""
        return None

    def rounded(self, key: Any) -> Any:
        """The key as a student who follows the instruction would type it."""
        return key

    @property
    def instruction(self) -> str:
        typed = " Type the value itself, not code that works it out." if self.typed else ""
        return f"Give {self.form}.{typed}"

    @property
    def instruction_without_code(self) -> str:
        return f"Give {self.form}."

    def printed_key(self, value: Any, is_right: bool) -> str:
        return str(self.rounded(value))

    def is_near(self, value: Any, key: Any) -> bool:
        """Whether a wrong value is plausible enough to be carried on into later parts."""
        return False

    def slips(self, key: Any, rng: RandomState) -> list[Any]:
        """Wrong values that no known mistake explains, for simulated students."""
        return []

    def configured(self, typed: bool | None, conventions: Mapping[str, Sequence[Any]]) -> Self:
        return self if typed is None else replace(self, typed=typed)

    def key(self, private: Any, working: Record, released: AnswerKey | None = None) -> AnswerKey:
        def read(formula: Formula, value: Any) -> Any:
            try:
                return self.read(without_numpy(value), working)
            except Flaw as flaw:
                message = f"The key or a mistake of {self.id!r} has the wrong form. {flaw}"
                raise AuthorError.at(formula, message) from flaw

        wrong = [(known.code, formula, formula(working)) for known, formula in private.each_mistake()]
        mistaken = tuple((code, read(formula, value)) for code, formula, value in wrong if value is not None)
        key, *others = (read(formula, formula(working)) for formula in (private.formula, *private.also))
        return AnswerKey(key, mistaken, tuple(others))

    def unfairness(self, key: AnswerKey, working: Record) -> str | None:
        def as_typed(value: Any) -> Any:
            return self.read(self.rounded(value), working)

        if self.judge(as_typed(key.value), key.value, working).status is not Status.CORRECT:
            return f"the rounded answer to {self.id} would not pass"
        for (code, value), (other_code, other) in combinations(
            [*(("the key", each) for each in key.right), *key.mistaken], 2
        ):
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
            return Verdict(Status.UNREADABLE, str(flaw), hint=self.instruction)
        return None

    def mark(self, attempt: Attempt) -> Verdict:
        question, value = attempt.question, attempt.value
        if question.key is None:
            if why := self.impossibility(value, question.stated):
                return Verdict(Status.WRONG, f"{_IMPOSSIBLE} {why}")
            return Verdict(Status.UNCHECKED, f"{self.reading(value)} {_UNCHECKED}".strip())
        verdicts = (self.judge(value, key, question.stated) for key in question.key.right)
        verdict = max(verdicts, key=lambda each: each.credit)
        if verdict.status in (Status.CORRECT, Status.UNREADABLE):
            return verdict
        return self._carried_on(attempt) or self.explain(attempt, verdict)

    def _carried_on(self, attempt: Attempt, tolerance: float = 1) -> Verdict | None:
        if earlier := self._followed_from(attempt, _may_be_carried, tolerance):
            return correct(f"This follows rightly from your {_listed(earlier)}, so it costs nothing more.")
        return None

    def read_again(self, value: Any, question: Question) -> Any:
        return self.read(value, question.stated)

    def relent(self, attempt: Attempt, lenience: Lenience, has_stopped: bool) -> Verdict | None:
        if (key := attempt.question.key) is None or attempt.value is None:
            return None
        mistaken = (value for code, value in key.mistaken if code in lenience.mistakes)
        errors = (self.error(attempt.value, each) for each in (*key.right, *lenience.keys, *mistaken))
        if min(errors) <= lenience.tolerance * ROUNDING:
            return correct("Your instructor has decided to accept this answer.")
        return self._carried_on(attempt, lenience.tolerance)

    def is_personal(self, question: Question) -> bool:
        return super().is_personal(question) or any(bound.varies for bound in self.bounds)

    def explain(self, attempt: Attempt, verdict: Verdict) -> Verdict:
        """The verdict on a wrong value, with its likeliest cause. The marks stay as they are."""
        question, value = attempt.question, attempt.value
        assert question.key is not None
        private = question.private if isinstance(question.private, Key) else None
        # A message that comes with credit says what earned it, and so has to stay.
        earned = verdict.message if verdict.credit else ""
        why = "" if earned else self._breach(question, value)
        check = why and f"A quick check would have caught it. {why}"
        remark = "" if why or not (private and private.remark) else private.remark(question.working(), value)
        roots = _wrong_foundations(attempt, private.builds_on) if private else {}
        # Work on a wrong earlier value lands on a coarse answer's known mistakes by chance.
        is_astray = not self.telltale and any(root.value is not None for root in roots.values())
        if not is_astray and (code := self._mistake_behind(value, question.key)):
            seen, hint = _naming(attempt, question.misconceptions[code])
            return replace(verdict, mistake=code, message=_joined(seen, earned, check, remark), hint=hint)
        if private is None:
            return replace(verdict, message=_joined(verdict.message, check))
        if earlier := _listed(self._traced_to(attempt)):
            seen = f"This follows from your {earlier}, but marks are not carried on from so far out."
            hint = f"Mend {earlier} first. The same step should then work here."
            return replace(verdict, message=_joined(seen, earned), hint=hint)
        if other := self._other_numbers(question, value):
            seen = f"This would be right for {other}, but that is not what you were asked."
            hint = "If that is what you worked out, your method is right. Read your question again."
            return replace(verdict, message=_joined(seen, earned), hint=hint)
        seen, hint = (not earned and self.miss(value, question.key.value)) or (verdict.message, verdict.hint)
        if remark and not (hint or earned):
            seen = ""
        if roots and not hint:
            hint = _joined(f"Mend {_listed(roots)} first, since this may rest on a slip there.", self.hint)
        return replace(verdict, message=_joined(self.reading(value), seen, check, remark), hint=hint)

    def _breach(self, question: Question, value: Any) -> str:
        private = question.private.bounds if isinstance(question.private, Key) else ()
        broken = (bound.why for bound in private if self.is_outside(bound, value, question.working()))
        return self.impossibility(value, question.stated) or next(broken, "")

    def _other_numbers(self, question: Question, value: Any) -> str | None:
        others = question.private.others(question.working()) if question.private.others else {}
        fitting = [what for what, other in others.items() if self.matches(value, other)]
        return fitting[0] if len(fitting) == 1 else None

    def _mistake_behind(self, value: Any, key: AnswerKey) -> str | None:
        codes = {code for code, mistaken in key.mistaken if self.matches(value, mistaken)}
        return codes.pop() if len(codes) == 1 else None

    def _followed_from(
        self, attempt: Attempt, is_usable: Callable[[Attempt], bool], tolerance: float = 1
    ) -> list[str]:
        """The earlier answers that are not their keys, and from which this one follows."""
        private, attempts = attempt.question.private, attempt.marking.attempts
        for follow, names in private.routes() if isinstance(private, Key) else ():
            keys = [key for name in names if name in attempts and (key := attempts[name].question.key)]
            answered = [name for name in names if name in attempts and attempts[name].value is not None]
            if answered and len(keys) == len(names) and all(is_usable(attempts[n]) for n in answered):
                # A blank earlier answer counts as the right one, so that it cannot cost anything here.
                earlier = (
                    attempts[name].value if name in answered else key.value
                    for name, key in zip(names, keys, strict=True)
                )
                carried = follow(attempt.question.working(), *earlier)
                if carried is not None and self.error(attempt.value, carried) <= tolerance * ROUNDING:
                    return [name for name in answered if not _is_the_key(attempts[name])] or answered
        return []

    def _traced_to(self, attempt: Attempt) -> list[str]:
        # An author writes `follow` for plausible answers, and these may be anything.
        with np.errstate(all="ignore"), suppress(ArithmeticError, LookupError, TypeError, ValueError):
            return self._followed_from(attempt, lambda _: True)
        return []

    def validate(self, question: Question) -> None:
        assert question.key is not None
        right = self.read(self.rounded(question.key.value), question.stated)
        if why := self._breach(question, right):
            raise AuthorError(f"The key of {self.id!r} is outside its own bounds: {why}")
        # So that a fault in either shows now, and not on a student's wrong answer.
        if isinstance(question.private, Key):
            self._other_numbers(question, right)
            if question.private.remark:
                question.private.remark(question.working(), right)

    def model_source(self, question: Question) -> str:
        assert question.key is not None
        return assignment_source(self.name, self.rounded(question.key.value))

    def wrong_sources(self, question: Question, rng: RandomState) -> Iterator[str]:
        assert question.key is not None
        yield self.starter
        for value in [*(value for _, value in question.key.mistaken), *self.slips(question.key.value, rng)]:
            yield assignment_source(self.name, self.rounded(value))


def _is_the_key(attempt: Attempt) -> bool:
    part, key = attempt.question.part, attempt.question.key
    assert isinstance(part, Value) and key is not None
    return part.matches(attempt.value, key.value)


def _may_be_carried(attempt: Attempt) -> bool:
    part, key, value = attempt.question.part, attempt.question.key, attempt.value
    assert isinstance(part, Value) and key is not None
    return bool(
        _is_the_key(attempt)
        or (attempt.verdict and attempt.verdict.credit == 1)
        or part._mistake_behind(value, key)
        or part.is_near(value, key.value)
        or part._followed_from(attempt, _may_be_carried)
    )


def _naming(attempt: Attempt, known: Misconception) -> tuple[str, str]:
    """What was seen and what to try. An exercise explains each mistake once, where it first shows."""
    question = attempt.question
    for part, earlier in takewhile(
        lambda item: item[0] != question.part.id, attempt.marking.attempts.items()
    ):
        if part in question.answer_names and earlier.verdict and known.code in earlier.verdict.mistakes:
            hint = f"Mend `{part}` first, and then make the same correction here."
            return f"{known.named} It is the same one as in `{part}`.", hint
    hints = question.private.hints if isinstance(question.private, Key) else {}
    return f"{known.named} That would give this answer on your numbers.", hints.get(known, known.hint)


def _wrong_foundations(attempt: Attempt, names: Sequence[str]) -> dict[str, Attempt]:
    earlier = ((name, each) for name, each in attempt.marking.attempts.items() if name in names)
    return {name: each for name, each in earlier if each.verdict and each.verdict.status in _GONE_WRONG}


def _listed(parts: Iterable[str]) -> str:
    return in_words([f"`{part}`" for part in parts])


def _joined(*sentences: str | None) -> str:
    return " ".join(filter(None, sentences))
