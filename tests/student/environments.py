"""Students' Pythons, and notebooks run in their kernels."""

import json
import os
import sys

from tests.support import run


def new_python(folder, *packages):
    """The programs of a virtual environment that has these packages and no other."""
    run("uv", "venv", "--quiet", "--python", sys.executable, folder, cwd=folder.parent)
    uv_pip(folder / "bin", "install", *packages)
    return folder / "bin"


def uv_pip(programs, command, *packages):
    return run("uv", "pip", command, "--quiet", "--python", programs / "python", *packages, cwd=programs)


def as_a_student(programs, *command, cwd, env=None, **options):
    """With only that environment on the path, and bound by file permissions even where the tests are root."""
    bound = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (os.geteuid() == 0)
    environment = {"PATH": f"{programs}:/usr/bin:/bin"} | (env or {})
    return run(*bound, *command, cwd=cwd, env=environment, **options)


def run_notebook(programs, notebook, env=None):
    """Run All, in one real kernel. Returns all that it showed, and the errors."""
    command = ("jupyter", "execute", "--inplace", "--allow-errors", notebook.name)
    as_a_student(programs, *command, cwd=notebook.parent, env=env)
    cells = [cell.get("outputs", []) for cell in json.loads(notebook.read_bytes())["cells"]]
    outputs = [output for cell in cells for output in cell]
    text = "".join("".join(o.get("text") or o.get("data", {}).get("text/plain", "")) for o in outputs)
    return text, [f"{o['ename']}: {o['evalue']}" for o in outputs if o["output_type"] == "error"]
