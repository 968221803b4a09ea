"""Filling in a handout: with the model answers, or with any others."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pcagrade.authoring import Model
from pcagrade.course.notebooks import Cell
from pcagrade.course.prompts import model_source
from pcagrade.grading.paper import Paper

Answers = dict[tuple[str, str], str]


def model_answers(paper: Paper) -> Answers:
    """Full-marks code for each cell that a student fills in, by the cell's role and part."""
    answers = {}
    for variant, part in paper.each_part():
        solution = paper.solutions[variant.exercise.name]
        answers["answer", part.id] = model_source(part, solution, variant, paper.keys)
        model = solution.answers[part.id]
        if isinstance(model, Model) and model.then:
            answers["then", part.id] = model.then
    return answers


def filled_in(cells: Sequence[Cell], answers: Mapping[tuple[str, str], str]) -> list[Cell]:
    return [replace(cell, source=answers.get((cell.role, cell.about), cell.source)) for cell in cells]
