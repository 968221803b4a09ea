"""Reading PCA off the SVD of the centred data."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Exercise, Number, Proof, Record, Vector
from pcagrade.exercises import bounds, topics
from pcagrade.proofs.theorems import COVARIANCE_FROM_SVD


def generate(rng: RandomState) -> Record:
    # Few rows, so that n and n - 1 give clearly different answers.
    n = int(rng.choice([8, 10, 16, 20, 25, 40]))
    return Record(
        n=n,
        sigma=np.cumsum(rng.randint(2, 12, 3))[::-1],
        row=rng.randint(1, n + 1),
        row_of_u=rng.randint(1, 11, 3) * rng.choice([-1, 1], 3) / 20,
    )


exercise = Exercise(
    "PCA from the SVD",
    generate,
    [
        Proof(
            "covariance_from_svd_proof",
            COVARIANCE_FROM_SVD,
            hint="Put the decomposition into the covariance, and look for factors that meet.",
        ),
        Vector(
            "eigenvalues_from_svd",
            typed=True,
            bounds=[bounds.entries(3), bounds.EIGENVALUE],
            hint=(
                "Read them off the decomposition that you have just proved: which matrix stands between V "
                "and its transpose?"
            ),
        ),
        Number(
            "first_share_from_svd",
            share=True,
            typed=True,
            hint=(
                "A share of the variance compares variances. Check that the numbers you divide are "
                "variances, and that the whole has all three."
            ),
        ),
        Vector(
            "scores_from_svd",
            typed=True,
            bounds=[bounds.entries(3)],
            hint=(
                "The scores are the data times the directions. Put the SVD into that product and see what "
                "cancels."
            ),
        ),
    ],
    topics=[topics.SVD],
)
