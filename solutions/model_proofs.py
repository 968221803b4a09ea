"""A full-marks proof of each bundled theorem."""

from pcagrade.errors import AuthorError
from pcagrade.proofs import Theorem, theorems

# The expressions between a theorem's start and its goal.
_MIDDLES = {
    theorems.PROJECTED_VARIANCE.name: (
        "(X @ u).T @ (X @ u) / n",
        "u.T @ (X.T @ X / n) @ u",
    ),
    theorems.PYTHAGORAS.name: (
        "x.T @ P.T @ P @ x + x.T @ (I - P).T @ (I - P) @ x",
        "x.T @ P @ P @ x + x.T @ (I - P) @ (I - P) @ x",
        "x.T @ x - 2 * x.T @ P @ x + 2 * x.T @ P**2 @ x",
        "x.T @ x",
    ),
    theorems.ERROR_IS_TRACE.name: (
        "tr((I - W @ W.T) @ X.T @ X @ (I - W @ W.T)) / n",
        "tr((I - W @ W.T) @ S @ (I - W @ W.T))",
        "tr(S) - 2 * tr(W.T @ S @ W) + tr(W.T @ S @ W @ W.T @ W)",
    ),
    theorems.TRACE_IS_TOTAL.name: (
        "tr(X.T @ X / n)",
        "tr(S)",
        "tr(Q @ L @ Q.T)",
        "tr(L @ Q.T @ Q)",
    ),
    theorems.COVARIANCE_FROM_SVD.name: (
        "X.T @ X / n",
        "(U @ D @ V.T).T @ (U @ D @ V.T) / n",
        "V @ D @ U.T @ U @ D @ V.T / n",
    ),
    theorems.EIGENVECTOR_VARIANCE.name: (
        "w.T @ (lam * w)",
        "lam * w.T @ w",
    ),
    theorems.RAYLEIGH_IDENTITY.name: (
        "m * u.T @ u - u.T @ S @ u",
        "m * u.T @ u - u.T @ Q @ L @ Q.T @ u",
        "m * u.T @ Q @ Q.T @ u - u.T @ Q @ L @ Q.T @ u",
        "m * c.T @ c - c.T @ L @ c",
    ),
    theorems.KY_FAN_IDENTITY.name: (
        "tr(W.T @ Q @ L @ Q.T @ W)",
        "m * k - m * tr(W.T @ W) + tr(W.T @ Q @ L @ Q.T @ W)",
        "m * k - m * tr(W.T @ Q @ Q.T @ W) + tr(W.T @ Q @ L @ Q.T @ W)",
        "m * k - m * tr(C.T @ C) + tr(C.T @ L @ C)",
    ),
}


def model_proof(theorem: Theorem) -> str:
    """A chain in code-like spelling, one step a line."""
    return "\n= ".join([theorem.start, *_middle(theorem), theorem.goal])


def _middle(theorem: Theorem) -> tuple[str, ...]:
    match theorem.name.split("-"):
        case ["whitening"]:
            return _whitening("L**-0.5", "L**-0.5")
        case ["whitening", "floored", scale]:
            root = f"(L + {scale} * I)**-0.5"
            return _whitening(root, root)
        case ["whitening", "zca" | "rotated" | "rescaled" as family, scale]:
            before, after = {"zca": ("Q", "Q.T"), "rotated": ("R.T", "R"), "rescaled": ("G", "G")}[family]
            left = f"{int(scale) ** 2} * {before}"
            return (*_whitening(f"{left} @ L**-0.5", f"L**-0.5 @ {after}"), f"{left} @ {after}")
    if theorem.name not in _MIDDLES:
        raise AuthorError(f"Theorem {theorem.name} is not a bundled one, so it has no model proof here.")
    return _MIDDLES[theorem.name]


def _whitening(left: str, right: str) -> tuple[str, ...]:
    centres = ("Q.T @ (X.T @ X / n) @ Q", "Q.T @ S @ Q", "Q.T @ Q @ L", "L")
    return tuple(f"{left} @ {centre} @ {right}" for centre in centres)
