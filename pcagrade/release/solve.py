"""Filling in a handout: with the model answers, or as a simulated student would."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from numpy.random import RandomState

from pcagrade.grading.paper import Paper
from pcagrade.release.notebooks import HandoutCell

# Code for the cells that a student fills in, by the cell's role and part.
Filling = dict[tuple[str, str], str]


def model_answers(paper: Paper) -> Filling:
    answers = {}
    for part, question in paper.questions.items():
        answers["answer", part] = question.part.model_source(question)
        if unmarked := question.part.unmarked_source(question):
            answers["then", part] = unmarked
    return answers


def simulated_answers(paper: Paper, rng: RandomState, error_rate: float) -> Filling:
    """The model answers, each swapped for a known mistake, a slip or a blank with chance `error_rate`."""
    answers = model_answers(paper)
    for part, question in paper.questions.items():
        if question.part.starter and rng.rand() < error_rate:
            options = list(question.part.wrong_sources(question, rng))
            answers["answer", part] = options[rng.randint(len(options))]
    return answers


def filled_in(cells: Sequence[HandoutCell], answers: Mapping[tuple[str, str], str]) -> list[HandoutCell]:
    return [replace(cell, source=answers.get((cell.role, cell.about), cell.source)) for cell in cells]
