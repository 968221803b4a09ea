"""Prints a digest of each bundled exercise's first variants, in each edition. Needs nothing but NumPy."""

import importlib
import json
import pkgutil

from pcagrade import exercises
from pcagrade.authoring.exercise import Variant
from pcagrade.parts.dealing import seed_in

modules = (
    importlib.import_module(f"pcagrade.exercises.{found.name}")
    for found in pkgutil.iter_modules(exercises.__path__)
)
digests = {}
for module in modules:
    if hasattr(module, "exercise") and not module.exercise.data:
        name = module.__name__.rpartition(".")[2]
        first, second = (
            " ".join(Variant(module.exercise, seed_in(edition, 2**63 + seed)).digest[:8] for seed in range(8))
            for edition in (1, 2)
        )
        digests |= {name: first} | ({f"{name}, edition 2": second} if second != first else {})
print(json.dumps(digests, indent=1))
