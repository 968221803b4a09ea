"""True or false, or one of a few named options."""

from dataclasses import dataclass
from typing import Any

from pcagrade.parts.forms import describe, single
from pcagrade.parts.value import Value
from pcagrade.parts.verdicts import WrongForm
from pcagrade.plain import Record


@dataclass(frozen=True)
class Boolean(Value):
    form = "`True` or `False`"

    def read(self, answer: Any, given: Record) -> bool:
        answer = single(answer)
        if isinstance(answer, str):
            answer = {"true": 1, "yes": 1, "false": 0, "no": 0}.get(answer.strip(" .").casefold(), answer)
        if not isinstance(answer, int | float) or answer not in (0, 1):
            raise WrongForm(f"Expected True or False, but found {describe(answer)}.")
        return bool(answer)


@dataclass(frozen=True)
class Choice(Value):
    options: tuple[str, ...]

    @property
    def form(self) -> str:
        return " or ".join(f'`"{option}"`' for option in self.options)

    def read(self, answer: Any, given: Record) -> str:
        answer = single(answer)
        for option in self.options:
            if isinstance(answer, str) and answer.strip(" ().\n").casefold() == option.casefold():
                return option
        raise WrongForm(f"Expected exactly one of {', '.join(map(repr, self.options))}, in quotes.")
