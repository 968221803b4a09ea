"""Prints the seconds that each self-check takes in a running Python, the student's own code included."""

import contextlib
import io
import json
import time
from pathlib import Path
from typing import Any

names: dict[str, Any] = {}
seconds = {}
for cell in json.loads(Path("pca.ipynb").read_bytes())["cells"]:
    if cell["cell_type"] == "code":
        began = time.perf_counter()
        with contextlib.redirect_stdout(io.StringIO()):
            exec(cell["source"], names)
        if cell["source"].startswith("work.check"):
            seconds[cell["source"]] = time.perf_counter() - began
Path("seconds.json").write_text(json.dumps(seconds))
