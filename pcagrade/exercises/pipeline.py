"""Finding and mending the steps at which test rows leak into a model."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Data, Exercise, Flaw, Function, Number, Record, Table, Trial, as_array
from pcagrade.exercises import bounds, topics

TOLERANCE = 0.05
# Without sex, which could be the same for all the training rows of a small case.
MEASUREMENTS = ("age", "bmi", "bp", "s1", "s2", "s3", "s4", "s5", "s6")


def judge_predictions(trial: Trial) -> None:
    gap = np.abs(as_array(trial.got, trial.expected.shape) - trial.expected).max()
    if gap > TOLERANCE:
        raise Flaw(f"A prediction is {gap:.3g} away from that of the pipeline without leaks.")


def generate(rng: RandomState, patients: Table) -> Record:
    sample = patients.sample(rng, 50)
    return Record(X=np.round(sample.X, 5), y=sample.y, test=rng.permutation(50) < 20, k=rng.randint(2, 4))


exercise = Exercise(
    "Mending a leaking pipeline",
    generate,
    [
        Function(
            "mended_predictions",
            "X, y, test, k",
            judge_predictions,
            behaviour_tolerance=2e-4,
            hint="Change the targets of the test rows: no prediction should move. Then change one test row "
            "of `X`: only its own prediction should.",
        ),
        Number(
            "mended_test_error",
            figures=4,
            bounds=[bounds.SQUARES],
            hint="Compare the mended predictions with the targets of the test rows only, in the same order.",
        ),
    ],
    data={"patients": Data("sklearn:diabetes", columns=MEASUREMENTS, held_out=0.4)},
    topics=[topics.LIMITS],
)
