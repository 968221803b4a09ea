"""Running as an ordinary user, even when the tests run as root."""

import io
import os
import shutil
import sys
import sysconfig
import zipfile
from pathlib import Path

from pcagrade.release.wheel import full_wheel

NOBODY = 65534
AS_NOBODY = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}


def link(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


def python_for_anyone(prefix):
    """This Python and its packages, with pcagrade installed, wherever the originals are hidden away."""
    stdlib = Path(os.__file__).parent
    library = prefix / stdlib.parent.name / stdlib.name
    unneeded = shutil.ignore_patterns(
        "site-packages", "test", "config-*", "*pcagrade*", "jupyterlab*", "playwright", "mypy*"
    )
    shutil.copytree(stdlib, library, ignore=unneeded, copy_function=link, ignore_dangling_symlinks=True)
    shutil.copytree(
        sysconfig.get_path("purelib"), library / "site-packages", ignore=unneeded, copy_function=link
    )
    zipfile.ZipFile(io.BytesIO(full_wheel())).extractall(library / "site-packages")
    for shared in stdlib.parent.glob("libpython*.so.*"):
        shutil.copy(shared, library.parent)
    (prefix / "bin").mkdir()
    return shutil.copy(Path(sys.executable).resolve(), prefix / "bin/python"), {
        "LD_LIBRARY_PATH": str(library.parent)
    }
