"""The keys of `pca-data` against scikit-learn, and its functions and its class in other styles."""

import inspect
import re
import tomllib
from functools import cache

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from pcagrade.authoring.keys import fair_variant
from pcagrade.course.assignment import single_exercise
from pcagrade.course.library import Library
from pcagrade.files import digest_of
from pcagrade.student.practice import practice_round
from tests.support import new_course, pcagrade, released, result_of, run, verdicts_on, write

LIBRARY = Library()
DIGESTS = {
    "wines": "25c501a623d09047",
    "digits": "7f4105d0c0d84b48",
    "how_many": "2a8ead6fc99aebca",
    "estimator": "682828522249face",
    "pipeline": "d680335f8d3ee452",
    "recommendation": "c61e3edcf013425b",
}
SECOND_EDITION = {"wines": "cf33a24899a98734", "digits": "b790726f87177dfa", "how_many": "93226793bebe13dc"}


@cache
def drawn(name, seed, edition=2):
    solution = LIBRARY.solution(name).in_edition(edition)
    return fair_variant(LIBRARY.exercise(name), solution, lambda attempt: 1000 * seed + attempt)


@cache
def paper(name):
    return practice_round(single_exercise(name, LIBRARY), 0)[0]


def full_pca(k=None):
    return PCA(k, svd_solver="full")


def rewritten(answer, changes):
    """The function or class, with each piece of its source replaced."""
    source, names = inspect.getsource(answer), dict(globals())
    for old, new in changes.items():
        assert old in source
        source = source.replace(old, new)
    exec(source, names)
    return names[answer.__name__]


def denoise_digits(train, noisy, share):
    pca = full_pca(share).fit(train.reshape(-1, 64))
    return pca.inverse_transform(pca.transform(noisy.reshape(-1, 64))).clip(0, 16).reshape(-1, 8, 8)


def denoise_by_eig(train, noisy, share):
    rows = train.reshape(-1, 64)
    values, vectors = np.linalg.eig(np.cov(rows.T))
    order = np.argsort(-values.real)
    V = vectors[:, order[: np.sum(np.cumsum(values.real[order]) < share * values.real.sum()) + 1]].real
    return [np.clip(V @ V.T @ (x.ravel() - rows.mean(0)) + rows.mean(0), 0, 16).reshape(8, 8) for x in noisy]


def noise_eigenvalues(n, d, repeats, seed):
    tables = np.random.RandomState(seed).randn(repeats, d, n)
    return np.linalg.eigvalsh([np.corrcoef(T) for T in tables]).mean(0)[::-1]


def component_agreement(X, resamples, k):
    whole, *others = (full_pca(k).fit(scale(T)).components_ for T in [X, *X[resamples]])
    return np.mean([abs(np.diag(whole @ V.T)) for V in others], axis=0)


def mended_predictions(X, y, test, k):
    model = make_pipeline(SelectKBest(f_regression, k=5), StandardScaler(), full_pca(k), LinearRegression())
    return model.fit(X[~test], y[~test]).predict(X[test])


def mended_by_hand(X, y, test, k):
    X = X[:, np.argsort(-abs(np.corrcoef(y[~test], X[~test].T)[0, 1:]))[:5]]
    Z = (X - X[~test].mean(0)) / X[~test].std(0, ddof=1)
    scores = Z @ np.linalg.eigh(np.cov(Z[~test].T))[1][:, -k:]
    return LinearRegression().fit(scores[~test], y[~test]).predict(scores[test])


class OwnPCA:
    def __init__(self, n_components):
        self.k = n_components

    def fit(self, X):
        values, vectors = np.linalg.eig(np.cov(X.T))
        order = np.argsort(-values)[: self.k]
        self.mean_, self.explained_variance_ = X.mean(0), values[order]
        self.components_ = vectors.T[order]
        return self

    def transform(self, X):
        return (X - self.mean_) @ self.components_.T

    def inverse_transform(self, scores):
        return scores @ self.components_ + self.mean_


# Each of these answers one exercise from its given values.


def wines(g):
    pca = full_pca().fit(Z := scale(g.sample.X))
    scores, (first, second) = pca.transform(Z), g.named_pair
    side = scores[g.sample.y == g.named_cultivar, 0].mean()
    return {
        "wine_scree": pca.explained_variance_ratio_,
        "wine_scores_plot": np.c_[scores[:, :2], g.sample.y],
        "wine_first_loadings": pca.components_[0],
        "wine_second_feature": g.sample.columns[abs(pca.components_[1]).argmax()],
        "wine_biplot": pca.components_[:2].T,
        "own-signs": (pca.components_[0, first] > 0) != (pca.components_[0, second] > 0),
        "own-side": (side > 0) == (pca.components_[0, first] > 0),
        "own-weight": abs(pca.components_[1, first]) > abs(pca.components_[1, second]),
    }


def digits(g):
    pca = full_pca(g.percent / 100).fit(rows := g.train.reshape(-1, 64))
    denoised = denoise_digits(g.train, g.noisy, g.percent / 100)
    return {
        "eigendigits": pca.components_[:4].reshape(4, 8, 8),
        "digit_components_kept": pca.n_components_,
        "digit_numbers_stored": pca.transform(rows).size + pca.components_.size + pca.mean_.size,
        "denoised_pixel_error": np.mean((denoised - g.clean) ** 2),
        "denoised_gallery": denoised[:5],
    }


def how_many(g):
    eigenvalues = 12 * full_pca().fit(scale(g.sample.X)).explained_variance_ratio_
    k = np.argmin(eigenvalues > noise_eigenvalues(100, 12, 200, g.resamples[0, 0]))
    return {
        "k_by_parallel_analysis": k,
        "last_kept_agreement": component_agreement(g.sample.X, g.resamples, k)[-1],
    }


def estimator(g):
    pca = full_pca(g.k).fit(g.train)
    return {"round_trip_error": np.sum((pca.inverse_transform(pca.transform(g.new)) - g.new) ** 2) / 5}


def pipeline(g):
    return {"mended_test_error": np.mean((mended_predictions(g.X, g.y, g.test, g.k) - g.y[g.test]) ** 2)}


def test_the_assignment_holds_every_exercise_and_is_worth_100_points():
    listed = tomllib.loads(LIBRARY.text("assignments/pca-data.toml"))["exercises"]
    assert [each["name"] for each in listed] == list(DIGESTS)
    assert sum(sum(each["points"].values()) for each in listed) == 100


@pytest.mark.parametrize("name", DIGESTS)
def test_the_first_variants_never_change(name):
    assert digest_of([drawn(name, seed, edition=1)[0].digest for seed in range(3)]) == DIGESTS[name]
    assert digest_of([drawn(name, seed)[0].digest for seed in range(3)]) == (DIGESTS | SECOND_EDITION)[name]


@pytest.mark.parametrize("oracle", [wines, digits, how_many, estimator, pipeline])
@pytest.mark.parametrize("seed", range(3))
def test_the_keys_are_what_scikit_learn_gives(oracle, seed):
    solution, given = LIBRARY.solution(oracle.__name__), drawn(oracle.__name__, seed)[0].given
    working = solution.with_working(given)
    for part, value in oracle(given).items():
        if part.startswith("own-"):
            assert solution.answers["wine_claims"].truths[part](working) == value
        elif isinstance(value, str):
            assert solution.answers[part].formula(working) == value
        else:
            assert np.allclose(np.abs(solution.answers[part].formula(working)), np.abs(value)), part


def test_any_seed_gives_margins_well_inside_the_figures_tolerance():
    working = LIBRARY.solution("how_many").with_working(drawn("how_many", 0)[0].given)
    means = np.array([noise_eigenvalues(100, 12, 200, seed) for seed in range(10)])
    assert abs(means - working.noise).max() < 0.025 < 0.01 * working.margins[0]
    assert abs(means.mean(0) - working.noise).max() < 0.006


def test_the_marker_is_given_the_students_own_figures():
    given = drawn("recommendation", 0)[0].given
    working, X = LIBRARY.solution("recommendation").with_working(given), given.sample.X
    assert np.isclose(working.raw_share, full_pca().fit(X).explained_variance_ratio_[0])
    assert working.k == full_pca(given.percent / 100).fit(scale(X)).n_components_
    first = full_pca(1).fit_transform(scale(X)).ravel()
    assert np.isclose(working.links[0], abs(np.corrcoef(first, given.sample.y)[0, 1]))


def test_the_pipeline_in_the_prompt_earns_nothing():
    names = {"np": np}
    exec(re.search("```python(.*?)```", LIBRARY.text("assignments/prompts/pipeline.md.j2"), re.S)[1], names)
    verdict = verdicts_on(paper("pipeline"), {"mended_predictions": names["leaky_predictions"]})
    assert (verdict["mended_predictions"].credit, verdict["mended_predictions"].mistake) == (
        0,
        "several-steps-leak",
    )


DENOISE, NOISE = ("digits", "denoise_digits"), ("how_many", "noise_eigenvalues")
AGREEMENT, MENDED = ("how_many", "component_agreement"), ("pipeline", "mended_predictions")
CLASS = ("estimator", "OwnPCA")
RIGHT = [
    (DENOISE, denoise_digits, {}),
    (DENOISE, denoise_by_eig, {}),
    (NOISE, noise_eigenvalues, {}),
    (NOISE, noise_eigenvalues, {"np.corrcoef(T)": "np.cov(T / T.std(1)[:, None])"}),
    (AGREEMENT, component_agreement, {}),
    (
        AGREEMENT,
        component_agreement,
        {"full_pca(k).fit(scale(T)).components_": "np.linalg.svd(scale(T))[2][:k]"},
    ),
    (MENDED, mended_predictions, {}),
    (MENDED, mended_by_hand, {}),
    (CLASS, OwnPCA, {}),
    (CLASS, OwnPCA, {"np.cov(X.T)": "np.cov(X.T, ddof=0)", "linalg.eig": "linalg.eigh"}),
    (CLASS, OwnPCA, {"vectors.T[order]": "vectors.T[order] * np.random.choice([-1, 1], (self.k, 1))"}),
]
# Each with the mistake that is named, where one has to be.
WRONG = [
    (DENOISE, denoise_digits, {".clip(0, 16)": ""}, "pixels-not-clipped"),
    (DENOISE, denoise_by_eig, {" + 1]": "]"}, "one-component-short"),
    (DENOISE, denoise_by_eig, {" + 1]": " + 2]"}, None),
    (NOISE, noise_eigenvalues, {"corrcoef": "cov"}, "noise-not-standardised"),
    (NOISE, noise_eigenvalues, {"[::-1]": ""}, "smallest-first"),
    (NOISE, noise_eigenvalues, {"randn(repeats": "randn(1"}, None),
    (AGREEMENT, component_agreement, {"scale(T)": "T"}, "units-ignored"),
    (AGREEMENT, component_agreement, {"scale(T)": "T / X.std(0)"}, "standardised-before-resampling"),
    (AGREEMENT, component_agreement, {"np.mean": "np.median"}, None),
    (MENDED, mended_by_hand, {"y[~test], X[~test].T": "y, X.T"}, "selection-sees-test-data"),
    (MENDED, mended_by_hand, {"X[~test].std": "X.std"}, "scaler-sees-test-data"),
    (MENDED, mended_by_hand, {"Z[~test].T": "Z.T"}, "pca-sees-test-data"),
    (MENDED, mended_by_hand, {"scores[~test], y[~test]": "scores, y"}, None),
    (CLASS, OwnPCA, {"X - self.mean_": "X - X.mean(0)"}, "new-data-own-mean"),
    (CLASS, OwnPCA, {" + self.mean_": ""}, "mean-not-restored"),
    (CLASS, OwnPCA, {"self.mean_,": "OwnPCA.mean_,", "self.components_ =": "OwnPCA.components_ ="}, None),
    (CLASS, OwnPCA, {"self.k =": "OwnPCA.k ="}, None),
    (CLASS, OwnPCA, {"np.argsort(-values)": "np.arange(len(values))"}, None),
    (CLASS, OwnPCA, {"@ self.components_": "@ -self.components_"}, None),
    (CLASS, OwnPCA, {"return (X - self.mean_)": "X -= self.mean_; return X"}, None),
]


def verdict_on(where, answer, changes):
    name, part = where
    return verdicts_on(paper(name), {part: rewritten(answer, changes)})[part]


@pytest.mark.parametrize(("where", "answer", "changes"), RIGHT)
def test_a_right_answer_in_another_style_earns_everything(where, answer, changes):
    verdict = verdict_on(where, answer, changes)
    assert verdict.credit == 1, verdict.message


@pytest.mark.parametrize(("where", "answer", "changes", "mistake"), WRONG)
def test_a_wrong_answer_loses_points_and_is_named(where, answer, changes, mistake):
    verdict = verdict_on(where, answer, changes)
    assert verdict.credit < 1 and mistake in (None, verdict.mistake), verdict.message


def test_an_untouched_handout_is_no_work_and_a_real_kernel_checks_figures(tmp_path):
    root = new_course(tmp_path)
    released(root, ["ada"], "pca-data")
    mine = root / "handouts/pca-data/students/ada/pca-data.ipynb"
    pcagrade("grade", "pca-data", mine, "--student", "ada", cwd=root)
    assert '"content":"blank"' in next(root.glob("records/pca-data/log/*")).read_text()
    solved = root / "mine/pca-data.ipynb"
    write(solved.with_suffix(".kit"), mine.with_suffix(".kit").read_bytes())
    pcagrade("solve", "pca-data", "ada", "--out", solved, cwd=root)
    run("jupyter", "execute", "--inplace", solved.name, cwd=solved.parent)
    shown = solved.read_text("utf-8")
    assert shown.count("What is plotted is not checked") >= 6 and "OwnPCA: Passed" in shown
    pcagrade("grade", "pca-data", solved, "--student", "ada", cwd=root)
    assert result_of(root, "ada", "pca-data")["score"] == 90
    assert (root / "results/pca-data/students/ada/feedback.html").read_text("utf-8").count(
        "data:image/png"
    ) == 6
