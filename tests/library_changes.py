"""Writes pcagrade/grading/library_changes.json: the public names and keywords that only some versions have.

Run it when a library or Python has a new version, after adding the library's version below. It installs each
row with uv. Its arguments are one interpreter for each supported version of Python, oldest first.
"""

import importlib
import importlib.util
import inspect
import json
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

DISTRIBUTIONS = ("numpy", "scipy", "scikit-learn", "pandas", "matplotlib", "seaborn")
ROWS = """
    1.23 1.9 1.1 1.5 3.6 0.12
    1.26 1.11 1.3 2.1 3.8 0.13
    1.26 1.12 1.4 2.2 3.8 0.13
    2.0 1.13 1.5 2.2 3.9 0.13
    2.1 1.14 1.6 2.3 3.10 0.13
    2.2 1.15 1.7 2.3 3.10 0.13
    2.3 1.16 1.8 3.0 3.11 0.13
    2.4 1.17 1.9 3.1 3.11 0.13
    2.5 1.17 1.9 3.1 3.11 0.13
    2.6 1.18 1.10 3.1 3.11 0.13
"""
FIRST_NUMPY_FOR_NEW_PYTHONS = "2.5"
SUBMODULES = {
    "numpy": "linalg random ma fft testing",
    "scipy": "linalg sparse sparse.linalg special optimize spatial spatial.distance stats integrate signal",
    "sklearn": (
        "cluster covariance datasets decomposition discriminant_analysis linear_model manifold metrics "
        "model_selection neighbors pipeline preprocessing svm utils utils.extmath"
    ),
    "pandas": "",
    "matplotlib": "pyplot cm colors axes figure",
    "seaborn": "",
}
STANDARD = "cmath collections copy functools itertools math operator random statistics typing"
CLASSES = ("ndarray", "matrix", "DataFrame", "Series", "Axes", "Figure")
NOT_FOR_USERS = ("_", "test", "conftest", "setup", "distutils", "f2py", "backends", "externals")
TARGET = Path(__file__).parents[1] / "pcagrade/grading/library_changes.json"


def surface(owner, dotted):
    """Each public name under `owner`, with its keywords, or None where it takes any."""
    for name in dir(owner):
        if name.startswith("_") or (value := getattr(owner, name, None)) is None:
            continue
        try:
            parameters = inspect.signature(value).parameters.values()
            named = [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
            yield f"{dotted}.{name}", None if any(p.kind is p.VAR_KEYWORD for p in parameters) else named
        except (TypeError, ValueError):
            yield f"{dotted}.{name}", None
        if name in CLASSES and inspect.ismodule(owner):
            yield from surface(value, f"{dotted}.{name}")


def modules_of(library):
    """Editors write imports such as `from numpy.lib.function_base import cov`, so inner modules count too."""
    root = Path(importlib.import_module(library).__file__).parent
    for path in root.rglob("*.py"):
        words = [word for word in path.relative_to(root).with_suffix("").parts if word != "__init__"]
        if 0 < len(words) <= 2 and not any(word.startswith(NOT_FOR_USERS) for word in words):
            yield ".".join([library, *words])


def installed():
    warnings.simplefilter("ignore")
    found = {}
    for library, submodules in SUBMODULES.items():
        names = dict.fromkeys(modules_of(library))
        for dotted in (library, *(f"{library}.{name}" for name in submodules.split())):
            if importlib.util.find_spec(dotted):
                names |= dict(surface(importlib.import_module(dotted), dotted))
        found[library] = names
    return found


def standard():
    return {k: v for name in STANDARD.split() for k, v in surface(importlib.import_module(name), name)}


def changes(by_version):
    """For each name, and each `name(keyword)`, the first and the last version that has it."""
    versions, spans = list(by_version), {}
    for name in sorted({name for names in by_version.values() for name in names}):
        having = [version for version in versions if name in by_version[version]]
        if having != versions:
            spans[name] = f"{having[0]} {having[-1]}"
        for keyword in sorted({word for version in having for word in by_version[version][name] or ()}):
            taking = [v for v in having if by_version[v][name] is None or keyword in by_version[v][name]]
            if taking != having:
                spans[f"{name}({keyword})"] = f"{taking[0]} {taking[-1]}"
    return {"versions": versions, "spans": spans}


def main():
    seen = {library: {} for library in SUBMODULES}
    for row in map(str.split, ROWS.strip().splitlines()):
        with tempfile.TemporaryDirectory() as folder:
            wanted = [f"{name}=={version}.*" for name, version in zip(DISTRIBUTIONS, row, strict=True)]
            python = sys.argv[1] if row[0] < FIRST_NUMPY_FOR_NEW_PYTHONS else sys.argv[-1]
            subprocess.run(["uv", "venv", "-q", "--python", python, folder], check=True)
            subprocess.run(["uv", "pip", "install", "-q", "--python", folder, *wanted], check=True)
            found = json.loads(
                subprocess.check_output([f"{folder}/bin/python", "-I", __file__, "--installed"])
            )
        for library, version in zip(SUBMODULES, row, strict=True):
            seen[library][version] = found[library]
    seen["python"] = dict(
        json.loads(subprocess.check_output([p, "-I", __file__, "--standard"])) for p in sys.argv[1:]
    )
    TARGET.write_text(json.dumps({library: changes(each) for library, each in seen.items()}, indent=0) + "\n")


if __name__ == "__main__":
    if "--installed" in sys.argv:
        print(json.dumps(installed()))
    elif "--standard" in sys.argv:
        print(json.dumps([f"3.{sys.version_info.minor}", standard()]))
    else:
        main()
