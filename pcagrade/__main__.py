"""The command line. The student edition has only the students' commands."""

import atexit
import gc
import os
import sys
from importlib import import_module
from importlib.util import find_spec

from pcagrade.errors import GraderError, InputError
from pcagrade.plain import printable

_BAD_PATHS = (FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError, PermissionError)


def main() -> None:
    # We run one process per core, and BLAS threads would fight them.
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    # Nothing that a command draws is meant for a window.
    os.environ.setdefault("MPLBACKEND", "agg")
    # Python would end by searching every library's objects for cycles, which is a tenth of a short command.
    atexit.register(gc.freeze)
    # By default it would also search them every few thousand new objects, and a class has millions.
    gc.set_threshold(50_000, 10, 10)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    edition = "cli" if find_spec("pcagrade.cli") else "student"
    app = import_module(f"pcagrade.{edition}.commands").app

    try:
        app(prog_name="pcagrade")
    except (InputError, GraderError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}."
        print(f"pcagrade: {printable(' '.join(message.splitlines()))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, (InputError, *_BAD_PATHS)) else 1)


if __name__ == "__main__":
    main()
