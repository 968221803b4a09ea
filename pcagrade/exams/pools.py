"""An assignment as pools of quiz questions, in no LMS's format. Our own marking gives each credit."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from pcagrade.exams.fitness import need_a_computer, refuse
from pcagrade.exams.typesetting import as_png
from pcagrade.feedback.markup import instructors_parser
from pcagrade.files import digest_of
from pcagrade.grading.marking import mark
from pcagrade.grading.paper import Paper
from pcagrade.parts.answering import Filled, Gap
from pcagrade.parts.base import Part
from pcagrade.parts.verdicts import Verdict
from pcagrade.release.stored import Entry, MarkScheme
from pcagrade.sandbox import LiveSession

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Stands for the folder of the pictures, which each format names in its own way.
FOLDER = "pictures:/"
NUMBER_RULE = "Enter each number as a decimal, such as 0.25. A fraction or a formula is not read."


@dataclass(frozen=True)
class Asked:
    """One part of one variant, in HTML. `solution` is empty unless the assignment shows solutions."""

    part: Part
    text: str
    gaps: tuple[Gap, ...]
    solution: str

    @property
    def is_an_essay(self) -> bool:
        return self.gaps[0].filled is Filled.ESSAY


@dataclass(frozen=True)
class Drawn:
    introduction: str
    parts: Sequence[Asked]
    solution: str


@dataclass
class Pool:
    """One exercise's variants, and the PNG files that they show."""

    name: str
    title: str
    variants: list[Drawn] = field(default_factory=list)
    pictures: dict[str, bytes] = field(default_factory=dict)

    def html(self, markdown: str) -> str:
        def stored(match: re.Match[str]) -> str:
            if (name := f"{digest_of(match[1])}.png") not in self.pictures:
                self.pictures[name] = as_png(match[1])
            return f'width="400" src="{FOLDER}{name}"'

        return re.sub(r'src="(data:image/svg[^"]*)"', stored, _parser().render(markdown))

    def pictures_in(self, html: str) -> dict[str, bytes]:
        return {name: self.pictures[name] for name in re.findall(rf'src="{FOLDER}([^"]+)"', html)}


@cache
def _parser() -> "MarkdownIt":
    """Both Moodle and Canvas typeset LaTeX between these marks."""
    return instructors_parser(
        lambda latex, is_block: rf"\[{escape(latex)}\]" if is_block else rf"\({escape(latex)}\)"
    )


def pools_of(scheme: MarkScheme, entries: Iterable[Entry]) -> list[Pool]:
    assignment = scheme.assignment
    pools = [Pool(name, exercise.title) for name, exercise in assignment.exercises.items()]
    for entry in entries:
        paper, unfit = scheme.paper(entry), dict[str, str]()
        for pool in pools:
            unfit |= _draw_into(pool, scheme, paper)
        refuse(assignment, unfit, "in a quiz")
    return pools


def _draw_into(pool: Pool, scheme: MarkScheme, paper: Paper) -> Mapping[str, str]:
    """Adds the paper's variant, unless it returns parts that a quiz cannot ask."""
    assignment, variant = scheme.assignment, paper.variants[pool.name]
    wording, asked = assignment.prompts.question(variant, no_code=True), []
    if unfit := need_a_computer(variant, wording):
        return unfit
    worked = assignment.prompts.worked(paper, pool.name) if assignment.settings.show_solutions else None
    for part in variant.exercise.parts:
        alone = replace(paper, variants={pool.name: variant.narrowed([part])})
        if gaps := part.gaps(paper.questions[part.id], partial(_verdict, alone, part)):
            text = "\n\n".join([wording.parts[part.id], *dict.fromkeys(gap.rule for gap in gaps)])
            asked.append(
                Asked(part, pool.html(text), gaps, pool.html(worked.parts[part.id] if worked else ""))
            )
        else:
            unfit[part.id] = "it has many right answers, and a quiz cannot tell them"
    pool.variants.append(
        Drawn(pool.html(wording.introduction), asked, pool.html(worked.introduction if worked else ""))
    )
    return unfit


def _verdict(paper: Paper, part: Part, value: Any) -> Verdict:
    return mark(paper, LiveSession({part.name: value}), [f"{part.name} = {value!r}"])[0].verdict


def feedback_html(text: str) -> str:
    return re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(text, quote=False)).replace("\n", "<br>")


def decimal(number: float) -> str:
    return np.format_float_positional(number + 0.0, 12, fractional=False, trim="-")
