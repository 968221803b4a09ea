"""Typst source as a PDF or a picture. Other processes import this, so it needs little else."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import typst

from pcagrade.errors import AuthorError


@cache
def _fonts() -> typst.Fonts:
    """Matplotlib's fonts letter the figures, and the machine's any name that the others cannot."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return typst.Fonts(font_paths=[Path(spec.origin).with_name("mpl-data") / "fonts" / "ttf"])


def compiled(source: str, **options: Any) -> bytes:
    try:
        return bytes(typst.compile(source.encode(), font_paths=_fonts(), **options))
    except typst.TypstError as error:
        raise AuthorError(f"A question cannot be typeset: {error.message}. Simplify its LaTeX.") from error
