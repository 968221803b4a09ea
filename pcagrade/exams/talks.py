"""Two questions on a student's own take-home work, for a short talk."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pcagrade.grading.result import PartResult, Result
from pcagrade.parts.base import Part
from pcagrade.release.stored import Release

_MOST_LINES = 40


@dataclass(frozen=True)
class Answered:
    release: Release
    result: Result
    mark: PartResult

    @property
    def part(self) -> Part:
        return self.release.assignment.parts[self.mark.id]

    @property
    def exercise(self) -> str:
        return self.release.assignment.exercise_of(self.mark.id)


@dataclass(frozen=True)
class Prompt:
    """`question` and `solution` are the instructor's Markdown. `line` counts the student's `lines` from 1."""

    place: str
    question: str
    ask: str
    lines: Sequence[str] = ()
    line: int = 0
    solution: str = ""


def talk(work: Sequence[Answered], topic: str) -> list[Prompt]:
    """One on their numbers and one on their code or proof, from what earned them most in the topic."""

    def rank(each: Answered) -> tuple[bool, bool, bool, float]:
        topics = each.release.assignment.exercises[each.exercise].topics
        return topic in topics, each.part.has_cases, bool(each.part.telltale), each.mark.provisional

    ranked = sorted(
        (each for each in work if each.mark.provisional and each.mark.answer), key=rank, reverse=True
    )
    numbers = [each for each in ranked if each.mark.value is not None][:2]
    prompts = [*map(_on_numbers, numbers[:1]), *next(([each] for each in _on_lines(ranked)), [])]
    return [*prompts, *map(_on_numbers, numbers[1:])][:2]


def _on_numbers(answered: Answered) -> Prompt:
    release, exercise, part = answered.release, answered.exercise, answered.mark.id
    paper = release.scheme.paper(release.papers[answered.result.variant])
    worked = release.assignment.prompts.worked(paper, exercise)
    ask = f"You answered `{answered.mark.answer}`. Take me through how you got that. How could you check it?"
    solution = f"{worked.introduction}\n\n{worked.parts[part]}"
    return Prompt(_place(answered), _question(answered), ask, solution=solution)


def _on_lines(ranked: Sequence[Answered]) -> Iterator[Prompt]:
    for each in ranked:
        lines = each.mark.answer.splitlines()[:_MOST_LINES]
        if each.mark.value is not None or each.part.by_hand or len(lines) < 2:
            continue
        # The busiest line after the first, which only names the function or restates the claim.
        weights = [len(re.findall(r"[(\[@=*/^]", line.partition("#")[0])) for line in lines]
        line = 2 + max(range(len(lines) - 1), key=lambda at: weights[at + 1])
        ask = f"What does line {line} do, and what would go wrong without it?"
        ask = f"Why does line {line} hold, and which fact does it use?" if each.part.is_written else ask
        yield Prompt(_place(each), _question(each), ask, lines, line)


def _place(answered: Answered) -> str:
    with_whom = ", which was group work" * (answered.result.student in answered.release.groups)
    return f"`{answered.mark.id}` in {answered.release.assignment.name}{with_whom}"


def _question(answered: Answered) -> str:
    release = answered.release
    variant = release.scheme.variant(release.papers[answered.result.variant], answered.exercise)
    question = release.assignment.prompts.question(variant)
    return f"{question.introduction}\n\n{question.parts[answered.mark.id]}"
