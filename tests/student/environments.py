"""Students' Pythons, and notebooks run in their kernels."""

import json
import os
import shutil
import sys
import sysconfig
from pathlib import Path

from tests.anyone import link
from tests.support import run


def new_python(folder, *packages):
    """The programs of a virtual environment that has these packages and no other."""
    run("uv", "venv", "--quiet", "--python", sys.executable, folder, cwd=folder.parent)
    uv_pip(folder / "bin", "install", *packages)
    _lend_bytecode(*folder.glob("lib/*/site-packages"))
    return folder / "bin"


def _lend_bytecode(libraries):
    """Ours, to save compiling. Python uses it only for a source file of the very same time and size."""
    ours = Path(sysconfig.get_path("purelib"))
    for folder, _, _ in list(os.walk(libraries)):
        if (compiled := ours / Path(folder).relative_to(libraries) / "__pycache__").is_dir():
            shutil.copytree(compiled, Path(folder, compiled.name), copy_function=link)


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
