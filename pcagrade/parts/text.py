"""Free text, for a person to mark."""

from dataclasses import dataclass

from pcagrade.parts.answering import Filled, Gap, Marked, Space
from pcagrade.parts.base import Attempt, Part, Question
from pcagrade.parts.forms import describe
from pcagrade.parts.verdicts import RubricItem, Status, Verdict
from pcagrade.plain import Record


@dataclass(frozen=True)
class Written(Part):
    """A part that is answered in prose or mathematics."""

    is_written = True

    @property
    def starter(self) -> str:
        return f'{self.name} = r"""\n\n"""'

    def space(self, stated: Record) -> Space:
        return Space(lines=9)

    def gaps(self, question: Question, marked: Marked) -> tuple[Gap, ...]:
        return (Gap(Filled.ESSAY),)


@dataclass(frozen=True)
class Text(Written):
    by_hand = True
    in_markdown = True
    usual_rubric = (
        RubricItem("full", 1, "A full answer."),
        RubricItem("half", 0.5, "This answers part of the question."),
        RubricItem("error", -0.25, "One of its claims is wrong."),
    )

    @property
    def instruction(self) -> str:
        return "A person marks this part."

    def may_be_in(self, prose: str) -> bool:
        return len(prose.split()) > 2

    def mark(self, attempt: Attempt) -> Verdict:
        if not isinstance(attempt.found, str):
            return Verdict(
                Status.UNREADABLE, f"Expected text in quotes, but found {describe(attempt.found)}."
            )
        return Verdict(Status.MANUAL, "A person will mark this.")
