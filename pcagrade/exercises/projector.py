"""What a projection keeps and what it loses add up to a constant."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Exercise, Number, Proof, Record
from pcagrade.exercises import bounds, topics
from pcagrade.proofs.theorems import ERROR_IS_TRACE, PYTHAGORAS

# Three perpendicular rows each, all of the same whole length.
_FRAMES = (
    ((1, 2, 2), (2, 1, -2), (2, -2, 1)),
    ((2, 3, 6), (3, -6, 2), (6, 2, -3)),
    ((1, 4, 8), (4, 7, -4), (8, -4, 1)),
)


def generate(rng: RandomState) -> Record:
    frame = np.array(_FRAMES[rng.randint(len(_FRAMES))])[:, rng.permutation(3)] * rng.choice([-1, 1], 3)
    return Record(spanning=rng.permutation(frame)[:2], x=rng.randint(1, 10, 3) * rng.choice([-1, 1], 3))


exercise = Exercise(
    "Least error is most variance",
    generate,
    [
        Proof(
            "pythagoras_proof",
            PYTHAGORAS,
            hint="Write each squared length as a vector's product with itself, and multiply out.",
        ),
        Number(
            "kept_squared_length",
            typed=True,
            bounds=[bounds.SQUARES],
            hint=(
                "Find the coordinate of x along each of the two directions. They are perpendicular, but are "
                "they of length 1?"
            ),
        ),
        Number(
            "lost_squared_length",
            typed=True,
            bounds=[bounds.SQUARES],
            hint="Draw x, its projection and the origin, and use the theorem that you have just proved.",
        ),
        Proof(
            "error_is_trace_proof",
            ERROR_IS_TRACE,
            hint="Write the squared norm as a trace and multiply out. Where do two factors meet that cancel?",
        ),
    ],
    topics=[topics.EXPLAINED_VARIANCE],
)
