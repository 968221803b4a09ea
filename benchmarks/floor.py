"""The least that grading could cost: each submission's code and calls in a bare fork, with nothing judged.

Every student is served the same given values, which are made beforehand.
"""

import contextlib
import gc
import importlib
import json
import os
import pickle
import re
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np


class Values(dict[str, Any]):
    def __getattr__(self, name: str) -> Any:
        return self[name]


def as_values(value: Any) -> Any:
    return (
        Values({name: as_values(item) for name, item in value.items()}) if isinstance(value, dict) else value
    )


def run(notebook: Path, calls: list[tuple[str, list[Any]]]) -> None:
    names: dict[str, Any] = {}
    for cell in json.loads(notebook.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            with contextlib.suppress(Exception):
                exec(cell["source"], names)
    assert "work" in names, "the first cells did not run"
    for name, arguments in calls:
        with contextlib.suppress(Exception):
            names[name](*(np.random.default_rng(a[1]) if isinstance(a, tuple) else a for a in arguments))


def main() -> None:
    calls, given = pickle.loads(Path("floor.pickle").read_bytes())
    work = SimpleNamespace(given=as_values(given), check=lambda name: None)
    stand_in = SimpleNamespace(start=lambda *args, **keywords: work, require=lambda version: None)
    sys.modules["pcagrade"] = stand_in  # type: ignore[assignment]
    notebooks = sorted(Path("submitted").glob("*/pca/pca.ipynb"))
    text = notebooks[0].read_text("utf-8")
    for module in re.findall(r"from (sklearn[\w.]*)", text):
        importlib.import_module(module)
    if "matplotlib" in text:
        import matplotlib.pyplot as plt

        plt.switch_backend("agg")
        plt.plot([0, 1])
        plt.close()
    np.linalg.svd(np.random.default_rng(0).normal(size=(3, 3)))
    gc.freeze()
    cores = len(os.sched_getaffinity(0))
    for number, notebook in enumerate(notebooks):
        if number >= cores:
            assert os.wait()[1] == 0
        if os.fork() == 0:
            run(notebook, calls)
            os._exit(0)
    for _ in notebooks[:cores]:
        os.wait()


if __name__ == "__main__":
    main()
