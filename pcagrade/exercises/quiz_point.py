"""Quiz: what a fitted PCA does to one new point, drawn from a pool of questions."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Exercise, Number, Record
from pcagrade.exercises import topics
from pcagrade.exercises.pools import draw_question
from pcagrade.maths.arrays import to_figures
from pcagrade.maths.sampling import log_uniform

QUESTIONS = ("whitened", "rebuilt", "distance")
# Exactly of length 1, so that normalising them again changes nothing.
_UNIT_VECTORS = ((0.6, 0.8), (0.28, 0.96), (0.352, 0.936))


def generate(rng: RandomState) -> Record:
    component = rng.permutation(_UNIT_VECTORS[rng.randint(len(_UNIT_VECTORS))]) * [1, rng.choice([-1, 1])]
    spread = log_uniform(rng, 3, 60)
    mean = np.round(spread * rng.uniform(3, 6, 2), 1)
    along, across = spread * rng.uniform([0.8, 0.25], [2.4, 0.7]) * rng.choice([-1, 1], 2)
    return Record(
        mean=mean,
        component=component,
        eigenvalue=float(to_figures(spread**2, 3)),
        point=np.round(mean + along * component + across * component[::-1] * [-1, 1], 1),
        question=draw_question(rng, QUESTIONS, uneven="distance"),
    )


exercise = Exercise(
    "A new point",
    generate,
    [
        Number(
            "quiz_new_point",
            typed=True,
            hint=(
                "Sketch the mean, the component through it and the new point, and mark what is asked for. "
                "Every step starts from the fitted mean."
            ),
        )
    ],
    topics=[topics.WHITENING],
)
