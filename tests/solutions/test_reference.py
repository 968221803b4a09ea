import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.random import RandomState
from numpy.testing import assert_allclose
from pcagrade.solutions import classifiers, reference, spectra
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

from pcagrade.maths import sampling
from pcagrade.maths.compare import direction_gap, subspace_gap, tied_groups

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def standardised(X, ddof=1):
    spread = X.std(axis=0, ddof=ddof)
    return (X - X.mean(axis=0)) / np.where(spread > 0, spread, 1)


def test_iris_eigenvalues_match_maples_help():
    assert_allclose(
        reference.fit(datasets.load_iris().data, ddof=1).variances,
        [4.2282, 0.2427, 0.0782, 0.0238],
        atol=5e-5,
    )


@pytest.mark.parametrize(
    ("load", "deviations"),
    [
        (datasets.load_iris, [1.7083611, 0.9560494, 0.3830886, 0.1439265]),  # R's prcomp
        (datasets.load_wine, [2.1692972, 1.5801816, 1.2025273, 0.9586313]),  # Coghlan, A Little Book of R
    ],
)
def test_standardised_deviations_match_r(load, deviations):
    assert_allclose(
        np.sqrt(reference.fit(standardised(load().data), 4, ddof=1).variances), deviations, atol=5e-7
    )


def test_digits_top_eigenvalue():
    X = standardised(datasets.load_digits().data, ddof=0)
    assert reference.fit(X, 1, ddof=1).variances[0] == pytest.approx(7.3448, abs=5e-5)


def test_a_spectrum_by_hand():
    spectrum = [4, 25, 1, 40, 10, 20]
    assert spectra.cumulative_shares(spectrum)[1] == pytest.approx(0.65)
    assert (reference.choose_k(spectrum, 0.9), reference.choose_k(spectrum, 1.0)) == (4, 6)
    assert spectra.reconstruction_error(spectrum, 3) == 15


@st.composite
def problems(draw):
    """Tall or wide data, k up to its rank, and a generator for whatever else is needed."""
    rng, n, d = RandomState(draw(st.integers(0, 2**31))), draw(st.integers(3, 20)), draw(st.integers(2, 9))
    rank = min(n - 1, d)
    X = sampling.data_with_spectrum(rng, n, d, sampling.separated_spectrum(rng, rank))
    return X, draw(st.integers(1, rank)), rng


@quick
@given(problems())
def test_agrees_with_scikit_learn(problem):
    X, k, rng = problem
    ours, theirs = reference.fit(X, k, ddof=1), PCA(k, svd_solver="full", whiten=True).fit(X)
    new = rng.normal(size=(4, X.shape[1]))
    assert_allclose(ours.variances, theirs.explained_variance_)
    assert_allclose(np.abs(ours.components.T @ theirs.components_.T), np.eye(k), atol=1e-9)
    assert_allclose(ours.reconstruct(new), theirs.inverse_transform(theirs.transform(new)), atol=1e-8)
    assert_allclose(np.abs(ours.whiten(new)), np.abs(theirs.transform(new)), atol=1e-8)


@quick
@given(problems(), st.floats(-1e6, 1e6), st.floats(1e-6, 1e6))
def test_shift_rotation_row_order_and_scale(problem, shift, scale):
    X, k, rng = problem
    rotation = sampling.orthonormal(rng, X.shape[1], X.shape[1])
    before, after = reference.fit(X, k), reference.fit(scale * (rng.permutation(X) @ rotation + shift), k)
    assert_allclose(after.variances, scale**2 * before.variances, rtol=1e-7)
    assert subspace_gap(after.components, rotation.T @ before.components) < 1e-7


@quick
@given(problems())
def test_error_is_the_dropped_eigenvalues_and_whitening_whitens(problem):
    X, k, _ = problem
    fitted = reference.fit(X, k)
    error = ((X - fitted.reconstruct(X)) ** 2).sum(axis=1).mean()
    assert error == pytest.approx(spectra.reconstruction_error(reference.fit(X).variances, k), abs=1e-9)
    assert_allclose(fitted.whiten(X).T @ fitted.whiten(X) / len(X), np.eye(k), atol=1e-9)


@quick
@given(st.integers(0, 2**31))
def test_a_tie_fixes_only_the_span(seed):
    rng = RandomState(seed)
    X = sampling.data_with_spectrum(rng, 12, 5, np.array([9.0, 4, 4, 1]))
    first, second = reference.fit(X, 4), reference.fit(rng.permutation(X), 4)
    assert tied_groups(first.variances) == [slice(0, 1), slice(1, 3), slice(3, 4)]
    assert subspace_gap(first.components[:, 1:3], second.components[:, 1:3]) < 1e-10


def test_weak_directions_survive_where_the_covariance_loses_them():
    X = sampling.data_with_spectrum(RandomState(0), 30, 4, np.geomspace(1, 1e-20, 4), mean_size=1)
    assert reference.fit(X).variances[-1] == pytest.approx(1e-20, rel=1e-4, abs=0)
    assert np.linalg.eigvalsh(np.cov(X.T, ddof=0))[0] != pytest.approx(1e-20, rel=0.5, abs=0)


def test_k_beyond_the_data_is_refused():
    with pytest.raises(ValueError, match="between 1 and 3"):
        reference.fit(np.eye(3), 4)


@pytest.mark.parametrize("shift", [0.5, 2.0, 8.0])
def test_classifiers_agree_with_scikit_learn(shift):
    rng = RandomState(1)
    y = sampling.labels(rng, 400, 0.3)
    X = (
        sampling.labelled_scores(rng, y, np.geomspace(9, 0.1, 5), 4, shift) @ sampling.orthonormal(rng, 5, 5)
        + 3
    )
    theirs = LogisticRegression(C=1, tol=1e-10, solver="newton-cholesky").fit(X, y)
    assert_allclose(
        classifiers.fit_logistic(X, y, penalty=1), np.r_[theirs.intercept_, theirs.coef_[0]], atol=1e-5
    )
    assert (
        direction_gap(classifiers.fisher_direction(X, y), LinearDiscriminantAnalysis().fit(X, y).coef_[0])
        < 1e-8
    )
    curve = classifiers.accuracy_curve(X[:200], y[:200], X[200:], y[200:])
    assert curve[-1] == pytest.approx(theirs.score(X[200:], y[200:]), abs=0.05)


def test_comparisons_reject_zero_and_lost_rank():
    assert direction_gap(np.zeros(2), np.ones(2)) == 1
    assert subspace_gap(np.ones((3, 2)), np.eye(3)[:, :2]) == 1
    assert direction_gap(np.array([-2e-200, 0]), np.array([3e100, 0])) == 0
