"""Ridge regression shrinks along the principal components, the weakest most."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Bound, Exercise, Number, Record, Statements, Vector
from pcagrade.exercises import bounds, topics
from pcagrade.exercises.pools import Twins, draw_claims
from pcagrade.maths import sampling
from pcagrade.maths.arrays import to_figures


def _twins() -> Twins:
    own = {
        "own-third": (
            r"With your $\alpha$, ridge keeps <<more|less>> than 60% of the least-squares coefficient along "
            "component 3."
        ),
        "own-target": (
            r"For another target, which depends on your weakest component alone, ridge with your $\alpha$ "
            "would keep <<more|less>> than 21% of the coefficient along it."
        ),
        "own-lifted": (
            r"With your $\alpha$, the largest eigenvalue of $X_c^\top X_c + \alpha I$ is <<more|less>> than "
            "7.5 times its smallest."
        ),
        "own-length": r"On your data, $w_\alpha$ has <<more|less>> than 63% of the length of $w_0$.",
    }
    general = {
        "eigenvectors": (
            r"For $\alpha > 0$, $X_c^\top X_c + \alpha I$ has the same <<eigenvectors|eigenvalues>> as "
            r"$X_c^\top X_c$."
        ),
        "weak-signal": (
            "Ridge shrinks the coefficient along the <<weakest|strongest>> component by the largest fraction."
        ),
        "zeros": r"A large enough finite $\alpha$ makes your factor $f_5$ <<nearly|exactly>> zero.",
        "target": r"The factors $f_j$ would change with another <<target $y$|penalty $\alpha$>>.",
        "hard-cut": (
            "Regression on the top $k$ components is like using factors of $<<1 / k|1>>$ for those and 0 "
            "for the others."
        ),
        "singular": (
            r"If two features are identical, ridge with $\alpha > 0$ has <<one solution|many solutions>>."
        ),
        "unstable": (
            "Least-squares coefficients are most sensitive to noise in $y$ along the <<strongest|weakest>> "
            "component."
        ),
        "units": (
            r"At a fixed $\alpha > 0$, a new unit for one feature generally <<preserves|changes>> ridge's "
            "predictions."
        ),
    }
    return own, general


def _first_edition(alpha: float, component: int) -> dict[str, str]:
    return {
        "own-half": (
            f"With your $\\alpha = {alpha:g}$, ridge keeps more than half of the least-squares coefficient "
            f"along component {component}."
        ),
        "eigenvectors": "$X_c^\\top X_c + \\alpha I$ has the same eigenvectors as $X_c^\\top X_c$.",
        "uniform": "Ridge multiplies the whole least-squares vector by one common factor, whatever the data.",
        "zeros": "A large enough finite $\\alpha$ makes your factor $f_5$ exactly zero.",
        "target": "The factors $f_j$ would be different for another target $y$.",
        "hard-cut": (
            "Regression on the top $k$ components is like using factors of 1 for those and 0 for the others."
        ),
        "singular": "For any $\\alpha > 0$, ridge has a unique solution even if two features are identical.",
        "unstable": (
            "Least-squares coefficients are most sensitive to noise in $y$ along the strongest component."
        ),
        "weak-signal": (
            "Ridge shrinks the coefficient along the weakest component by the largest fraction, even if $y$ "
            "depends on that component alone."
        ),
        "units": "Changing the unit of one feature, at a fixed $\\alpha$, never changes ridge's predictions.",
    }


def generate(rng: RandomState) -> Record:
    n, d = rng.randint(41, 61), 5
    variances = sampling.separated_spectrum(rng, d, smallest=sampling.log_uniform(rng, 0.4, 2)) ** 1.5
    X = np.round(sampling.data_with_spectrum(rng, n, d, variances), 2)
    y = X @ rng.normal(0, 2, d) + rng.normal(10, 1, n)
    alpha = float(to_figures(n * sampling.log_uniform(rng, variances[-1], variances[1]), 2))
    named_component = rng.randint(2, d + 1)
    return Record(
        X=X,
        y=np.round(y, 2),
        alpha=alpha,
        component=rng.randint(2, d + 1),
        named_component=named_component,
        ridge_claims=draw_claims(rng, _twins(), _first_edition(alpha, named_component)),
    )


exercise = Exercise(
    "Ridge along the components",
    generate,
    [
        Vector(
            "ridge_shrinkage_factors",
            bounds=[bounds.entries(5)],
            hint=(
                "Centre X and y, solve both regressions, and project both solutions on the same directions, "
                "strongest first. With α = 0 your code should give five ones."
            ),
        ),
        Number(
            "ridge_effective_dimension",
            bounds=[Bound("This is a number of directions, and there are 5 in all.", least=0, most=5)],
            hint=(
                "Each direction counts for its own fraction. What would your method give at α = 0, and at a "
                "huge α?"
            ),
        ),
        Number(
            "halving_penalty",
            bounds=[Bound("A penalty is not negative.", least=0)],
            hint=(
                "Find how that factor depends on α and on the singular value. Then fit ridge again with your "
                "α, and look at the factor."
            ),
        ),
        Statements("ridge_claims"),
    ],
    topics=[topics.LIMITS],
)
