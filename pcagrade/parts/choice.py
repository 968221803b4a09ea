"""True or false, or one of a few named options."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

from pcagrade.parts.answering import Filled, Gap, Marked, Reply, Space
from pcagrade.parts.base import Question
from pcagrade.parts.forms import describe, single
from pcagrade.parts.value import Value
from pcagrade.parts.verdicts import WrongForm
from pcagrade.plain import Record

# A spreadsheet writes these in its own language.
_TRUTHS = dict.fromkeys(("true", "t", "yes", "y", "wahr", "vrai", "verdadero"), 1)
_TRUTHS |= dict.fromkeys(("false", "f", "no", "n", "falsch", "faux", "falso"), 0)


@dataclass(frozen=True)
class _OneOf(Value):
    instruction_without_code = "Tick one."

    @abstractmethod
    def offered(self, stated: Record) -> tuple[str, ...]: ...

    def space(self, stated: Record) -> Space:
        return Space(ticks=self.offered(stated))

    def gaps(self, question: Question, marked: Marked) -> tuple[Gap, ...]:
        replies = tuple(Reply.of(option, marked(option)) for option in self.offered(question.stated))
        return (Gap(Filled.ONE_OPTION, replies),)


@dataclass(frozen=True)
class Boolean(_OneOf):
    form = "`True` or `False`"

    def offered(self, stated: Record) -> tuple[str, ...]:
        return "Yes", "No"

    def printed_key(self, value: bool, is_right: bool) -> str:
        return "Yes" if value else "No"

    def read(self, answer: Any, given: Record) -> bool:
        answer = single(answer)
        if isinstance(answer, str):
            answer = _TRUTHS.get(answer.strip(" .").casefold(), answer)
        if not isinstance(answer, int | float) or answer not in (0, 1):
            raise WrongForm(f"Expected True or False, but found {describe(answer)}.")
        return bool(answer)


@dataclass(frozen=True)
class Choice(_OneOf):
    options: tuple[str, ...]

    def offered(self, stated: Record) -> tuple[str, ...]:
        return self.options

    @property
    def form(self) -> str:
        return " or ".join(f'`"{option}"`' for option in self.options)

    def read(self, answer: Any, given: Record) -> str:
        answer = single(answer)
        for option in self.options:
            if isinstance(answer, str) and answer.strip(" ().\n").casefold() == option.casefold():
                return option
        raise WrongForm(f"Expected exactly one of {', '.join(map(repr, self.options))}, in quotes.")
