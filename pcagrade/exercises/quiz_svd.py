"""Quiz: one conversion between the SVD and PCA, drawn from a pool of questions."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Exercise, Number, Record
from pcagrade.exercises import topics
from pcagrade.exercises.pools import draw_question
from pcagrade.maths.arrays import to_figures
from pcagrade.maths.sampling import log_uniform

QUESTIONS = ("variance", "singular-value", "score")


def generate(rng: RandomState) -> Record:
    """`listed` holds eigenvalues where a singular value is asked for, and singular values otherwise."""
    return Record(
        listed=to_figures(log_uniform(rng, 8, 600) * np.cumprod(rng.uniform(0.4, 0.85, 3)), 3),
        # Few rows, so that n and n - 1 give clearly different answers.
        n=rng.randint(8, 31),
        ddof=rng.randint(2),
        component=rng.randint(1, 4),
        row_of_u=rng.randint(101, 500, 3) * rng.choice([-1, 1], 3) / 1000,
        question=draw_question(rng, QUESTIONS, uneven="score"),
    )


exercise = Exercise(
    "An SVD",
    generate,
    [
        Number(
            "quiz_conversion",
            typed=True,
            hint=(
                "Put the SVD in place of X in the definition of what is asked for, and see what cancels. Use "
                "the question's own divisor, if one is needed."
            ),
        )
    ],
    topics=[topics.SVD],
)
