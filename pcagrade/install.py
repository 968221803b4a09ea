"""What a handout's first cell runs, straight out of the wheel, when pcagrade is absent or too old.

It may use nothing but the standard library, and has to parse on old Pythons so that it can say so.
"""

import importlib
import os
import re
import shutil
import site
import subprocess
import sys
import sysconfig
import zipfile
from importlib import metadata
from pathlib import Path

INSTALLER = "pcagrade/install.py"


def install(wheel: str) -> None:
    """Into this Python if it can be changed, and otherwise into a hidden folder beside the notebook."""
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        raise SystemExit("pcagrade needs Python 3.11 or later. Choose a newer kernel, or use Colab.")
    folder = Path(".pcagrade", Path(wheel).stem).resolve()
    if folder.exists() or not _pip(wheel):
        _install_beside(wheel, folder)
    if site.ENABLE_USER_SITE and Path(user := site.getusersitepackages()).exists() and user not in sys.path:
        # It did not exist when this Python started. It belongs before the system's folder.
        system = sysconfig.get_path("purelib")
        sys.path.insert(sys.path.index(system) if system in sys.path else len(sys.path), user)
    for name in [name for name in sys.modules if name.partition(".")[0] == "pcagrade"]:
        del sys.modules[name]
    importlib.invalidate_caches()


def _install_beside(wheel: str, folder: Path) -> None:
    libraries = folder / "libraries"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    sys.path[:] = [str(folder), *sys.path, str(libraries)]
    # So that `!python -m pcagrade` finds it too.
    places = [str(folder), os.environ.get("PYTHONPATH", ""), str(libraries)]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, places))
    (ours,) = metadata.distributions(path=[str(folder)])
    missing = [text for text in ours.requires or () if not _is_installed(re.split(r"[^\w.-]", text)[0])]
    if missing and not _pip("--target", str(libraries), *missing):
        raise SystemExit(
            f"pcagrade needs libraries that could not be installed: {', '.join(missing)}. Check your "
            "connection and run this cell again, or install them as you usually do."
        )


def _is_installed(name: str) -> bool:
    return any(metadata.distributions(name=name))


def _pip(*arguments: str) -> bool:
    """With this Python's pip, the copy that it carries to make one from, or uv."""
    carried = sorted(Path(sysconfig.get_path("stdlib")).glob("ensurepip/_bundled/pip-*.whl"))
    commands = [[sys.executable, "-m", "pip", "install"]]
    if not _is_installed("pip"):
        commands = [[sys.executable, str(wheel / "pip"), "install"] for wheel in carried]
        commands += [["uv", "pip", "install", "--python", sys.executable]] if shutil.which("uv") else []
    return any(
        not subprocess.run([*command, *arguments], capture_output=True).returncode for command in commands
    )
