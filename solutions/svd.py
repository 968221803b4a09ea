"""The private half of `svd`."""

from pcagrade.authoring import Model, Solution
from pcagrade.exercises import shapes

from .svd_cases import (
    CHOOSE_K_CASES,
    FIT_PCA_STABILITY_CASES,
    RECONSTRUCT_CASES,
)
from .svd_mistakes import (
    CHOOSE_K_MISTAKES,
    FIT_PCA_MISTAKES,
    FIT_PCA_STABILITY_MISTAKES,
    RECONSTRUCT_MISTAKES,
)
from .svd_models import choose_k, fit_pca, reconstruct

solution = Solution(
    {
        "fit_pca": Model(
            fit_pca,
            shapes.KINDS,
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
