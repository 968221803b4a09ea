"""Practice at a prompt: answer, get a hint, try once more, then see the worked solution."""

import base64
import contextlib
import re
import tempfile
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.markdown import Markdown

from pcagrade.authoring import Record
from pcagrade.authoring.exercise import MAX_STATED
from pcagrade.course.assignment import Assignment
from pcagrade.course.prompts import PICTURE, Sections, heading
from pcagrade.feedback.markup import STATUS_WORDS
from pcagrade.feedback.text import explanation, plain_maths
from pcagrade.grading.grade import grade, unreadable_result
from pcagrade.grading.marking import mark
from pcagrade.grading.notation import value_in
from pcagrade.grading.paper import Paper
from pcagrade.grading.result import PartResult
from pcagrade.intake.archives import UnreadableSubmission
from pcagrade.intake.submission import read_own_work
from pcagrade.parts.base import Part
from pcagrade.parts.verdicts import Status
from pcagrade.sandbox import LiveSession, Worker
from pcagrade.student.practice import (
    any_number,
    practice_assignment,
    practice_library,
    practice_names,
    practice_round,
)

_TRIES = 2


def practise(name: str | None, seed: int | None) -> None:
    library, console = practice_library(), Console()

    def say(markdown: str) -> None:
        console.print(Markdown(markdown), end="\n\n")
        console.print()

    with contextlib.suppress(EOFError, KeyboardInterrupt):
        if name is None:
            say("\n".join(f"- `{each}`: {library.exercise(each).title}" for each in practice_names(library)))
            name = input("Which exercise? ").strip()
        assignment = practice_assignment(name, library)
        for number in count(any_number() if seed is None else seed):
            Round(assignment, *practice_round(assignment, number), say, input).play()
            if input("Another, with new numbers? [Y/n] ").strip().casefold().startswith("n"):
                break


class Round:
    """One variant, part by part. `say` shows Markdown, and `ask` reads a line."""

    def __init__(
        self,
        assignment: Assignment,
        paper: Paper,
        worked: Sections,
        say: Callable[[str], None],
        ask: Callable[[str], str],
    ) -> None:
        self.assignment, self.paper, self._say, self.ask = assignment, paper, say, ask
        self.worked = worked
        ((self.name, self.variant),) = paper.variants.items()
        self.answers: dict[str, Any] = {}
        self.file = Path(f"practice_{self.name}.py")

    def play(self) -> None:
        prompts, exercise = self.assignment.prompts, self.variant.exercise
        question = prompts.question(self.variant)
        worked = self.worked
        self.say(f"## {exercise.title}\n\n{question.introduction}")
        if datasets := _datasets(self.variant.given):
            np.savez(file := self.file.with_suffix(".npz"), **datasets)
            self.say(
                f"Your data is in `{file}`, for `np.load`: {', '.join(f'`{name}`' for name in datasets)}."
            )
        for part in exercise.parts:
            self.say(f"{heading(part)}\n\n{question.parts[part.id]}")
            if part.by_hand or not self._gets_it_right(part):
                self.say(f"**Solution.** {worked.introduction}\n\n{worked.parts[part.id]}")
                worked = replace(worked, introduction="")

    def say(self, markdown: str) -> None:
        self._say(plain_maths(PICTURE.sub(_saved_picture, markdown)))

    def _gets_it_right(self, part: Part) -> bool:
        for _ in range(_TRIES):
            result = self._from_prompt(part) if part.is_typed_at_a_prompt else self._from_file(part)
            if result is None:
                return False
            why = explanation(result)
            self.say(f"**{STATUS_WORDS[result.status]}.**" + (f"\n```\n{why}\n```" if why else ""))
            if result.status is Status.CORRECT:
                return True
        return False

    def _from_prompt(self, part: Part) -> PartResult | None:
        text = self.ask(f"{part.name} (Enter to see the solution) = ").strip()
        while part.is_written and text and (line := self.ask("… (Enter to finish) ")):
            text += f"\n{line}"
        if not text:
            return None
        self.answers[part.name] = value_in(text, self.paper.questions[part.id])
        sources = [f"{name} = {value!r}" for name, value in self.answers.items()]
        return next(
            result for result in mark(self.paper, LiveSession(self.answers), sources) if result.id == part.id
        )

    def _from_file(self, part: Part) -> PartResult | None:
        if not self.file.exists():
            starters = [
                p.starter for p in self.variant.exercise.parts if not p.is_typed_at_a_prompt and p.starter
            ]
            self.file.write_text("\n\n\n".join(["import numpy as np", *starters]) + "\n", encoding="utf-8")
        if self.ask(
            f"Write {part.name} in {self.file}, then press Enter (or type s for the solution) "
        ).strip():
            return None
        paper = replace(self.paper, variants={self.name: self.variant.narrowed([part])})
        try:
            submission = read_own_work(self.file)
        except UnreadableSubmission as reason:
            return replace(unreadable_result(paper, str(reason)).parts[0], holds=())
        with Worker(confined="if possible") as worker:
            return replace(
                grade(paper, submission, worker, self.assignment.settings.limits).parts[0], holds=()
            )


def _datasets(given: Record, prefix: str = "") -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in given.items():
        if isinstance(value, Record):
            found |= _datasets(value, f"{prefix}{name}.")
        elif isinstance(value, np.ndarray) and value.size > MAX_STATED:
            found[prefix + name] = value
    return found


def _saved_picture(match: re.Match[str]) -> str:
    with tempfile.NamedTemporaryFile(prefix="pcagrade-", suffix=".svg", delete=False) as picture:
        picture.write(base64.b64decode(match[2]))
    return f"{match[1]}: open `{picture.name}` in a browser."
