"""The cells of a handout, and those cells as a notebook or as a script."""

import ast
import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pcagrade import __version__
from pcagrade.authoring.exercise import Variant
from pcagrade.course.assignment import Assignment
from pcagrade.course.prompts import heading, without_pictures
from pcagrade.install import INSTALLER
from pcagrade.intake.programs import ANSWER_PLACEHOLDER, answer_heading
from pcagrade.intake.submission import PLACEHOLDER_ID
from pcagrade.parts.base import Part

KERNELSPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}

_INSTALL = """\
try:
    import pcagrade
    pcagrade.require("{version}")
except (ImportError, AttributeError):  # Install it from the wheel that came with this handout.
    import os, urllib.request, zipfile
    name, address = "{wheel}", {download}
    if address and not os.path.exists(name):
        urllib.request.urlretrieve(address, name)
    wheel = next(filter(os.path.exists, [name, "../../" + name]), None)
    if not (wheel and zipfile.is_zipfile(wheel)):
        raise SystemExit(f"Download {{name}} into {{os.getcwd()}}, then run this again.")
    installer = {{}}
    exec(zipfile.ZipFile(wheel).read("{installer}"), installer)
    installer["install"](wheel)
    import pcagrade"""


@dataclass(frozen=True)
class HandoutCell:
    """`about` is the part that an answer or `then` cell belongs to, or the exercise that a check covers."""

    role: Literal["text", "setup", "show", "answer", "then", "check"]
    source: str
    about: str = ""
    metadata: Mapping[str, Any] = field(default_factory=dict)
    # In a notebook, the text that the source assigns stands in a Markdown cell.
    in_markdown: bool = False


def install_cell(wheel: str, url: str | None) -> HandoutCell:
    return HandoutCell(
        "setup",
        _INSTALL.format(
            version=__version__,
            installer=INSTALLER,
            wheel=wheel,
            download=json.dumps(f"{url}/{wheel}") if url else None,
        ),
    )


def handout_cells(
    assignment: Assignment,
    wheel: str,
    url: str | None,
    student: str = PLACEHOLDER_ID,
    variants: Mapping[str, Variant] | None = None,
) -> list[HandoutCell]:
    """The class notebook's cells, or with `variants` those of a personal copy, questions written out."""
    arguments = f'"{assignment.name}", student={json.dumps(student, ensure_ascii=False)}'
    if url:
        arguments += f", url={json.dumps(url)}"
    cells = [
        HandoutCell("text", assignment.introduction),
        install_cell(wheel, url),
        HandoutCell("setup", f"import numpy as np\n\nwork = pcagrade.start({arguments})"),
    ]
    for number, (name, exercise) in enumerate(assignment.exercises.items(), start=1):
        question = variants and assignment.prompts.question(variants[name])
        title = f"## {number}. {exercise.title}"
        if question:
            cells.append(HandoutCell("text", f"{title}\n\n{question.introduction}"))
        else:
            cells += [HandoutCell("text", title), HandoutCell("show", f'work.show("{name}")')]
        for part in exercise.parts:
            if question:
                cells.append(HandoutCell("text", f"{heading(part)}\n\n{question.parts[part.id]}"))
            cells += _answer_cells(part)
        cells.append(HandoutCell("check", f'work.check("{name}")', name))
    return cells


def _answer_cells(part: Part) -> Iterator[HandoutCell]:
    if part.starter:
        yield HandoutCell("answer", part.starter, part.id, in_markdown=part.in_markdown)
    if part.unmarked_starter:
        yield HandoutCell("then", part.unmarked_starter, part.id)


def as_notebook(cells: Sequence[HandoutCell]) -> str:
    """Written directly, since importing nbformat takes longer than writing a class's notebooks."""
    notebook = {
        "cells": [notebook_cell(cell, f"cell-{number}") for number, cell in enumerate(cells, start=1)],
        "metadata": {
            "kernelspec": KERNELSPEC,
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, ensure_ascii=False) + "\n"


def notebook_cell(cell: HandoutCell, cell_id: str) -> dict[str, Any]:
    common = {"id": cell_id, "metadata": dict(cell.metadata), "source": cell.source}
    if cell.in_markdown:
        text = ast.literal_eval(cell.source.partition("=")[2].strip()).strip()
        common["source"] = f"{answer_heading(cell.about)}\n\n{text or ANSWER_PLACEHOLDER}"
        common["metadata"] = {**cell.metadata, "pcagrade": {"answers": cell.about}}
    if cell.role == "text" or cell.in_markdown:
        return {"cell_type": "markdown", **common}
    return {"cell_type": "code", **common, "execution_count": None, "outputs": []}


def as_script(cells: Sequence[HandoutCell]) -> str:
    """In the `# %%` format, which editors and Jupytext open as cells."""
    return "\n\n".join(_comment(c.source) if c.role == "text" else f"# %%\n{c.source}" for c in cells) + "\n"


def _comment(markdown: str) -> str:
    lines = [
        wrapped
        for line in without_pictures(markdown).splitlines()
        for wrapped in (textwrap.wrap(line, 108, break_long_words=False) if len(line) > 120 else [line])
    ]
    return "\n".join(["# %% [markdown]", *(f"# {line}".rstrip() for line in lines)])
