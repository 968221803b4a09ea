"""Which components stand out from noise, and which of those would come out the same again."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import (
    Bound,
    Data,
    Exercise,
    Figure,
    Flaw,
    Function,
    Integer,
    Number,
    Record,
    Table,
    Trial,
    as_array,
    edition_of,
)
from pcagrade.exercises import bounds, topics

ROWS, COLUMNS = 100, 12
# Over six standard errors of the gap between two right simulations, on every case.
SIMULATION_TOLERANCE = 0.06
# The columns that grow with a nucleus's size, and pairs of columns that measure something else.
_SIZES = (0, 2, 3, 6, 7, 10, 12, 13, 20, 22, 23, 27)
_PAIRS = ((1, 21), (4, 24), (8, 28), (15, 19))


def judge_noise(trial: Trial) -> None:
    off = np.abs(as_array(trial.got, trial.expected.shape) - trial.expected) > SIMULATION_TOLERANCE
    if off.any():
        raise Flaw(f"Entry {off.argmax() + 1} is further out than the choice of random numbers can explain.")


def _columns(rng: RandomState, count: int) -> list[int]:
    if edition_of(rng) == 1:
        return sorted(rng.permutation(count)[:COLUMNS])
    # Columns at random nearly always hold two or three components. These hold from one to four.
    pairs = rng.choice(4, p=[0.08, 0.15, 0.08, 0.69])
    return sorted([*rng.permutation(_SIZES)[: COLUMNS - 2 * pairs], *rng.permutation(_PAIRS)[:pairs].ravel()])


def generate(rng: RandomState, tumours: Table) -> Record:
    chosen = _columns(rng, len(tumours.columns))
    return Record(
        sample=tumours.sample(rng, ROWS, [tumours.columns[at] for at in chosen]),
        resamples=rng.randint(0, ROWS, (30, ROWS)),
    )


exercise = Exercise(
    "How many components are real?",
    generate,
    [
        Function(
            "noise_eigenvalues",
            "n, d, repeats, seed",
            judge_noise,
            behaviour_tolerance=0.025,
            hint="Your values should fall from above 1 to below it, and add up to d. Another seed should "
            "hardly move them.",
        ),
        Figure(
            "parallel_plot",
            "curve",
            hint="Both lists add up to the number of columns, so your margins should add up to 0. Check "
            "that the noise has the shape of your own table.",
        ),
        Integer(
            "k_by_parallel_analysis",
            bounds=[bounds.components(COLUMNS)],
            hint="Print the margins beside j = 1, 2, 3, …, and see where they change sign.",
        ),
        Function(
            "component_agreement",
            "X, resamples, k",
            hint="A resample that lists every row once should give 1 for each component. Changing the unit "
            "of a column should change nothing.",
        ),
        Number(
            "last_kept_agreement",
            # Stable components all come near 1, so three figures would not tell them apart.
            figures=4,
            bounds=[Bound("The size of a cosine lies between 0 and 1.", least=0, most=1)],
            hint="Use the given resamples, and check which entry belongs to your last component.",
        ),
    ],
    data={"tumours": Data("sklearn:breast_cancer", label="diagnosis")},
    topics=[topics.EXPLAINED_VARIANCE],
)
