"""Showing something in whichever front end the student has."""

import sys

from pcagrade.course.prompts import without_pictures
from pcagrade.feedback.text import plain_maths


def _in_a_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _show(rich: dict[str, str], text: str) -> None:
    if _in_a_notebook():
        sys.modules["IPython"].display.display({**rich, "text/plain": text}, raw=True)
    else:
        # A Windows console may lack λ.
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "replace").decode(encoding))


def show_markdown(markdown: str) -> None:
    _show({"text/markdown": markdown}, plain_maths(without_pictures(markdown)))


def show_html(html: str, text: str) -> None:
    _show({"text/html": html}, text)
