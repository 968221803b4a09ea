"""Libraries imported before a child exists, in tiers that each add to the one before.

A program's tier follows from its own text alone, so what it finds loaded never depends on other submissions.
"""

from __future__ import annotations

import re
import sys
from contextlib import suppress
from importlib import import_module

from pcagrade.sandbox.records import Program


def _within(package: str, modules: str) -> tuple[str, ...]:
    return tuple(f"{package}.{module}" for module in modules.split())


# For each tier: what an import that needs it looks like, and what it loads.
_TIERS: tuple[tuple[str, tuple[str, ...]], ...] = (
    ("", _within("numpy", "linalg ma random")),
    ("matplotlib|mpl_toolkits|pylab|seaborn", ("matplotlib.pyplot", "mpl_toolkits.mplot3d")),
    ("IPython|^[%!]", ("IPython.display",)),
    ("scipy", _within("scipy", "linalg sparse.linalg special")),
    (r"scipy\b.*\b(?:optimize|spatial|stats)", _within("scipy", "optimize spatial stats")),
    ("pandas", ("pandas",)),
    (
        "sklearn|threadpoolctl",
        _within("sklearn", "cluster covariance datasets decomposition discriminant_analysis linear_model")
        + _within("sklearn", "metrics model_selection pipeline preprocessing"),
    ),
    ("seaborn", ("seaborn",)),
)
_IMPORT = re.compile(r"(?:\bimport|\bfrom|^[%!])[^\n#]{0,200}", re.MULTILINE)


def tiers_used(program: Program) -> list[int]:
    imports = "\n".join(set(_IMPORT.findall(program.code)))
    return [tier for tier, (pattern, _) in enumerate(_TIERS) if re.search(pattern, imports, re.MULTILINE)]


def load(tier: int) -> None:
    modules = _TIERS[tier][1]
    for name in modules:
        # A library that is absent or broken fails again in the child, where the failure is reported.
        with suppress(Exception):
            import_module(name)
    if threadpoolctl := sys.modules.get("threadpoolctl"):
        # A confined child cannot read /proc. scikit-learn calls this library, which has another way.
        vars(threadpoolctl).update(_HAS_PROCFS=False)
    if "matplotlib.pyplot" in modules and (pyplot := sys.modules.get("matplotlib.pyplot")):
        # The first figure loads the backend and finds the fonts.
        figure, axes = pyplot.subplots()
        axes.plot([0, 1], label="$x$")
        axes.legend()
        figure.canvas.draw()
        pyplot.close(figure)
