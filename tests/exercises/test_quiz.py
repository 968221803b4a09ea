"""Every question in the pools of `pca-quiz`, against PCA on data that has the stated numbers."""

from functools import cache

import numpy as np
import pytest
from pcagrade.solutions import reference
from pytest import approx

from pcagrade.authoring.keys import fair_variant
from pcagrade.course.library import Library
from pcagrade.maths.sampling import data_with_spectrum

SLOTS = [
    ("quiz_spectrum", "quiz_share", "share_question"),
    ("quiz_spectrum", "quiz_error", "error_question"),
    ("quiz_covariance", "quiz_direction", "direction_question"),
    ("quiz_covariance", "quiz_extreme", "extreme_question"),
    ("quiz_svd", "quiz_conversion", "question"),
    ("quiz_point", "quiz_new_point", "question"),
]
EVEN_POOLS = {
    "quiz_share": {"kept", "lost"},
    "quiz_error": {"summed", "per-entry", "root"},
    "quiz_direction": {"along", "angle"},
    "quiz_extreme": {"largest", "smallest"},
    "quiz_conversion": {"variance", "singular-value"},
    "quiz_new_point": {"whitened", "rebuilt"},
}


@cache
def drawn(name, edition=1):
    """The given values and the keys of thirty students. The first edition asks every question."""
    exercise, solution = Library().exercise(name), Library().solution(name).in_edition(edition)
    pairs = [fair_variant(exercise, solution, lambda n, s=student: 1000 * s + n) for student in range(30)]
    return [(variant.given, {part: key.value for part, key in keys.items()}) for variant, keys in pairs]


def centred_data(n, variances):
    return data_with_spectrum(np.random.RandomState(0), n, len(variances), variances, mean_size=0)


@pytest.mark.parametrize(("name", "part", "field"), SLOTS)
def test_a_slot_varies_in_its_question_and_its_answer(name, part, field):
    assert len({given[field] for given, _ in drawn(name)}) == 3
    assert {given[field] for given, _ in drawn(name, edition=2)} == EVEN_POOLS[part]
    assert len({f"{keys[part]:.3g}" for _, keys in drawn(name, edition=2)}) >= 27


def test_spectrum():
    for given, keys in drawn("quiz_spectrum"):
        X = centred_data(given.n, given.eigenvalues)
        lost = ((X - reference.fit(X, given.m).reconstruct(X)) ** 2).sum() / (X**2).sum()
        rest = X - reference.fit(X, given.m - 1).reconstruct(X)
        remaining = reference.fit(rest).variances[0] / rest.var(axis=0).sum()
        shares = {"kept": 1 - lost, "lost": lost, "remaining": remaining}
        assert keys["quiz_share"] == approx(shares[given.share_question])

        squares = (X - reference.fit(X, given.k).reconstruct(X)) ** 2
        errors = {
            "summed": squares.sum(),
            "per-entry": squares.mean(),
            "root": squares.sum(axis=1).mean() ** 0.5,
        }
        assert keys["quiz_error"] == approx(errors[given.error_question])


def test_covariance():
    white = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    sweep = np.linspace(0, np.pi, 5000)
    for given, keys in drawn("quiz_covariance"):
        X = white @ np.linalg.cholesky(given.S).T
        along = np.arctan2(given.v[1], given.v[0])
        angles = {"along": along, "across": along + np.pi / 2, "angle": given.degrees * np.pi / 180}
        angle = angles[given.direction_question]
        assert keys["quiz_direction"] == approx((X @ [np.cos(angle), np.sin(angle)]).var())

        swept = (X @ [np.cos(sweep), np.sin(sweep)]).var(axis=0)
        extremes = {"largest": swept.max(), "smallest": swept.min(), "deviation": swept.max() ** 0.5}
        assert keys["quiz_extreme"] == approx(extremes[given.extreme_question], rel=1e-4)


def test_svd():
    for given, keys in drawn("quiz_svd"):
        answer, j = keys["quiz_conversion"], given.component - 1
        if given.question == "score":
            assert answer == approx((given.row_of_u @ np.diag(given.listed))[j])
            continue
        sigma, variance = (
            (given.listed[j], answer) if given.question == "variance" else (answer, given.listed[j])
        )
        column = centred_data(given.n, np.ones(1))
        assert (sigma * column / np.linalg.norm(column)).var(ddof=given.ddof) == approx(variance)


def test_point():
    for given, keys in drawn("quiz_point"):
        assert given.component @ given.component == approx(1)
        fitted = reference.Pca(given.mean, given.component[:, None], np.array([given.eigenvalue]))
        rebuilt = fitted.reconstruct(given.point)
        answers = {
            "whitened": fitted.whiten(given.point)[0],
            "rebuilt": rebuilt[0],
            "distance": np.linalg.norm(given.point - rebuilt),
        }
        assert keys["quiz_new_point"] == approx(answers[given.question])


def test_statements_about_the_students_own_numbers():
    truths = Library().solution("quiz_concepts").answers["quiz_claims"]
    for given, _ in drawn("quiz_concepts")[:8]:
        X = np.random.RandomState(0).randn(given.n, given.d)
        variances = reference.fit(X).variances
        total = reference.fit(X / X.std(axis=0)).variances.sum()
        growth = reference.fit(given.factor * X).variances[0] / variances[0]
        assert truths.holds("rank", given) == (given.rank <= (variances > 1e-9).sum())
        assert truths.holds("standardised-total", given) == (total == approx(given.total))
        assert truths.holds("common-factor", given) == (growth == approx(given.growth))
