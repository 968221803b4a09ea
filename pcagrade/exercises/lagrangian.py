"""From a constrained maximum to an eigenvalue problem, and on to the later components."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import (
    Exercise,
    Function,
    Number,
    Proof,
    Record,
    Statements,
    draw_statements,
    edition_of,
)
from pcagrade.exercises import topics
from pcagrade.exercises.pools import Twins, draw_claims
from pcagrade.proofs.theorems import EIGENVECTOR_VARIANCE

_DIRECTIONS = ((1, 2), (1, 3), (2, 3), (1, 4), (3, 4))


def _twins(stretch: int) -> Twins:
    own = {
        "own-length": (
            r"For your $S$, requiring $w^\top w = 4$ instead would make the maximum of $w^\top S w$ "
            "<<more|less>> than 150."
        ),
        "own-stationary": (
            r"For your $S$, <<no|some>> unit vector at which $\nabla_w L = 0$ for some $\lambda$ has a "
            "variance below 10.5."
        ),
        "own-deflated": "For your $S$, deflation removes <<more|less>> than 81% of the trace.",
        "own-diagonals": (
            "For your $S$, the projections on the perpendicular directions $(1, 1)$ and $(1, -1)$ have a "
            "<<positive|negative>> covariance."
        ),
    }
    general = {
        "no-constraint": r"Without the constraint, $w^\top S w$ has no <<maximum|minimum>> for your $S$.",
        "stretch": rf"Multiplying $w$ by {stretch} multiplies $w^\top S w$ by <<{stretch**2}|{stretch}>>.",
        "stationary": (
            r"For your $S$, there are exactly <<two|four>> unit vectors at which $\nabla_w L = 0$ for some "
            r"$\lambda$."
        ),
        "other-length": (
            r"Requiring $w^\top w = 9$ instead would change the <<best direction|maximum value>>."
        ),
        "perpendicular-scores": (
            "The projections on any two <<different principal components|perpendicular directions>> are "
            "uncorrelated."
        ),
        "deflated-spectrum": (
            r"Going from $S$ to $S - \lambda_1 w_1 w_1^\top$ lowers <<one|each>> eigenvalue by $\lambda_1$."
        ),
        "second-distinct": (
            r"For your $S$, no unit vector <<other than|perpendicular to>> $\pm w_1$ has more variance than "
            "the second component."
        ),
    }
    return own, general


def _first_edition_topics(stretch: int, growth: int) -> list[dict[str, str]]:
    constraint = {
        "no-constraint": r"Without the constraint, $w^\top S w$ has no maximum for your $S$.",
        "stretch": rf"Multiplying $w$ by {stretch} multiplies $w^\top S w$ by {growth}.",
        "stationary": (
            r"For your $S$, every unit vector at which $\nabla_w L = 0$ for some $\lambda$ maximises "
            "the variance."
        ),
        "other-length": r"Requiring $w^\top w = 4$ instead would change the line on which the best $w$ lies.",
        "multiplier": r"Where $\nabla_w L = 0$ at a unit vector, $\lambda$ is the variance along it.",
    }
    orthogonality = {
        "symmetric": "Eigenvectors of a symmetric matrix that have different eigenvalues are perpendicular.",
        "square": "Eigenvectors of any square matrix that have different eigenvalues are perpendicular.",
        "component-scores": "The scores on two different principal components are uncorrelated.",
        "perpendicular-scores": "The projections on any two perpendicular directions are uncorrelated.",
    }
    deflated = r"S - \lambda_1 w_1 w_1^\top"
    deflation = {
        "deflated-top": f"For your $S$, the top eigenvector of ${deflated}$ is the second component.",
        "deflated-spectrum": rf"Going from $S$ to ${deflated}$ lowers every eigenvalue by $\lambda_1$.",
        "second-perpendicular": (
            "No direction perpendicular to $w_1$ has more variance than the second component."
        ),
        "second-distinct": (
            r"For your $S$, no unit vector but $\pm w_1$ has more variance than the second component."
        ),
    }
    return [constraint, orthogonality, deflation]


def _two_from_each_topic(rng: RandomState, stretch: int, growth: int) -> dict[str, str]:
    return {
        statement.id: statement.text
        for topic in _first_edition_topics(stretch, growth)
        for statement in draw_statements(rng, topic, 2).values()
    }


def generate(rng: RandomState) -> Record:
    v = rng.permutation(_DIRECTIONS[rng.randint(len(_DIRECTIONS))]) * [1, rng.choice([-1, 1])]
    stretch = rng.randint(2, 8)
    growth = stretch ** rng.randint(1, 3)
    pool = _two_from_each_topic(rng, stretch, growth) if edition_of(rng) == 1 else {}
    return Record(
        S=rng.randint(1, 5) * np.outer(v, v) + rng.randint(2, 20) * np.eye(2, dtype=int),
        v=v,
        stretch=stretch,
        growth=growth,
        lagrangian_claims=draw_claims(rng, _twins(stretch), pool, 6),
    )


exercise = Exercise(
    "One Lagrange multiplier",
    generate,
    [
        Function(
            "lagrangian_gradient",
            "S, w, lam",
            hint=(
                "Check it numerically: move one entry of w by 1e-6, and compare the change in L, divided by "
                "1e-6, with that entry of your gradient."
            ),
        ),
        Proof(
            "eigenvector_variance_proof",
            EIGENVECTOR_VARIANCE,
            hint="Which part of the left side does the eigenvector equation tell you about?",
        ),
        Number(
            "multiplier_at_maximum",
            typed=True,
            hint=(
                "Set the gradient to zero and see what that says about S times w₁. Then multiply S by the "
                "vector that you were given."
            ),
        ),
        Number(
            "deflated_top_eigenvalue",
            typed=True,
            hint=(
                "Apply the deflated matrix to w₁, and then to a vector perpendicular to w₁. Remember that w₁ "
                "has length 1."
            ),
        ),
        Statements("lagrangian_claims", typed=True),
    ],
    topics=[topics.COVARIANCE],
)
