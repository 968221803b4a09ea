"""An analysis of the student's own, reported in a paragraph for a person to mark."""

from numpy.random import RandomState

from pcagrade.authoring import Data, Exercise, Record, Table, Text
from pcagrade.exercises import topics


def generate(rng: RandomState, tumours: Table) -> Record:
    # Everyone has one area, whose large numbers take over an unscaled PCA.
    areas = ["mean area", "worst area"]
    others = [name for name in tumours.columns if "area" not in name]
    chosen = {areas[rng.randint(2)], *(others[at] for at in rng.permutation(len(others))[:11])}
    sample = tumours.sample(rng, 150, [name for name in tumours.columns if name in chosen])
    return Record(sample=sample, percent=rng.choice([80, 85, 90]))


exercise = Exercise(
    "A recommendation",
    generate,
    [
        Text(
            "advice_on_tumours",
            hint="Run PCA twice, on the raw and on the standardised columns, and look at the loadings as "
            "well as the shares. Then check your reply against each of the four things that are asked.",
        )
    ],
    data={"tumours": Data("sklearn:breast_cancer", label="diagnosis")},
    topics=[topics.LIMITS],
)
