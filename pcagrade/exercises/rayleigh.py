"""The variance along a direction, and how large it can be."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Exercise, Number, Proof, Record, Statements, Vector
from pcagrade.exercises import bounds, topics
from pcagrade.exercises.pools import Twins, draw_claims
from pcagrade.proofs.theorems import PROJECTED_VARIANCE, RAYLEIGH_IDENTITY

# Three perpendicular rows of small whole numbers each.
_FRAMES = (
    ((1, 1, 1), (1, -1, 0), (1, 1, -2)),
    ((1, 2, 2), (2, 1, -2), (2, -2, 1)),
    ((1, 1, 0), (1, -1, 3), (3, -3, -2)),
    ((2, 1, 0), (1, -2, 1), (1, -2, -5)),
)


def _twins(low: float, middle: float, high: float, target: float) -> Twins:
    own = {
        "upper-bound": rf"For your $S$, <<no|some>> unit vector has $u^\top S u > {high:g}$.",
        "lower-bound": rf"For your $S$, <<no|some>> unit vector has $u^\top S u < {low:g}$.",
        "perpendicular": (
            "For your $S$, <<some|no>> unit vector perpendicular to the best direction has "
            rf"$u^\top S u > {middle:g}$."
        ),
        "target": rf"For your $S$, <<some|no>> unit vector has $u^\top S u = {target:g}$.",
    }
    general = {
        "trace": (
            r"For your $S$, the largest $u^\top S u$ over unit vectors is <<less than|equal to>> "
            r"$\operatorname{tr}(S)$."
        ),
        "maximisers": (
            r"For your $S$, exactly <<one unit vector makes|two unit vectors make>> $u^\top S u$ as large "
            "as it can be."
        ),
        "rescaling": r"Multiplying $u \ne 0$ by 3 leaves $u^\top S u / <<\|u\||\|u\|^2>>$ as it was.",
        "diagonal": "Each diagonal entry of a covariance is at <<least|most>> its smallest eigenvalue.",
        "round-cloud": (
            "If a covariance is <<a diagonal matrix|a multiple of $I$>>, every direction has the same "
            "variance."
        ),
    }
    return own, general


def _first_edition(low: float, middle: float, high: float, target: float, factor: int) -> dict[str, str]:
    form = r"u^\top S u"
    return {
        "upper-bound": rf"For your $S$, every unit vector has ${form} \le {high:g}$.",
        "lower-bound": rf"For your $S$, every unit vector has ${form} \ge {low:g}$.",
        "perpendicular": (
            f"For your $S$, some unit vector perpendicular to the best direction has ${form} > {middle:g}$."
        ),
        "target": f"For your $S$, some unit vector has ${form} = {target:g}$.",
        "trace": rf"For your $S$, some unit vector has ${form} = \operatorname{{tr}}(S)$.",
        "maximisers": f"For your $S$, exactly one unit vector makes ${form}$ as large as it can be.",
        "rescaling": rf"Multiplying $u \ne 0$ by {factor} leaves ${form} / (u^\top u)$ as it was.",
        "diagonal": "No diagonal entry of a covariance can exceed its largest eigenvalue.",
        "round-cloud": "If a covariance is a multiple of $I$, every direction has the same variance.",
        "choice-of-m": r"In the identity above, $c^\top (m I - \Lambda) c \ge 0$ whichever number $m$ is.",
    }


def generate(rng: RandomState) -> Record:
    frame = np.array(_FRAMES[rng.randint(len(_FRAMES))])[:, rng.permutation(3)] * rng.choice([-1, 1], 3)
    weights = np.r_[rng.choice(np.arange(1, 6), 2, replace=False), 0]
    S = (frame.T * weights) @ frame + rng.randint(2, 10) * np.eye(3, dtype=int)
    # Near an extreme, on either side of it: a false bound fails only close to an eigenvector.
    spectrum = np.rint(np.linalg.eigvalsh(S))
    low, middle, high = np.floor(spectrum * rng.uniform(0.8, 1.2, 3)) + 0.5
    target = np.floor(spectrum[-1] * rng.uniform(0.5, 1.5)) + 0.5
    return Record(
        S=S,
        eigenvectors=rng.permutation(frame),
        v=rng.choice([-3, -2, -1, 1, 2, 3], 3),
        bounds=Record(low=low, middle=middle, high=high, target=target),
        rayleigh_claims=draw_claims(
            rng,
            _twins(low, middle, high, target),
            _first_edition(low, middle, high, target, rng.randint(2, 10)),
            6,
        ),
    )


exercise = Exercise(
    "The direction of most variance",
    generate,
    [
        Proof(
            "projected_variance_proof",
            PROJECTED_VARIANCE,
            hint="Put in what z stands for, and mind the order in a transposed product.",
        ),
        Number(
            "variance_along_direction",
            typed=True,
            bounds=[bounds.VARIANCE],
            hint=(
                "Write out S times v first, and check each entry. Your result should stay the same if v is "
                "doubled."
            ),
        ),
        Proof(
            "rayleigh_proof", RAYLEIGH_IDENTITY, hint="Work on the two terms apart. What is the length of c?"
        ),
        Number(
            "largest_projected_variance",
            typed=True,
            bounds=[bounds.VARIANCE],
            hint="Multiply S by each of the three vectors, and see by how much each is stretched.",
        ),
        Vector(
            "best_unit_direction",
            up_to="sign",
            typed=True,
            bounds=[bounds.entries(3), bounds.UNIT_LENGTH],
            hint="Multiply S by your vector. It should come back stretched by the largest variance.",
        ),
        Statements("rayleigh_claims", typed=True),
    ],
    topics=[topics.COVARIANCE],
)
