"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import os
import sys

from pcagrade.errors import GraderError, InputError
from pcagrade.plain import printable

_BAD_PATHS = (FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError, PermissionError)


def main() -> None:
    # We run one process per core, and BLAS threads would fight them.
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    from pcagrade.cli.commands import app

    try:
        app(prog_name="pcagrade")
    except (InputError, GraderError, OSError) as error:
        named = isinstance(error, OSError) and error.filename
        message = (
            f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and named else str(error)
        )
        print(f"pcagrade: {printable(' '.join(message.splitlines()))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, (InputError, *_BAD_PATHS)) else 1)
