"""Quiz: a share and an error from five eigenvalues, each drawn from a pool of questions."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Bound, Exercise, Number, Record
from pcagrade.exercises import topics
from pcagrade.exercises.pools import draw_question
from pcagrade.maths.arrays import to_figures
from pcagrade.maths.sampling import log_uniform

SHARE_QUESTIONS = ("kept", "lost", "remaining")
ERROR_QUESTIONS = ("summed", "per-entry", "root")


def generate(rng: RandomState) -> Record:
    spectrum = log_uniform(rng, 2, 900) * np.cumprod(rng.uniform(0.4, 0.85, 5))
    # The two questions cut the spectrum at different places, so that neither builds on the other.
    m, k = rng.permutation([2, 3])
    return Record(
        eigenvalues=to_figures(rng.permutation(spectrum), 3),
        n=rng.randint(12, 50),
        m=m,
        k=k,
        share_question=draw_question(rng, SHARE_QUESTIONS, uneven="remaining"),
        error_question=rng.choice(ERROR_QUESTIONS),
    )


exercise = Exercise(
    "A spectrum",
    generate,
    [
        Number(
            "quiz_share",
            share=True,
            typed=True,
            hint=(
                "Put the eigenvalues in order first. Then say in words what the part is and what the whole "
                "is, before you divide."
            ),
        ),
        Number(
            "quiz_error",
            typed=True,
            bounds=[Bound("An error that is built from squares is never negative.", least=0)],
            hint=(
                "Start from the mean squared distance between a row and its reconstruction. Then read again "
                "what this question adds up, averages or roots."
            ),
        ),
    ],
    topics=[topics.EXPLAINED_VARIANCE],
)
