"""A recommendation in the student's own words, for a person to mark."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Exercise, Record, Text
from pcagrade.exercises import topics


def generate(rng: RandomState) -> Record:
    d, strong = 8, rng.randint(2, 4)
    variances = np.r_[
        np.sort(rng.uniform(20, 35, strong))[::-1], np.sort(rng.uniform(0.4, 1, d - strong))[::-1]
    ]
    useful = np.arange(1, d + 1) >= rng.randint(strong + 2, d)
    accuracies = np.where(useful, rng.randint(85, 95), rng.randint(55, 70)) + rng.randint(-1, 2, d)
    return Record(shares=np.round(100 * np.cumsum(variances) / variances.sum(), 1), accuracies=accuracies)


exercise = Exercise(
    "Advising a colleague",
    generate,
    [
        Text(
            "advice_on_components",
            hint=(
                "Check your reply against each thing that is asked: the rule's k, your own k with figures "
                "from the table, why they differ, and one check."
            ),
        )
    ],
    topics=[topics.LIMITS],
)
