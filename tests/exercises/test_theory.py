"""The keys of `pca-theory` against independent calculations, and its follow-through."""

import numpy as np
import pytest
from pytest import approx

from pcagrade.authoring import Statements
from pcagrade.authoring.keys import fair_variant
from pcagrade.course.library import Library
from pcagrade.grading.paper import Paper
from pcagrade.maths.compare import subspace_gap
from pcagrade.parts.verdicts import Status
from tests.support import verdicts_on


class Attempt:
    """One student's variant of one exercise."""

    def __init__(self, name, student):
        self.solution = solution = Library().solution(name)
        self.variant, keys = fair_variant(Library().exercise(name), solution, lambda n: 1000 * student + n)
        self.given = self.variant.given
        self.keys = {part_id: key.value for part_id, key in keys.items()}
        self.paper = Paper(
            "", "", {name: self.variant}, {}, solution.misconceptions(), keys, {name: solution}
        )

    def holds(self, statement):
        (part,) = (part for part in self.variant.exercise.parts if isinstance(part, Statements))
        return self.solution.answers[part.id].holds(statement, self.solution.with_working(self.given))

    def charged(self, **answers):
        """The parts that lose marks when these answers are typed, each with its diagnosis."""
        parts = [part for part in self.variant.exercise.parts if part.id in answers]
        assert len(parts) == len(answers)
        verdicts = verdicts_on(
            self.paper, {p.id: np.asarray(p.rounded(answers[p.id])).tolist() for p in parts}
        )
        return {
            name: verdicts[name].mistake for name in answers if verdicts[name].status is not Status.CORRECT
        }


@pytest.fixture(params=range(6))
def attempt(request):
    return lambda name: Attempt(name, request.param)


def pca_on_paper(given, S, component=1):
    values, vectors = np.linalg.eigh(S)
    first = vectors[:, component] * np.sign(vectors[0, component])
    return {
        "covariance_entry_11": S[0, 0],
        "covariance_entry_22": S[1, 1],
        "covariance_entry_12": S[0, 1],
        "larger_eigenvalue": values[1],
        "smaller_eigenvalue": values[0],
        "first_component_slope": first[1] / first[0],
        "score_of_point": (given.point - given.points.mean(axis=0)) @ first,
    }


def test_by_hand_keys_have_one_decimal_place_at_most(attempt):
    work = attempt("by_hand")
    assert work.keys == approx(pca_on_paper(work.given, np.cov(work.given.points.T, ddof=0)))
    assert work.keys["larger_eigenvalue"] == approx(round(work.keys["larger_eigenvalue"], 1))


def test_by_hand_charges_each_error_once(attempt):
    work = attempt("by_hand")
    given, S = work.given, np.cov(work.given.points.T, ddof=0)
    assert work.charged(**pca_on_paper(given, S * 5 / 4)) == {"covariance_entry_11": "other-divisor"}
    assert list(work.charged(**pca_on_paper(given, S * [[1, 1.1], [1.1, 1]]))) == ["covariance_entry_12"]
    assert work.charged(**pca_on_paper(given, S, component=0)) == {"first_component_slope": "smallest-first"}


def test_an_absurd_covariance_buys_nothing(attempt):
    work = attempt("by_hand")
    answers = pca_on_paper(work.given, 100 * np.cov(work.given.points.T, ddof=0))
    assert {"larger_eigenvalue", "smaller_eigenvalue"} <= set(work.charged(**answers))


def test_rayleigh(attempt):
    work = attempt("rayleigh")
    S, v, bounds = work.given.S, work.given.v, work.given.bounds
    values, vectors = np.linalg.eigh(S)
    root = np.linalg.cholesky(S)
    assert work.keys["variance_along_direction"] == approx(((v / np.linalg.norm(v) @ root) ** 2).sum())
    assert work.keys["largest_projected_variance"] == approx(values[-1])
    assert abs(work.keys["best_unit_direction"] @ vectors[:, -1]) == approx(1)
    assert np.abs(np.cross(work.given.eigenvectors @ S, work.given.eigenvectors)).max() == 0

    assert work.holds("upper-bound") == (values[2] <= bounds.high)
    assert work.holds("lower-bound") == (values[0] >= bounds.low)
    assert work.holds("perpendicular") == (values[1] > bounds.middle)
    assert work.holds("target") == (values[0] <= bounds.target <= values[2])

    second = {"best_unit_direction": vectors[:, 1]}
    assert list(work.charged(largest_projected_variance=values[1], **second)) == [
        "largest_projected_variance"
    ]
    assert list(work.charged(largest_projected_variance=values[2], **second)) == ["best_unit_direction"]


def test_the_model_gradient_matches_finite_differences():
    rng = np.random.RandomState(0)
    S, w, lam = np.cov(rng.randn(4, 9)), rng.randn(4), 1.7

    def lagrangian(w):
        return w @ S @ w - lam * (w @ w - 1)

    slopes = [(lagrangian(w + step) - lagrangian(w - step)) / 2e-4 for step in 1e-4 * np.eye(4)]
    assert Library().solution("lagrangian").answers["lagrangian_gradient"].function(S, w, lam) == approx(
        slopes
    )


def test_lagrangian(attempt):
    work = attempt("lagrangian")
    S, w = work.given.S, work.given.v / np.linalg.norm(work.given.v)
    top = np.linalg.eigvalsh(S)[-1]
    assert S @ w == approx(top * w)
    assert work.keys["multiplier_at_maximum"] == approx(top)
    assert work.keys["deflated_top_eigenvalue"] == approx(np.linalg.eigvalsh(S - top * np.outer(w, w))[-1])
    slip = work.charged(multiplier_at_maximum=top - 1, deflated_top_eigenvalue=S.trace() - top + 1)
    assert list(slip) == ["multiplier_at_maximum"]


def test_trace(attempt):
    work = attempt("trace")
    values = np.linalg.eigvalsh(work.given.S)

    def answers(total):
        top = total - values[:-1].sum()
        return {
            "total_from_covariance": total,
            "missing_eigenvalue": top,
            "missing_eigenvalue_share": top / total,
        }

    assert work.charged(**answers(values.sum())) == {}
    assert list(work.charged(**answers(round(values.sum()) + 10))) == ["total_from_covariance"]


def test_projector(attempt):
    work = attempt("projector")
    A, x = work.given.spanning.T, work.given.x
    nearest = A @ np.linalg.lstsq(A, x, rcond=None)[0]
    kept, lost = nearest @ nearest, (x - nearest) @ (x - nearest)
    assert work.keys == approx({"kept_squared_length": kept, "lost_squared_length": lost})
    slip = round(0.8 * kept, 0 if kept > 10 else 1)
    carried = work.charged(kept_squared_length=slip, lost_squared_length=x @ x - slip)
    assert list(carried) == ["kept_squared_length"]


def test_ky_fan(attempt):
    work = attempt("ky_fan")
    given = work.given
    Q = given.eigenvectors.T / given.length
    assert np.allclose(Q.T @ Q, np.eye(4))
    X = (
        np.linalg.qr(np.random.RandomState(0).randn(given.n, 4))[0]
        * np.sqrt(given.n * given.eigenvalues)
        @ Q.T
    )
    captured = np.linalg.svd(X, compute_uv=False) ** 2 / given.n
    V = np.linalg.svd(X, full_matrices=False)[2].T

    def plane(columns):
        W = V[:, columns]
        loss = ((X - X @ W @ W.T) ** 2).sum()
        return {
            "captured_at_best": captured[columns].sum(),
            "best_plane_basis": W,
            "least_frobenius_loss": loss,
        }

    assert work.keys["captured_by_axes"] == approx((X[:, given.axes - 1] ** 2).sum() / given.n)
    assert subspace_gap(work.keys["best_plane_basis"], V[:, :2]) < 1e-9
    assert work.charged(**plane([0, 1])) == {}
    assert work.charged(**plane([2, 3])) == {"captured_at_best": "smallest-first"}
    assert work.holds("upper-bound") == (captured[:2].sum() <= given.bounds.high)
    assert work.holds("lower-bound") == (captured[2:].sum() < given.bounds.low)


def test_singular_values(attempt):
    work = attempt("singular_values")
    given, rng = work.given, np.random.RandomState(0)
    V = np.linalg.qr(rng.randn(3, 3))[0]
    X = np.linalg.qr(rng.randn(given.n, 3))[0] @ np.diag(given.sigma) @ V.T
    values = np.linalg.eigvalsh(X.T @ X / given.n)[::-1]
    assert work.keys["eigenvalues_from_svd"] == approx(values)
    assert work.keys["first_share_from_svd"] == approx(values[0] / values.sum())
    assert work.keys["scores_from_svd"] == approx(given.row_of_u @ np.diag(given.sigma) @ V.T @ V)
    # A row of U any longer could not belong to centred data.
    assert given.row_of_u @ given.row_of_u <= 1 - 1 / given.n

    unsquared = {
        "eigenvalues_from_svd": given.sigma,
        "first_share_from_svd": given.sigma[0] / given.sigma.sum(),
    }
    assert work.charged(**unsquared) == {"eigenvalues_from_svd": "sigma-for-lambda"}
