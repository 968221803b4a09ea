"""Quiz: one direction and the extremes of a 2×2 covariance, each drawn from a pool of questions."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Bound, Exercise, Number, Record
from pcagrade.exercises import bounds, topics
from pcagrade.exercises.pools import draw_question
from pcagrade.maths.arrays import to_figures
from pcagrade.maths.sampling import log_uniform

DIRECTION_QUESTIONS = ("along", "across", "angle")
EXTREME_QUESTIONS = ("largest", "smallest", "deviation")


def generate(rng: RandomState) -> Record:
    variances = log_uniform(rng, 1.5, 400) * rng.permutation([1, rng.uniform(1.3, 2.4)])
    covariance = rng.uniform(0.35, 0.75) * rng.choice([-1, 1]) * np.sqrt(variances.prod())
    return Record(
        S=to_figures([[variances[0], covariance], [covariance, variances[1]]], 3),
        v=rng.choice(np.arange(1, 6), 2, replace=False) * [1, rng.choice([-1, 1])],
        degrees=rng.randint(15, 76),
        direction_question=draw_question(rng, DIRECTION_QUESTIONS, uneven="across"),
        extreme_question=draw_question(rng, EXTREME_QUESTIONS, uneven="deviation"),
    )


exercise = Exercise(
    "A covariance",
    generate,
    [
        Number(
            "quiz_direction",
            typed=True,
            bounds=[bounds.VARIANCE],
            hint=(
                "Draw the direction that is asked for, and write it as a vector of length 1. All four "
                "entries of S then have a say."
            ),
        ),
        Number(
            "quiz_extreme",
            typed=True,
            bounds=[Bound("Neither a variance nor a standard deviation is ever negative.", least=0)],
            hint=(
                "Along which directions is the variance largest and smallest? Check whether the question "
                "wants a variance or a standard deviation."
            ),
        ),
    ],
    topics=[topics.COVARIANCE],
)
