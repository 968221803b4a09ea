"""Select-the-true-statements parts, drawn from a pool."""

import re
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from fractions import Fraction
from math import isclose
from typing import Any

from pcagrade.parts.answering import Filled, Gap, Marked, Reply, Space
from pcagrade.parts.base import Attempt, Lenience, Part, Question, Remedy, Render
from pcagrade.parts.forms import describe, in_words
from pcagrade.parts.keys import AnswerKey
from pcagrade.parts.value import Value
from pcagrade.parts.verdicts import Misconception, Status, Verdict, WrongForm, correct
from pcagrade.plain import Record

Truth = bool | Callable[[Record], Any]


@dataclass(frozen=True)
class Exceeds:
    """A truth: that one quantity is above another. Each is a number or a function of the given values.

    A variant that draws the statement is drawn again if they lie within the fraction `margin` of each other.
    """

    first: float | Callable[[Record], Any]
    second: float | Callable[[Record], Any]
    margin: float = 0.02

    def __call__(self, given: Record) -> bool:
        return bool(_worked_out(self.first, given) > _worked_out(self.second, given))

    def is_close(self, given: Record) -> bool:
        return isclose(_worked_out(self.first, given), _worked_out(self.second, given), rel_tol=self.margin)


def _worked_out(value: Any, given: Record) -> Any:
    return value(given) if callable(value) else value


@dataclass(frozen=True)
class Truths:
    """Whether each statement in a pool is true, as a bool or a function of the given values.

    For a twin, that is the truth of its first wording, and the second has the opposite. `twins` overrides it
    there, for an id that an earlier edition asks in one wording.

    `mistakes` maps a statement's id to the misconception behind misjudging it; `why` to its explanation in
    the worked solution; `hints` to what a student who misjudged it should think about, in plain text.
    """

    truths: Mapping[str, Truth]
    _: KW_ONLY
    twins: Mapping[str, Truth] = field(default_factory=dict)
    mistakes: Mapping[str, Misconception] = field(default_factory=dict)
    why: Mapping[str, str] = field(default_factory=dict)
    hints: Mapping[str, str] = field(default_factory=dict)

    @property
    def ids(self) -> list[str]:
        return list({**self.truths, **self.twins})

    def _truth(self, statement: str, wording: int | None) -> Truth:
        return (self.twins if wording is not None and statement in self.twins else self.truths)[statement]

    def holds(self, statement: str, given: Record, wording: int | None = None) -> bool:
        """`wording` is 0 or 1 for a twin."""
        return bool(_worked_out(self._truth(statement, wording), given)) != (wording == 1)

    def has_a_close_call(self, drawn: Record, given: Record) -> bool:
        truths = (self._truth(each.id, each.get("wording")) for each in drawn.values())
        return any(isinstance(truth, Exceeds) and truth.is_close(given) for truth in truths)

    def mistake_behind(self, statement: Record, is_true: bool) -> Misconception | None:
        """Ticking a twin's false wording shows its mistake. Doubting the true one need not."""
        return None if is_true and "wording" in statement else self.mistakes.get(statement.id)

    def hint_for(self, statement: str) -> str:
        known = self.mistakes.get(statement)
        return self.hints.get(statement) or (f"{known.named} {known.hint}" if known else "")

    @property
    def misconceptions(self) -> list[Misconception]:
        return list(self.mistakes.values())


@dataclass(frozen=True)
class Statements(Value):
    """The letters of the true statements. The generator gives the statements under this part's id."""

    _: KW_ONLY
    hint: str = (
        "Take the statements one at a time. Test a general one on a tiny example, and work out one that is "
        "about your own numbers."
    )

    private_half = Truths
    remedies = (*Part.remedies, Remedy.VOID_STATEMENT)
    form = (
        'the letters of all the true statements, as in `"ac"`. Each false one ticked cancels '
        "credit for the true ones, so ticking all or none earns nothing"
    )
    instruction_without_code = (
        "Tick every true statement. Each false one ticked cancels credit for the true ones, so ticking "
        "all or none earns nothing."
    )

    def space(self, stated: Record) -> Space:
        return Space(ticks=tuple(f"({letter})" for letter in stated[self.id]))

    def gaps(self, question: Question, marked: Marked) -> tuple[Gap, ...]:
        assert question.key is not None
        drawn, true, replies = question.stated[self.id], set(question.key.value), []
        for letter in drawn:
            if letter in true:
                replies.append(Reply(f"({letter})", 1 / len(true)))
            else:
                hint = marked("".join(sorted(true | {letter}))).hint
                replies.append(Reply(f"({letter})", -1 / (len(drawn) - len(true)), hint))
        return (Gap(Filled.SOME_OPTIONS, tuple(replies)),)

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
        if why := self.impossibility(value, given):
            return Verdict(Status.WRONG, why)
        hits = len(set(value) & set(key))
        credit = hits / len(key) - (len(value) - hits) / (count - len(key))
        if credit < 1e-9:
            return Verdict(Status.WRONG, "These are not the true statements.")
        return Verdict(Status.PARTIAL, "You judged some of the statements rightly, but not all.", credit)

    def impossibility(self, value: str, stated: Record) -> str:
        is_all_or_none = len(value) in (0, len(stated[self.id]))
        return "Ticking all of the statements, or none, earns nothing." if is_all_or_none else ""

    def explain(self, attempt: Attempt, verdict: Verdict) -> Verdict:
        """Which statements were misjudged is as good as the key, so a self-check is not told."""
        question, ticked = attempt.question, set(attempt.value)
        if question.key is None or not isinstance(question.private, Truths):
            return verdict
        drawn, true, truths = question.stated[self.id], set(question.key.value), question.private
        misjudged = {letter: drawn[letter].id for letter in sorted(ticked ^ true)}
        slips = (_slip("ticked", ticked - true, "false"), _slip("left out", true - ticked, "true"))
        is_all_or_none = bool(self.impossibility(attempt.value, question.stated))
        earned = verdict.message if is_all_or_none else _reckoning(ticked, true, len(drawn), verdict.credit)
        hints = [f"({x}) {hint}" for x, name in misjudged.items() if (hint := truths.hint_for(name))]
        # Ticking all or none says nothing of what a student believes.
        believed = [] if is_all_or_none else [truths.mistake_behind(drawn[x], x in true) for x in misjudged]
        first, *others = list(dict.fromkeys(known.code for known in believed if known)) or [""]
        return replace(
            verdict,
            message=f"You {', and '.join(filter(None, slips))}. {earned}",
            hint="\n".join(hints if len(hints) == len(misjudged) else [self.hint, *hints]).strip(),
            mistake=first or None,
            other_mistakes=tuple(others),
        )

    def choices(self, remedy: Remedy, private: Truths) -> Mapping[str, str]:
        return dict.fromkeys(private.ids if remedy is Remedy.VOID_STATEMENT else (), "")

    def drawn_choices(self, stated: Record) -> Mapping[str, str]:
        return {statement.id: statement.text for statement in stated[self.id].values()}

    def relent(self, attempt: Attempt, lenience: Lenience, has_stopped: bool) -> Verdict | None:
        question, ticked = attempt.question, attempt.value
        void = {letter for letter, each in question.stated[self.id].items() if each.id in lenience.statements}
        if question.key is None or ticked is None or not void:
            return None
        mended = "".join(sorted(set(ticked) - void | void & set(question.key.value)))
        verdict = self.judge(mended, question.key.value, question.stated)
        verdict = self.explain(replace(attempt, value=mended), verdict) if verdict.credit < 1 else verdict
        named = in_words([f"({letter})" for letter in sorted(void)])
        return replace(verdict, message=f"Either judgement of {named} counts as right. {verdict.message}")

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
                if released and statement.id not in private.ids
                else private.holds(statement.id, working, statement.get("wording"))
            )
        }
        flips = tuple(
            (known.code, "".join(sorted(true ^ {letter})))
            for letter, statement in drawn.items()
            if (known := private.mistake_behind(statement, letter in true))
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


def _slip(did: str, letters: set[str], truth: str) -> str:
    named = in_words([f"({letter})" for letter in sorted(letters)])
    return named and f"{did} {named}, which {'is' if len(letters) == 1 else 'are'} {truth}"


def _reckoning(ticked: set[str], true: set[str], count: int, credit: float) -> str:
    hits, misses, false = len(ticked & true), len(ticked - true), count - len(true)
    if not hits:
        return "None of your ticks is on a true statement."
    found = (
        f"Finding {hits} of the {len(true)} true statements earns {Fraction(hits, len(true))} of the points"
    )
    if hits == len(true):
        found = "Finding every true statement earns all of the points"
    ticks = "every false one" if misses == false else f"{misses} of the {false} false ones"
    cost = Fraction(misses, false) if credit else "all of that"
    return f"{found}, but ticking {ticks} takes {cost} back." if misses else f"{found}."
