"""Simulated students, who make the exercises' own known mistakes."""

from numpy.random import RandomState

from pcagrade.authoring import Model, Proof
from pcagrade.authoring.sources import assignment_source, function_source
from pcagrade.authoring.values import Value
from pcagrade.course.solve import Answers, model_answers
from pcagrade.grading.paper import Paper


def simulated_answers(paper: Paper, rng: RandomState, error_rate: float) -> Answers:
    """The model answers, each swapped for a mistake, a slip or a blank with chance `error_rate`."""
    answers = model_answers(paper)
    for variant, part in paper.each_part():
        if not part.starter or rng.rand() >= error_rate:
            continue
        answer = paper.solutions[variant.exercise.name].answers[part.id]
        options = [part.starter]
        if isinstance(answer, Model):
            # The first mistakes that an author lists are the commonest.
            names = variant.exercise.answer_names
            wrong = [function_source(part.name, way, names) for _, way in answer.each_mistake()]
            options = wrong[: 1 + rng.randint(len(wrong))] if wrong else options
        elif isinstance(part, Value):
            key = paper.keys[part.id]
            values = [value for _, value in key.mistaken]
            if isinstance(key.value, float):
                values.append(key.value * rng.uniform(0.6, 0.95))
            options += [assignment_source(part.name, part.rounded(value)) for value in values]
        elif isinstance(part, Proof):
            lines = answers["answer", part.id].splitlines()
            options += ["\n".join(lines[:3] + lines[-2:]), "\n".join(lines[:3] + lines[-1:])]
        answers["answer", part.id] = options[rng.randint(len(options))]
    return answers
