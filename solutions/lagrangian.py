"""Model answers, keys and known mistakes for `lagrangian`."""

import numpy as np

from pcagrade.authoring import (
    Bound,
    Draw,
    Exceeds,
    Key,
    Misconception,
    Model,
    Record,
    Solution,
    Truths,
    mistakes_in,
)

from . import misconceptions

FACTOR_DROPPED = Misconception(
    "gradient-factor-dropped",
    "A constant factor is missing from the derivative of a quadratic term",
    "Try the case d = 1, where everything is a number, and differentiate term by term.",
    "w appears twice in wᵀSw and in wᵀw; a factor cancels in the equation, not in the gradient.",
)
MULTIPLIER_SIGN = Misconception(
    "multiplier-sign",
    "The constraint's term has the wrong sign",
    "Books differ on this sign. Use the Lagrangian as the question writes it.",
    "Either sign finds the same vectors, but only one makes the multiplier the variance.",
)
DEFLATION_SHIFTS_ALL = Misconception(
    "deflation-shifts-all",
    "Deflation is thought to lower every eigenvalue",
    "Multiply the deflated matrix by a vector that is perpendicular to the first component.",
    "Contrast S − λwwᵀ, which changes one eigenvalue, with S − λI, which shifts them all.",
)

_PROOF = """w.T @ S @ w
= w.T @ (lam * w)
= lam * w.T @ w
= lam"""


def lagrangian_gradient(S: np.ndarray, w: np.ndarray, lam: float) -> np.ndarray:
    return np.asarray(2 * S @ w - 2 * lam * w)


@FACTOR_DROPPED
def _halved(S: np.ndarray, w: np.ndarray, lam: float) -> np.ndarray:
    return np.asarray(S @ w - lam * w)


@FACTOR_DROPPED
def _objective_halved(S: np.ndarray, w: np.ndarray, lam: float) -> np.ndarray:
    return np.asarray(S @ w - 2 * lam * w)


@FACTOR_DROPPED
def _constraint_halved(S: np.ndarray, w: np.ndarray, lam: float) -> np.ndarray:
    return np.asarray(2 * S @ w - lam * w)


@MULTIPLIER_SIGN
def _constraint_added(S: np.ndarray, w: np.ndarray, lam: float) -> np.ndarray:
    return np.asarray(2 * S @ w + 2 * lam * w)


@Misconception(
    "constraint-dropped",
    "The constraint's term is left out",
    "Your gradient does not depend on the multiplier. Does the Lagrangian?",
    "The constraint holds at the solution, but its gradient is not zero there.",
)
def _objective_only(S: np.ndarray, w: np.ndarray, lam: float) -> np.ndarray:
    return np.asarray(2 * S @ w)


@Misconception(
    "scalar-for-identity",
    "A number is subtracted from every entry of a matrix",
    "Print `S - lam` for a small matrix. Is that the matrix that you meant?",
    "NumPy broadcasts `S - lam`; the algebra means S − λI.",
)
def _broadcast(S: np.ndarray, w: np.ndarray, lam: float) -> np.ndarray:
    return np.asarray(2 * (S - lam) @ w)


def _generic_point(draw: Draw) -> tuple[np.ndarray, np.ndarray, float]:
    """Off the unit sphere and off the eigenvectors, where wrong gradients vanish along with the right one."""
    d, rng = draw.integer(2, 7), draw.rng
    factor = rng.randint(-3, 4, (d, d))
    w = np.round(rng.uniform(0.8, 3, d), 1) * rng.choice([-1, 1], d)
    return factor @ factor.T + np.eye(d), w, rng.randint(1, 9) + 0.5


def _multiplier(given: Record) -> float:
    return float(given.v @ given.S @ given.v / (given.v @ given.v))


def _rest_of_trace(given: Record, multiplier_at_maximum: float) -> float | None:
    return given.S.trace() - multiplier_at_maximum if 0 < multiplier_at_maximum < given.S.trace() else None


solution = Solution(
    {
        "lagrangian_gradient": Model(
            lagrangian_gradient,
            {"a generic point": _generic_point},
            quota=5,
            mistakes=mistakes_in(globals()),
        ),
        "eigenvector_variance_proof": Key(lambda g: _PROOF),
        "multiplier_at_maximum": Key(
            _multiplier,
            mistakes={
                misconceptions.NOT_UNIT: lambda g: g.v @ g.S @ g.v,
                MULTIPLIER_SIGN: lambda g: -_multiplier(g),
                FACTOR_DROPPED: [lambda g: 2 * _multiplier(g), lambda g: _multiplier(g) / 2],
            },
            bounds=[
                Bound(
                    "The multiplier is the variance along w₁, which lies between that of the stronger "
                    "feature and the total.",
                    least=lambda g: g.S.diagonal().max(),
                    most=lambda g: g.S.trace(),
                )
            ],
            others=lambda g: {"the second component": g.S.trace() - _multiplier(g)},
        ),
        "deflated_top_eigenvalue": Key(
            lambda g: _rest_of_trace(g, _multiplier(g)),
            follow=_rest_of_trace,
            mistakes={DEFLATION_SHIFTS_ALL: lambda g: 0.0},
            bounds=[
                Bound("Deflation leaves a covariance, and no eigenvalue of one is negative.", least=0),
                Bound(
                    "Deflation only removes variance, so no eigenvalue can rise above λ₁.", most=_multiplier
                ),
            ],
            others=lambda g: {"S before it is deflated": _multiplier(g)},
        ),
        "lagrangian_claims": Truths(
            {
                "no-constraint": True,
                "stretch": lambda g: g.growth == g.stretch**2,
                "stationary": False,
                "other-length": False,
                "multiplier": True,
                "symmetric": True,
                "square": False,
                "component-scores": True,
                "perpendicular-scores": False,
                "deflated-top": True,
                "deflated-spectrum": False,
                "second-perpendicular": True,
                "second-distinct": False,
            },
            twins={
                "own-length": Exceeds(lambda g: 4 * _multiplier(g), 150),
                "own-stationary": Exceeds(lambda g: g.S.trace() - _multiplier(g), 10.5),
                "own-deflated": Exceeds(lambda g: 100 * _multiplier(g) / g.S.trace(), 81, 0.01),
                "own-diagonals": Exceeds(lambda g: g.S[0, 0], lambda g: g.S[1, 1]),
                "no-constraint": True,
                "stretch": True,
                "stationary": False,
                "other-length": False,
                "perpendicular-scores": True,
                "deflated-spectrum": True,
                "second-distinct": False,
            },
            mistakes={
                "stationary": Misconception(
                    "stationary-is-maximum",
                    "Every stationary point is taken for a maximum",
                    "How many unit vectors make the gradient vanish, and what is the variance along each?",
                    "Every eigenvector is stationary; the eigenvalues say which is the maximum.",
                ),
                "perpendicular-scores": misconceptions.PERPENDICULAR_IS_UNCORRELATED,
                "deflated-spectrum": DEFLATION_SHIFTS_ALL,
            },
            why={
                "no-constraint": (
                    "A longer $w$ always gives more, so the length has to be fixed. The minimum is 0, at "
                    "$w = 0$."
                ),
                "stretch": "$w$ appears twice, so the form grows by the square of the factor.",
                "stationary": (
                    "The gradient vanishes at every eigenvector, even that of least variance. Each of the "
                    "two comes with either sign."
                ),
                "other-length": (
                    "Every candidate's value grows by the same factor, so the maximum rises and the same "
                    "line wins."
                ),
                "multiplier": r"There $w^\top S w = \lambda w^\top w = \lambda$.",
                "symmetric": r"$u^\top S v$ is $u^\top v$ times either eigenvalue, so $u^\top v = 0$.",
                "square": "The rows $(1, 1)$ and $(0, 2)$ give the eigenvectors $(1, 0)$ and $(1, 1)$.",
                "component-scores": r"Their covariance is $w_i^\top S w_j = \lambda_j w_i^\top w_j = 0$.",
                "perpendicular-scores": (
                    "Your two features lie along perpendicular axes, and are correlated. For two "
                    r"components, $w_i^\top S w_j = \lambda_j w_i^\top w_j = 0$."
                ),
                "deflated-top": "The eigenvalue of $w_1$ drops to 0, which leaves the second on top.",
                "deflated-spectrum": "Only the eigenvalue of $w_1$ changes.",
                "second-perpendicular": "It solves the same problem in the space that is left.",
                "second-distinct": (
                    r"A vector very close to $w_1$ has a variance very close to $\lambda_1$. The second "
                    "component is the best only among the perpendicular ones."
                ),
                "own-length": r"The best $w$ is then $2 w_1$, which gives $4 \lambda_1$.",
                "own-stationary": (
                    r"The gradient vanishes at every eigenvector, so compare the number with $\lambda_2$."
                ),
                "own-deflated": r"It removes $\lambda_1$ and leaves $\lambda_2$.",
                "own-diagonals": "It is $(S_{11} - S_{22}) / 2$.",
            },
            hints={
                "no-constraint": "Take any w, and make it ten times as long. Can you go on?",
                "stretch": "How many times does w appear in the product?",
                "stationary": (
                    "How many unit vectors make the gradient vanish, and what is the variance along each?"
                ),
                "other-length": (
                    "Stretching every candidate changes all their values. Does it change which is best?"
                ),
                "multiplier": "Multiply the equation that the gradient gives by wᵀ from the left.",
                "symmetric": (
                    "For two such eigenvectors, work out uᵀSv twice: with S acting on v, and with S acting "
                    "on u."
                ),
                "square": "Find the eigenvectors of a triangular 2×2 matrix that is not diagonal.",
                "component-scores": (
                    "The covariance of the projections on u and v is uᵀSv. What if v is an eigenvector?"
                ),
                "perpendicular-scores": (
                    "The axes of your two features are perpendicular. What is their covariance?"
                ),
                "deflated-top": "Apply the deflated matrix to each of the two components.",
                "deflated-spectrum": "Apply the deflated matrix to a vector that is perpendicular to w₁.",
                "second-perpendicular": "Which problem is the second component defined to solve?",
                "second-distinct": "What is the variance along a unit vector one degree away from w₁?",
                "own-length": "How long is w then, and how many times does it appear in the product?",
                "own-stationary": (
                    "Which unit vectors make the gradient vanish, and what is the variance along each?"
                ),
                "own-deflated": "What is the trace of the matrix that is subtracted?",
                "own-diagonals": "The covariance of the projections on u and v is uᵀSv.",
            },
        ),
    },
    edition=2,
)
