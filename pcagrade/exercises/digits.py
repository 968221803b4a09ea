"""Handwritten digits: what components look like, what they save, and how they remove noise."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import (
    Bound,
    Data,
    Exercise,
    Figure,
    Function,
    Integer,
    Number,
    Record,
    Table,
    Trial,
    as_array,
    edition_of,
)
from pcagrade.exercises import bounds, topics
from pcagrade.maths.arrays import Array


def image_behaviour(trial: Trial) -> Array:
    """The middle of an image, since its edges are blank under most mistakes."""
    images = as_array(trial.got, trial.expected.shape)
    return np.array([*images[0, 3:5, 2:6].ravel(), images.min(), images.max(), images.mean()])


def generate(rng: RandomState, handwriting: Table) -> Record:
    count = rng.randint(150, 201)
    images = handwriting.sample(rng, count + 30).X.reshape(-1, 8, 8)
    clean = images[count:]
    return Record(
        train=images[:count],
        clean=clean,
        noisy=np.round(clean + rng.normal(0, 4, clean.shape), 1),
        percent=rng.choice([75, 80, 85]) if edition_of(rng) == 1 else rng.randint(72, 88),
    )


exercise = Exercise(
    "Compressing and denoising digits",
    generate,
    [
        Figure(
            "eigendigits",
            "images",
            up_to="sign",
            hint="A component has one entry for each pixel, so it folds back into an image. Each should "
            "have both positive and negative patches.",
        ),
        Integer(
            "digit_components_kept",
            bounds=[bounds.components(64)],
            hint="Print the running share of the variance beside k = 1, 2, 3, …, for the training images.",
        ),
        Integer(
            "digit_numbers_stored",
            bounds=[Bound("A count of stored numbers is positive.", least=1)],
            hint="List every array that someone would need to rebuild the images, and write down its shape.",
        ),
        Function(
            "denoise_digits",
            "train, noisy, share",
            behaviour=image_behaviour,
            hint="The mean training image should come back as it is. An image's result should not depend "
            "on which other noisy images come with it.",
        ),
        Number(
            "denoised_pixel_error",
            bounds=[bounds.SQUARES],
            hint="Work out the same error for the noisy images themselves. It should be near the variance "
            "of the noise, and yours should be lower.",
        ),
        Figure(
            "denoised_gallery",
            "images",
            hint="Put each result under its noisy image. It should look like a smoother copy of that digit.",
        ),
    ],
    data={"handwriting": Data("sklearn:digits")},
    topics=[topics.EXPLAINED_VARIANCE],
)
