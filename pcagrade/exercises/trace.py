"""Total variance is the trace, in any orthonormal basis."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Exercise, Number, Proof, Record
from pcagrade.exercises import bounds, topics
from pcagrade.proofs.theorems import TRACE_IS_TOTAL


def generate(rng: RandomState) -> Record:
    factor = rng.randint(-4, 5, (4, 5))
    S = factor @ factor.T + np.diag(rng.randint(1, 6, 4))
    return Record(S=S, smaller_eigenvalues=np.round(np.linalg.eigvalsh(S)[-2::-1], 2))


exercise = Exercise(
    "Total variance",
    generate,
    [
        Proof(
            "trace_proof",
            TRACE_IS_TOTAL,
            hint="A squared norm is a trace, and the factors inside a trace may be rotated.",
        ),
        Number(
            "total_from_covariance",
            typed=True,
            bounds=[bounds.VARIANCE],
            hint=(
                "Write a row's squared distance from the mean feature by feature, and average it. Which "
                "entries of S appear?"
            ),
        ),
        Number(
            "missing_eigenvalue",
            typed=True,
            bounds=[bounds.EIGENVALUE],
            hint=(
                "No equation of degree four is needed. What does the theorem above say about all four "
                "eigenvalues together?"
            ),
        ),
        Number(
            "missing_eigenvalue_share",
            share=True,
            typed=True,
            hint=(
                "Say in words what the part is and what the whole is. The shares of all four components "
                "should add up to 1."
            ),
        ),
    ],
    topics=[topics.EXPLAINED_VARIANCE],
)
