"""The private half of `svd`."""

from pcagrade.authoring import Model, Solution

from . import pca_cases
from .svd_choose_k import CHOOSE_K_CASES, CHOOSE_K_MISTAKES, choose_k
from .svd_fit_pca import FIT_PCA_MISTAKES, fit_pca
from .svd_reconstruct import RECONSTRUCT_CASES, RECONSTRUCT_MISTAKES, reconstruct
from .svd_stability import FIT_PCA_STABILITY_CASES, FIT_PCA_STABILITY_MISTAKES

solution = Solution(
    {
        "fit_pca": Model(
            fit_pca,
            pca_cases.KINDS,
            mistakes=FIT_PCA_MISTAKES,
        ),
        "fit_pca-stability": Model(
            fit_pca,
            FIT_PCA_STABILITY_CASES,
            mistakes=FIT_PCA_STABILITY_MISTAKES,
        ),
        "reconstruct": Model(
            reconstruct,
            RECONSTRUCT_CASES,
            mistakes=RECONSTRUCT_MISTAKES,
        ),
        "choose_k": Model(
            choose_k,
            CHOOSE_K_CASES,
            mistakes=CHOOSE_K_MISTAKES,
        ),
    }
)
