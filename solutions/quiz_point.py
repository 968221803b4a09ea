"""Keys and known mistakes for `quiz_point`."""

import numpy as np

from pcagrade.authoring import Key, Misconception, Record, Solution
from pcagrade.exercises import common
from pcagrade.maths.arrays import Array

NEW_NOT_CENTRED = Misconception(
    "new-data-not-centred",
    "New rows are projected without being centred",
    "The components describe movement away from the training mean. New rows need the same start.",
    "`transform` subtracts the stored mean before it projects.",
)
MEAN_NOT_RESTORED = Misconception(
    "mean-not-restored",
    "The mean is not added back",
    "Your points have the right shape but sit around the origin. Where was the data?",
    "Reconstruction undoes both steps: the rotation and the centring.",
)
DIVIDES_BY_VARIANCE = Misconception(
    "divides-by-variance",
    "Scores are scaled by the variance instead of the standard deviation",
    "Multiplying a variable by c multiplies its variance by c². What c brings a variance to 1?",
    "Whitening uses Λ^(-1/2), not Λ⁻¹.",
)


def _answer(given: Record, origin: Array) -> float:
    offset = given.point - origin
    score = offset @ given.component
    answers = {
        "whitened": score / np.sqrt(given.eigenvalue),
        "rebuilt": origin[0] + score * given.component[0],
        "distance": np.linalg.norm(offset - score * given.component),
    }
    return float(answers[given.question])


solution = Solution(
    {
        "quiz_new_point": Key(
            lambda g: _answer(g, g.mean),
            mistakes={
                NEW_NOT_CENTRED: lambda g: _answer(g, np.zeros(2)),
                DIVIDES_BY_VARIANCE: lambda g: g.score / g.eigenvalue if g.question == "whitened" else None,
                MEAN_NOT_RESTORED: lambda g: g.score * g.component[0] if g.question == "rebuilt" else None,
                common.KEPT_FOR_LOST: lambda g: abs(g.score) if g.question == "distance" else None,
            },
        )
    },
    working=lambda g: Record(score=(g.point - g.mean) @ g.component),
    # Otherwise copying the point's own first feature would pass for reconstructing it.
    fair=lambda g: g.question != "rebuilt" or abs(g.point[0] / _answer(g, g.mean) - 1) > 0.015,
)
