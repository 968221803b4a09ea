"""Keys and known mistakes for `ridge`."""

import numpy as np

from pcagrade.authoring import Bound, Exceeds, Key, Misconception, Plot, Record, Solution, Truths, series
from pcagrade.maths.arrays import Array

from . import misconceptions, reference

PENALTY_ON_COVARIANCE = Misconception(
    "penalty-against-variance",
    "The penalty is weighed against a variance instead of a sum of squares",
    "The loss adds over the rows and does not average. To which matrix is α added?",
    "With a summed loss the factor is σ²/(σ² + α); with a mean loss it is λ/(λ + α).",
)


def _factors(squares: Array, alpha: float) -> Array:
    return np.asarray(squares / (squares + alpha))


def _findings(given: Record) -> Record:
    fitted = reference.fit(given.X)
    squares = len(given.X) * fitted.variances
    factors = _factors(squares, given.alpha)
    coefficients = given.y @ fitted.scores(given.X) / squares
    return Record(
        variances=fitted.variances,
        squares=squares,
        factors=factors,
        coefficients=coefficients,
        by_feature=(fitted.components @ (factors * coefficients)) / (fitted.components @ coefficients),
    )


def _sum_of_factors(_: Record, ridge_shrinkage_factors: Array) -> float:
    return float(ridge_shrinkage_factors.sum())


def _penalty_from_factors(given: Record, ridge_shrinkage_factors: Array) -> float | None:
    factor = ridge_shrinkage_factors[given.component - 1]
    return given.alpha * factor / (1 - factor) if 0 < factor < 1 else None


def _plot(given: Record) -> Plot:
    lines = (
        series("ridge", "bars", given.factors),
        series("least squares", "dashed", np.ones(len(given.factors))),
    )
    return Plot("What your ridge keeps of each coefficient", "component", "factor", lines)


def _about_the_penalty(given: Record, alpha: float) -> str:
    return f"With this penalty, the factor is {_factors(given.squares, alpha)[given.component - 1]:.3g}."


solution = Solution(
    {
        "ridge_shrinkage_factors": Key(
            lambda g: g.factors,
            mistakes={
                PENALTY_ON_COVARIANCE: lambda g: _factors(g.variances, g.alpha),
                Misconception(
                    "shrinks-features",
                    "Ridge is taken to shrink feature by feature",
                    "The entries of w belong to the features. Along which directions does the question "
                    "compare the two fits?",
                    "Ridge is diagonal in the basis of the components; a single feature's coefficient can "
                    "even grow.",
                ): lambda g: g.by_feature,
                misconceptions.SIGMA_FOR_LAMBDA: lambda g: _factors(np.sqrt(g.squares), g.alpha),
                misconceptions.SMALLEST_FIRST: lambda g: g.factors[::-1],
                misconceptions.KEPT_FOR_LOST: lambda g: 1 - g.factors,
                misconceptions.NOT_CENTRED: lambda g: _factors(
                    np.linalg.svd(g.X, compute_uv=False) ** 2, g.alpha
                ),
            },
            bounds=[
                Bound(
                    "Ridge shrinks along every component, so each factor lies between 0 and 1.",
                    least=0,
                    most=1,
                )
            ],
            others=lambda g: {
                f"α = {alpha:g}": _factors(g.squares, alpha) for alpha in (1, g.alpha / 2, 2 * g.alpha)
            },
        ),
        "ridge_effective_dimension": Key(
            lambda g: g.factors.sum(),
            follow=_sum_of_factors,
            mistakes={PENALTY_ON_COVARIANCE: lambda g: _factors(g.variances, g.alpha).sum()},
        ),
        "halving_penalty": Key(
            lambda g: g.squares[g.component - 1],
            follow=_penalty_from_factors,
            mistakes={
                PENALTY_ON_COVARIANCE: lambda g: g.variances[g.component - 1],
                misconceptions.SIGMA_FOR_LAMBDA: lambda g: np.sqrt(g.squares[g.component - 1]),
            },
            others=lambda g: {f"component {j}": g.squares[j - 1] for j in range(1, len(g.squares) + 1)},
            remark=_about_the_penalty,
        ),
        "ridge_claims": Truths(
            {
                "own-half": lambda g: g.factors[g.named_component - 1] > 0.5,
                "eigenvectors": True,
                "uniform": False,
                "zeros": False,
                "target": False,
                "hard-cut": True,
                "singular": True,
                "unstable": False,
                "weak-signal": True,
                "units": False,
            },
            twins={
                "own-third": Exceeds(lambda g: 100 * g.factors[2], 60),
                "own-target": Exceeds(lambda g: 100 * g.factors[-1], 21),
                "own-lifted": Exceeds(lambda g: (g.squares[0] + g.alpha) / (g.squares[-1] + g.alpha), 7.5),
                "own-length": Exceeds(
                    lambda g: (
                        100 * np.linalg.norm(g.factors * g.coefficients) / np.linalg.norm(g.coefficients)
                    ),
                    63,
                ),
                "eigenvectors": True,
                "weak-signal": True,
                "zeros": True,
                "target": False,
                "hard-cut": False,
                "singular": True,
                "unstable": False,
                "units": False,
            },
            mistakes={
                "uniform": Misconception(
                    "uniform-shrinkage",
                    "Ridge is taken to shrink every direction alike",
                    "The same α is added to every eigenvalue. Does it change them all by the same "
                    "percentage?",
                    "Plot σ²/(σ² + α) against the component's number.",
                ),
                "units": misconceptions.UNITS_IGNORED,
            },
            why={
                "own-half": "That needs $\\sigma_j^2 > \\alpha$.",
                "eigenvectors": "Adding $\\alpha I$ only lifts each eigenvalue by $\\alpha$.",
                "uniform": "Each component has a factor of its own.",
                "zeros": r"$\sigma^2 / (\sigma^2 + \alpha)$ nears zero but never gets there.",
                "target": "They depend only on $\\alpha$ and the singular values.",
                "hard-cut": (
                    "It keeps those coefficients whole and drops the rest. Ridge is the smooth version of "
                    "that cut."
                ),
                "singular": "Every eigenvalue is then at least $\\alpha$, so the matrix is invertible.",
                "unstable": (
                    "The noise in a coefficient grows as $1 / \\sigma_j$, so the weakest suffers most."
                ),
                "weak-signal": "Like PCA, ridge bets that the strong directions matter, without asking $y$.",
                "units": "A feature in larger numbers needs a smaller coefficient, which is penalised less.",
                "own-third": r"It keeps $\sigma_3^2 / (\sigma_3^2 + \alpha)$.",
                "own-target": "The factors do not depend on the target, so it keeps your $f_5$.",
                "own-lifted": r"The ratio is $(\sigma_1^2 + \alpha) / (\sigma_5^2 + \alpha)$.",
                "own-length": (
                    "Each coefficient shrinks by its own factor, so it depends on where $w_0$ points."
                ),
            },
            hints={
                "own-half": "Look at that component's entry in your list of factors.",
                "eigenvectors": "Multiply the new matrix by an eigenvector of the old one.",
                "uniform": "Are your five factors equal?",
                "zeros": "Work out that factor for a penalty of a million, and then of a billion.",
                "target": "Fit both regressions to another y, and work out the factors again.",
                "hard-cut": (
                    "The scores are uncorrelated. Does dropping some of them change the coefficients of the "
                    "others?"
                ),
                "singular": "What is the smallest eigenvalue that the matrix can have once αI is added?",
                "unstable": (
                    "Is a slope easier to measure from points that are spread widely, or from points close "
                    "together?"
                ),
                "weak-signal": "Does y appear in your rule for the factors?",
                "units": "In smaller units a feature needs a smaller coefficient. Is that penalised as much?",
                "own-third": "Look at that component's entry in your list of factors.",
                "own-target": "Does y appear in your rule for the factors?",
                "own-lifted": "What does adding αI do to each eigenvalue?",
                "own-length": "Fit both regressions, and divide the lengths of the two solutions.",
            },
        ),
    },
    working=_findings,
    # Each factor is a ratio to a least-squares coefficient, which must not vanish.
    fair=lambda g: np.abs(g.coefficients).min() > 0.01 and abs(g.factors[g.named_component - 1] - 0.5) > 0.01,
    plot=_plot,
    edition=2,
)
