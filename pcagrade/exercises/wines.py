"""A first analysis of a real table: a scree plot, scores, loadings and a biplot."""

from numpy.random import RandomState

from pcagrade.authoring import (
    Choice,
    Data,
    Exercise,
    Figure,
    Record,
    Statements,
    Table,
    Vector,
)
from pcagrade.exercises import bounds, topics
from pcagrade.exercises.pools import Twins, draw_claims

MEASUREMENTS = (
    "alcohol",
    "malic_acid",
    "ash",
    "magnesium",
    "total_phenols",
    "flavanoids",
    "proanthocyanins",
    "color_intensity",
    "hue",
    "proline",
)
COLUMNS = 8


def _twins(first: str, second: str, cultivar: int) -> Twins:
    own = {
        "own-signs": (
            f"On your first component, `{first}` and `{second}` have loadings of "
            "<<opposite signs|the same sign>>."
        ),
        "own-weight": (
            f"Your second component weights `{first}` <<more|less>> heavily than `{second}`, ignoring sign."
        ),
        "own-side": (
            f"Along your first component, the average wine of cultivar {cultivar} and the arrow of "
            f"`{first}` lie on <<the same side|opposite sides>> of the origin."
        ),
        "own-plane": (
            "The two components of your biplot hold <<more|less>> than 63% of the standardised variance."
        ),
        "own-wine": (
            f"Along your first component, the wine `X[0]` and the arrow of `{first}` lie on "
            "<<the same side|opposite sides>> of the origin."
        ),
        "own-wines": (
            "In your plot of the scores, the wine `X[1]` lies <<farther from|nearer to>> the origin than "
            "`X[2]`."
        ),
    }
    general = {
        "mirror": (
            "Mirroring a biplot's points and arrows together <<preserves|changes>> what it says about the "
            "wines."
        ),
        "short": (
            "A short arrow in this biplot means that the standardised measurement varies little in the "
            "<<whole sample|plotted plane>>."
        ),
        "angle": (
            "The angle between two arrows is a better guide to their measurements' correlation when both "
            "are <<long|short>>."
        ),
        "labels": (
            "PCA picks the plotted plane so as to spread out the <<cultivars' means|wines>> as far as it can."
        ),
        "units": (
            "Multiplying the `proline` column by 1000 <<after|before>> standardising leaves the biplot as "
            "it is."
        ),
    }
    return own, general


def _first_edition(first: str, second: str, cultivar: int) -> dict[str, str]:
    return {
        "own-signs": f"On your first component, `{first}` and `{second}` have loadings of opposite signs.",
        "own-side": (
            f"Along your first component, the average wine of cultivar {cultivar} lies on the side of the "
            f"origin to which the arrow of `{first}` points."
        ),
        "own-weight": f"Your second component weights `{first}` more heavily than `{second}`, ignoring sign.",
        "mirror": "Mirroring a biplot's points and arrows together changes what it says about the wines.",
        "half-mirror": "Mirroring a biplot's points but not its arrows can change what it says.",
        "short": "A short arrow in this biplot means that the standardised measurement varies little.",
        "angle": "Two arrows can point the same way although their measurements are only weakly correlated.",
        "labels": "The cultivars lie apart in the plot because PCA looks for directions that separate them.",
        "units": "Multiplying the `proline` column by 1000 before standardising leaves the biplot as it is.",
    }


def generate(rng: RandomState, wine: Table) -> Record:
    # Everyone has proline, whose large numbers show up a failure to standardise.
    chosen = sorted(rng.permutation(len(MEASUREMENTS) - 1)[: COLUMNS - 1])
    sample = wine.sample(rng, 120, [*(MEASUREMENTS[at] for at in chosen), MEASUREMENTS[-1]])
    pair, cultivar = rng.permutation(COLUMNS)[:2], rng.choice([0, 2])
    first, second = (sample.columns[at] for at in pair)
    return Record(
        sample=sample,
        named_pair=pair,
        named_cultivar=cultivar,
        wine_claims=draw_claims(
            rng, _twins(first, second, cultivar), _first_edition(first, second, cultivar)
        ),
    )


exercise = Exercise(
    "Three cultivars of wine",
    generate,
    [
        Figure(
            "wine_scree",
            "curve",
            share=True,
            hint="Your values should fall from left to right, and add up to the whole. Check first that "
            "every standardised column has mean 0 and variance 1.",
        ),
        Figure(
            "wine_scores_plot",
            "points",
            up_to="sign",
            hint="There should be one point for each wine, in a cloud around the origin. The variance "
            "along each axis should be that component's eigenvalue.",
        ),
        Vector(
            "wine_first_loadings",
            up_to="sign",
            bounds=[bounds.entries(COLUMNS), bounds.UNIT_LENGTH],
            hint="Project the standardised wines on your vector. The variance of the result should be the "
            "largest eigenvalue.",
        ),
        Choice(
            "wine_second_feature",
            MEASUREMENTS,
            hint="Print the second component beside the names of the columns. Would your answer be the same "
            "if the component came with the other sign?",
        ),
        Figure(
            "wine_biplot",
            "arrows",
            up_to="scale",
            hint="There should be one arrow for each measurement. Compare how far each reaches along the "
            "first axis with your list of first loadings.",
        ),
        Statements("wine_claims"),
    ],
    data={"wine": Data("sklearn:wine", columns=MEASUREMENTS, label="cultivar")},
    topics=[topics.LIMITS],
)
