"""Why nothing does better than the principal components."""

from pcagrade.authoring import Exercise, Proof, Record
from pcagrade.exercises import topics
from pcagrade.proofs.theorems import KY_FAN_BOUND, ORTHOGONAL_EIGENVECTORS, RAYLEIGH_BOUND

exercise = Exercise(
    "Why nothing does better",
    lambda rng: Record(),
    [
        Proof(
            "rayleigh_bound_proof",
            RAYLEIGH_BOUND,
            hint="Write the variance as a sum with one term for each eigenvalue.",
        ),
        Proof(
            "orthogonality_proof",
            ORTHOGONAL_EIGENVECTORS,
            hint="Find one number that both facts say something about.",
        ),
        Proof(
            "ky_fan_bound_proof",
            KY_FAN_BOUND,
            hint="Write the trace as a weighted sum of the eigenvalues, and find what the weights add up to.",
        ),
    ],
    topics=[topics.COVARIANCE],
)
