"""Guessing earns little on the bundled exercises, and their twins have the right truths."""

import re
from functools import cache, partial

import numpy as np
import pytest
from numpy.linalg import norm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from pcagrade.authoring import Statements
from pcagrade.authoring.keys import fair_variant
from pcagrade.course.folder import Secret
from pcagrade.course.library import Library
from pcagrade.release.guessing import LIST_LIMIT, asked_in, best_guesses

LIBRARY = Library()
NAMES = LIBRARY.solved_names()
WITH_STATEMENTS = [n for n in NAMES if any(isinstance(p, Statements) for p in LIBRARY.exercise(n).parts)]
# More for those with a common answer to thin out, and fewer for those that are slow to draw.
CLASS_SIZES = {"spectrum": 600, "scree": 150, "manifold": 150, "how_many": 100, "wines": 100, "digits": 100}


@cache
def drawn(name):
    exercise, solution = LIBRARY.exercise(name), LIBRARY.solution(name)
    students = range(CLASS_SIZES.get(name, 50))
    return [fair_variant(exercise, solution, partial(Secret(b"class").seed, name, n)) for n in students]


def statements_of(name):
    """Each statement that the class drew, with its variant's given values and its truth."""
    parts = [part.id for part in LIBRARY.exercise(name).parts if isinstance(part, Statements)]
    return [
        (statement, variant.given, letter in keys[part].value)
        for part in parts
        for variant, keys in drawn(name)
        for letter, statement in variant.given[part].items()
    ]


@pytest.mark.parametrize("name", NAMES)
def test_no_constant_and_no_shared_list_earns_much(name):
    guesses = best_guesses(LIBRARY.exercise(name).parts, [asked_in([v], keys) for v, keys in drawn(name)])
    assert [each for each in guesses.constants if each.is_too_good] == []
    assert guesses.by_statement is None or guesses.by_statement.share < LIST_LIMIT


def test_neither_the_place_nor_the_length_of_a_wording_tells_its_truth():
    twins = {}
    for name in WITH_STATEMENTS:
        for statement, _, is_true in statements_of(name):
            twins.setdefault((name, statement.id), {})[statement.wording] = (len(statement.text), is_true)
    general = [(pair[0], pair[1]) for pair in twins.values() if len(pair) == 2 and pair[0][1] != pair[1][1]]
    assert len(general) > 120
    assert 0.4 < np.mean([first[1] for first, _ in general]) < 0.6
    assert 0.35 < np.mean([max(pair)[1] for pair in general if pair[0][0] != pair[1][0]]) < 0.65


def test_no_statement_is_settled_by_the_prompts_of_optimality():
    asked = {statement.id for name in ("lagrangian", "ky_fan") for statement, _, _ in statements_of(name)}
    assert asked and not asked & {"symmetric", "square", "weights"}


def centred(X):
    return X - X.mean(axis=0)


def pca(X):
    """Variances, and components as columns."""
    _, sigma, Vt = np.linalg.svd(centred(X), full_matrices=False)
    return sigma**2 / len(X), Vt.T


def percent(values, top):
    return 100 * np.sort(values)[::-1][:top].sum() / values.sum()


def squared_errors(X, k):
    W = pca(X)[1][:, :k]
    return np.sum((centred(X) - centred(X) @ W @ W.T) ** 2, axis=1)


# Each of these gives, by id, the quantity that a statement compares with the last number in its text. A pair
# is a finding, and the words of the wording that says so.
def centring(g):
    S, M, (variances, Q) = np.cov(g.X.T, ddof=0), g.X.T @ g.X / len(g.X), pca(g.X)
    return {
        "own-angle": np.degrees(np.arccos(abs(np.linalg.eigh(M)[1][:, -1] @ Q[:, 0]))),
        "own-shifted": pca(g.X + 70)[0][0],
        "own-trace": M.trace() / S.trace(),
        "own-moments": (norm(g.X + 1) > norm(g.X), "raises"),
        "identity": (np.allclose(M, S + np.outer(g.X.mean(axis=0), g.X.mean(axis=0))), "+"),
        "order": (norm(M, 2) > variances[0], "least"),
    }


def scaling(g):
    metres = g.X / np.where(np.arange(4) == g.column, 1000, 1)
    standardised = centred(g.X) / g.X.std(axis=0)
    return {
        "own-entry": abs(pca(g.X)[1][g.named_column, 0]),
        "own-factor": np.var(10 * metres[:, g.named_column], ddof=1),
        "own-correlation": abs(np.cov(standardised.T)[0, 1]),
        "own-all": percent(pca(100 * metres)[0], 2),
        "own-trace": (np.isclose(pca(standardised)[0].sum(), 4), "to 4"),
    }


def scree(g):
    rank = (-np.diff(g.quiet)).argmax() + 1
    needed = [(each.cumsum() < g.percent / 100 * each.sum()).sum() for each in (g.quiet, g.noisy)]
    return {
        "own-quiet": percent(g.quiet, g.named_count),
        "own-errors": sum(g.noisy[g.named_count :]) / sum(g.quiet[g.named_count :]),
        "own-lift": 100 * (sum(g.quiet + 5) / sum(g.quiet) - 1),
        "own-floor": 100 - percent(g.quiet, rank),
        "more-factors": (needed[1] > needed[0], "keep more"),
    }


def cross_validation(g):
    errors = np.zeros(9)
    for held in (g.folds == fold for fold in range(5)):
        scores = (g.X - g.X[~held].mean(axis=0)) @ pca(g.X[~held])[1]
        for k in range(9):
            line = np.linalg.lstsq(scores[~held, : k + 1], centred(g.y[~held]), rcond=None)[0]
            errors[k] += np.mean((g.y[held] - g.y[~held].mean() - scores[held, : k + 1] @ line) ** 2) / 5
    plain = cross_val_predict(LinearRegression(), g.X, g.y, cv=PredefinedSplit(g.folds))
    return {
        "own-rule": (percent(pca(g.X)[0], errors.argmin()) >= g.named_percent, "keeps more"),
        "own-curve": (errors[g.named_count - 1] > 2 * errors.min(), "more"),
        "own-all-kept": 100 * (np.mean((plain - g.y) ** 2) / errors.min() - 1),
        "own-step": (errors[6] > errors[5], "rises"),
    }


def conditioning(g):
    variances, Q = pca(g.X)
    return {
        "own-single": (variances[2] > 1e-7 * variances[0], "kept"),
        "own-rescaled": np.linalg.cond(1000 * centred(g.X)) / 1e10,
        "own-top-two": np.linalg.cond(centred(g.X) @ Q[:, :2]) ** 2,
        "own-strongest": np.linalg.eigvalsh(np.cov(g.X.T))[-1],
    }


def wide(g):
    G = centred(g.X) @ centred(g.X).T
    return {
        "own-exact": (squared_errors(g.X, g.named_count).max() < 1e-9, "exactly"),
        "own-size": np.cov(g.X.T).size / G.size,
        "own-gram-trace": G.trace(),
        "own-zeros": g.X.shape[1] - np.linalg.matrix_rank(centred(g.X), 1e-6),
    }


def floor(g):
    stretches, plain = (g.eigenvalues + g.epsilon) ** -0.5, g.eigenvalues**-0.5
    return {
        "own-gain": plain[-1] / plain[0],
        "own-fourth": (g.eigenvalues * stretches**2)[3],
        "own-cap": stretches.max(),
        "own-dropping": plain[3] / plain[0],
        "cap": (stretches.max() < g.epsilon**-0.5, "most"),
        "strong-most": ((stretches / plain).argmin() == 4, "weakest"),
    }


def mahalanobis(g):
    (variances, Q), scaled = pca(g.X), centred(g.X * [100, 1, 1, 1, 1, 1, 1])
    distances = np.sqrt(np.sum(scaled @ np.linalg.inv(np.cov(scaled.T)) * scaled, axis=1))[g.named_rows]
    lengths, gaps = norm(centred(g.X) @ Q, axis=1)[g.named_rows], ((g.X[g.a] - g.X[g.b]) @ Q) ** 2 / variances
    return {
        "own-rows": (distances[0] > distances[1], "farther"),
        "own-units": distances[0],
        "own-rotated": (lengths[0] > lengths[1], "farther"),
        "own-gaps": (gaps[0] > gaps[-1], "more"),
    }


def outlier(g):
    squares, errors = norm(centred(g.X), axis=1) ** 2, squared_errors(g.X, 1)
    row = squares.argmax()
    return {
        "own-share": percent(pca(g.X)[0], 1),
        "own-part": percent(squares, 1),
        "own-masking": (errors[row] > errors.mean(), "above"),
        "own-clean": percent(pca(np.delete(g.X, row, axis=0))[0], 1),
        "masking": (errors[row] < squares[row] / 2, "score on"),
    }


def manifold(g):
    variances, Q = pca(g.X)
    scores = g.X @ Q[:, 0]
    return {
        "own-plane": percent(variances, 2),
        "own-plane-error": squared_errors(g.X, 2).mean(),
        "own-ends": 100 * abs(scores[-1] - scores[0]) / (scores.max() - scores.min()),
        "own-autoencoder": 100 * squared_errors(g.X, 3).mean() / variances.sum(),
        "flat": (np.linalg.matrix_rank(np.c_[Q[:, :2], g.X.mean(axis=0)]) == 2, "origin"),
    }


def loadings(g):
    cos, sin = np.cos(np.radians(g.degrees)), np.sin(np.radians(g.degrees))
    W = np.array([[cos, sin, 0, 0], [-sin, cos, 0, 0]])
    C = W * g.eigenvalues @ W.T
    return {
        "own-pair": 100 * C.trace() / g.eigenvalues.sum(),
        "own-order": (C[0, 0] > C[1, 1], "larger"),
        "own-covariance": abs(C[0, 1]),
        "own-residual": g.eigenvalues.sum() - C.trace(),
    }


def ridge(g):
    Q, X = pca(g.X)[1], centred(g.X)
    shrunk, plain = (model.fit(g.X, g.y).coef_ for model in (Ridge(g.alpha), LinearRegression()))
    return {
        "own-third": 100 * (shrunk @ Q / (plain @ Q))[2],
        "own-target": 100 * Ridge(g.alpha).fit(g.X, g.X @ Q[:, -1]).coef_ @ Q[:, -1],
        "own-lifted": np.linalg.cond(X.T @ X + g.alpha * np.eye(5)),
        "own-length": 100 * norm(shrunk) / norm(plain),
        "weak-signal": ((shrunk @ Q / (plain @ Q)).argmin() == 4, "weakest"),
    }


def rayleigh(g):
    low, middle, high = np.linalg.eigvalsh(g.S)
    return {
        "upper-bound": (high > g.bounds.high, "some"),
        "lower-bound": (low < g.bounds.low, "some"),
        "perpendicular": (middle > g.bounds.middle, "some"),
        "target": (low < g.bounds.target < high, "some"),
        "diagonal": (g.S.diagonal().min() > low, "least"),
    }


def lagrangian(g):
    (low, high), w = np.linalg.eigvalsh(g.S), g.v / norm(g.v)
    return {
        "own-length": 2 * w @ g.S @ (2 * w),
        "own-stationary": (low < 10.5, "some unit"),
        "own-deflated": 100 * (1 - np.trace(g.S - high * np.outer(w, w)) / g.S.trace()),
        "own-diagonals": ([1, 1] @ g.S @ [1, -1] > 0, "positive"),
    }


def ky_fan(g):
    spectrum = np.sort(g.eigenvalues)
    return {
        "upper-bound": (spectrum[2:].sum() > g.bounds.high, "some"),
        "lower-bound": (spectrum[:2].sum() < g.bounds.low, "some"),
        "own-three": percent(spectrum, 3),
        "own-perpendicular": spectrum[1] + spectrum[2],
    }


def whitening(g):
    stretches = np.sort(g.eigenvalues**-0.5)
    return {
        "floor-half": min(g.eigenvalues / (g.eigenvalues + g.floor)),
        "kept-gain": stretches[g.kept - 1] / stretches[0],
        "own-step": stretches[0],
        "own-stretched": ((stretches > 1).sum() >= 5, "at least"),
    }


def accuracy(data, k):
    Q, mean = pca(data.X_train)[1][:, :k], data.X_train.mean(axis=0)
    fitted = LogisticRegression().fit((data.X_train - mean) @ Q, data.y_train)
    return fitted.score((data.X_test - mean) @ Q, data.y_test)


def fisher_accuracy(data):
    fitted = LinearDiscriminantAnalysis(priors=[0.5, 0.5]).fit(data.X_train, data.y_train)
    return fitted.score(data.X_test, data.y_test)


def signal(g):
    named, low = g[g.asked_about], min(g.A, g.B, key=lambda data: accuracy(data, 1))
    variances, Q = pca(low.X_train)
    telling = np.abs(centred(low.y_train) @ low.X_train @ Q / np.sqrt(variances)).argmax()
    return {
        "own-data": accuracy(named, 2),
        "own-baseline": np.mean(named.y_test == named.y_train.mean().round()),
        "own-share": 100 * variances[telling] / variances.sum(),
        "own-fisher": (fisher_accuracy(g.A) > fisher_accuracy(g.B), "higher"),
    }


def wines(g):
    Z = centred(g.sample.X) / g.sample.X.std(axis=0)
    variances, Q = pca(Z)
    scores, (first, second) = Z @ Q[:, :2], Q[g.named_pair]
    return {
        "own-signs": (first[0] * second[0] > 0, "same"),
        "own-weight": (abs(first[1]) > abs(second[1]), "more"),
        "own-side": (scores[g.sample.y == g.named_cultivar, 0].mean() * first[0] > 0, "same"),
        "own-plane": percent(variances, 2),
        "own-wine": (scores[0, 0] * first[0] > 0, "same"),
        "own-wines": (norm(scores[1]) > norm(scores[2]), "farther"),
    }


def quiz_concepts(g):
    X = np.random.RandomState(0).randn(g.n, g.d)
    return {
        "own-rank": (np.linalg.matrix_rank(centred(X), 1e-6) >= 35, "can have"),
        "own-total": pca(X / X.std(axis=0))[0].sum(),
        "own-gram": 100 * (X @ X.T).size / np.cov(X.T).size,
        "own-divisor": 100 * (X[:, 0].var(ddof=1) / X[:, 0].var() - 1),
    }


def truth_from_the_words(text, found):
    if isinstance(found, tuple):
        return found[0] == (found[1] in text)
    comparison, number = re.findall(r"(above|below|\w+(?= than)) (?:than )?\$?(\d+(?:\.\d+)?)", text)[-1]
    return (found > float(number)) == (comparison in ("above", "more", "longer"))


@pytest.mark.parametrize("name", WITH_STATEMENTS)
def test_what_each_wording_says_is_true_just_when_its_key_says_so(name):
    checked, findings = set(), {}
    for statement, given, is_true in statements_of(name)[: 50 if name == "signal" else 200]:
        if id(given) not in findings:
            findings[id(given)] = globals()[name](given)
        if (found := findings[id(given)].get(statement.id)) is not None:
            assert truth_from_the_words(statement.text, found) == is_true, statement.text
            checked.add(statement.id)
    assert checked >= {each.id for each, _, _ in statements_of(name) if each.id.startswith("own-")}


def test_a_library_gets_the_accuracies_of_signal_although_its_classes_are_unequal():
    for variant, keys in drawn("signal")[:8]:
        low = variant.given[keys["low_variance_dataset"].value]
        variances, jump = pca(low.X_train)[0], keys["signal_component"].value
        k = (variances.cumsum() < 0.95 * variances.sum()).sum() + 1
        assert accuracy(low, k) == pytest.approx(keys["accuracy_at_95"].value, abs=0.005)
        assert fisher_accuracy(low) == pytest.approx(keys["lda_accuracy"].value, abs=0.01)
        assert accuracy(low, jump) > accuracy(low, jump - 1) + 0.08
