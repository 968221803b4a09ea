"""The light assignment's checks as an instructor would write them for another grader, on our own cases."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

CASES = pickle.loads(Path(__file__).with_name("cases.pickle").read_bytes())


def spectrum(names: dict[str, Any]) -> None:
    ordered = np.sort(names["eigenvalues"])[::-1]
    shares = np.cumsum(ordered) / ordered.sum()
    assert np.isclose(names["total_variance"], ordered.sum(), rtol=0.005)
    assert np.isclose(names["explained_fraction"], shares[names["m"] - 1], rtol=0.005)
    assert names["k_needed"] == np.searchsorted(shares, names["threshold"]) + 1
    assert np.isclose(names["reconstruction_error"], ordered[names["k"] :].sum(), rtol=0.005)
    assert names["is_low_dimensional"] == (shares[len(shares) // 3 - 1] >= 0.9)


def fit_pca(names: dict[str, Any]) -> None:
    for arguments, (mean, components, variances) in CASES["fit_pca"]:
        got = names["fit_pca"](*arguments)
        assert np.allclose(got[0], mean) and np.allclose(got[2], variances)
        assert np.allclose(got[1] @ got[1].T, components @ components.T)
    for arguments, (_, _, variances) in CASES["fit_pca-stability"]:
        assert np.allclose(names["fit_pca"](*arguments)[2], variances, rtol=1e-3, atol=0)


def reconstruct(names: dict[str, Any]) -> None:
    assert all(
        np.allclose(names["reconstruct"](*arguments), right) for arguments, right in CASES["reconstruct"]
    )


def choose_k(names: dict[str, Any]) -> None:
    assert all(names["choose_k"](*arguments) == right for arguments, right in CASES["choose_k"])
