"""Model answers, keys and known mistakes for `whitening`."""

import numpy as np

from pcagrade.authoring import Bound, Exceeds, Key, Model, Record, Solution, Truths
from pcagrade.proofs.theorems import own_whitening

from . import misconceptions, spectra
from .whitening_whiten import WHITEN_CASES, WHITEN_MISTAKES, whiten


def _chain(*steps: str) -> str:
    return "\n= ".join(["Z.T @ Z / n", *steps])


def _covariance_steps(left: str, right: str) -> list[str]:
    centres = ("Q.T @ (X.T @ X / n) @ Q", "Q.T @ S @ Q", "Q.T @ Q @ L", "L")
    return [f"{left} @ {centre} @ {right}" for centre in centres]


def _own_proof(given: Record) -> str:
    goal = own_whitening(given.family, given.scale).goal
    if given.family == "floored":
        root = f"(L + {given.scale} * I)**-0.5"
        return _chain(*_covariance_steps(root, root), goal)
    before, after = {"zca": ("Q", "Q.T"), "rotated": ("R.T", "R"), "rescaled": ("G", "G")}[given.family]
    left = f"{given.scale**2} * {before}"
    return _chain(*_covariance_steps(f"{left} @ L**-0.5", f"L**-0.5 @ {after}"), f"{left} @ {after}", goal)


def _ratio(given: Record, kept: int | None = None) -> float:
    variances = spectra.descending(given.eigenvalues)[:kept]
    return float(variances[0] / variances[-1])


solution = Solution(
    {
        "whiten": Model(whiten, WHITEN_CASES, mistakes=WHITEN_MISTAKES),
        "whitening_proof": Key(lambda g: _chain(*_covariance_steps("L**-0.5", "L**-0.5"), "I")),
        "own_whitening_proof": Key(_own_proof),
        "noise_gain": Key(
            lambda g: np.sqrt(_ratio(g)),
            mistakes={
                misconceptions.DIVIDES_BY_VARIANCE: _ratio,
                misconceptions.INVERTED: lambda g: 1 / np.sqrt(_ratio(g)),
                misconceptions.ABSOLUTE_GAIN: lambda g: 1 / np.sqrt(g.eigenvalues.min()),
                misconceptions.UNSORTED: lambda g: np.sqrt(g.eigenvalues[0] / g.eigenvalues[-1]),
            },
            bounds=[Bound("The weakest direction is stretched most, so the ratio is at least 1.", least=1)],
            others=lambda g: {f"keeping only the top {g.kept} components": np.sqrt(_ratio(g, g.kept))},
        ),
        "whitening_claims": Truths(
            {
                "rotation": True,
                "independence": False,
                "all-kept": True,
                "some-kept": False,
                "conditioning": True,
                "shares": False,
                "per-feature": False,
                "floor-half": lambda g: g.eigenvalues.min() < g.floor,
                "floor-exact": False,
                "kept-gain": lambda g: np.sqrt(_ratio(g, g.kept)) > g.factor,
                "weak-noise": True,
            },
            twins={
                "own-step": Exceeds(lambda g: g.eigenvalues.max() ** -0.5, 0.26, 0.03),
                "own-stretched": Exceeds(1, lambda g: np.sort(g.eigenvalues)[4], 0.03),
                "rotation": False,
                "independence": False,
                "some-kept": True,
                "conditioning": True,
                "per-feature": False,
                "floor-exact": True,
                "weak-noise": True,
            },
            mistakes={
                "independence": misconceptions.UNCORRELATED_IS_INDEPENDENT,
                "some-kept": misconceptions.TRUNCATED_MAHALANOBIS,
                "per-feature": misconceptions.PER_FEATURE,
            },
            why={
                "rotation": r"The covariance becomes $R^\top I R$, which is $I$ just when $R$ is orthogonal.",
                "independence": "A whitened ring has uncorrelated coordinates that depend on each other.",
                "all-kept": "With every component, $Q \\Lambda^{-1} Q^\\top = S^{-1}$.",
                "some-kept": "It takes every component: differences along any dropped ones no longer count.",
                "conditioning": "Every eigenvalue of the identity is 1. The trace is their sum.",
                "shares": "Every component has variance 1.",
                "per-feature": "That leaves the correlations between features as they were.",
                "floor-half": (
                    "The variance becomes $\\lambda / (\\lambda + \\epsilon)$: compare $\\lambda$ "
                    "with $\\epsilon$."
                ),
                "floor-exact": "Each variance becomes $\\lambda / (\\lambda + \\epsilon) < 1$.",
                "kept-gain": "The ratio of the stretches is $\\sqrt{\\lambda_1 / \\lambda_k}$.",
                "weak-noise": "Every direction ends at variance 1, whatever it held.",
                "own-step": r"Its length becomes $1 / \sqrt{\lambda_1}$.",
                "own-stretched": (
                    "A direction is lengthened if its eigenvalue is below 1, and shortened if it is above."
                ),
            },
            hints={
                "rotation": "Call the scores Z and the matrix R. What is the covariance of ZR?",
                "independence": "A covariance sees only linear relations. Think of points on a circle.",
                "all-kept": (
                    "Write the squared distance between two whitened points in terms of the original ones."
                ),
                "some-kept": "Think of two points that differ only along a component that was dropped.",
                "conditioning": "What are the eigenvalues of the covariance after whitening?",
                "shares": "What variance does each whitened coordinate have?",
                "per-feature": (
                    "Unit variances fix the diagonal of the covariance. What about the rest of it?"
                ),
                "floor-half": (
                    "Work out that variance from your smallest eigenvalue and the number under the root."
                ),
                "floor-exact": "Work out the variance of your weakest direction after that division.",
                "kept-gain": (
                    "Sort your eigenvalues, and work out the stretches of the first and of the last that is "
                    "kept."
                ),
                "weak-noise": (
                    "Does the variance that whitening gives a direction depend on what the direction holds?"
                ),
                "own-step": (
                    "By what must the scores along that direction be multiplied to end with variance 1?"
                ),
                "own-stretched": "Every direction ends with variance 1. Which of yours start with less?",
            },
        ),
    },
    fair=lambda g: abs(np.log(np.sqrt(_ratio(g, g.kept)) / g.factor)) > 0.1,
    edition=2,
)
