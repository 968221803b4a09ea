"""`pcagrade.start`, and the object that a student's notebook calls."""

import copy
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pcagrade.authoring.exercise import Variant
from pcagrade.course.assignment import Assignment
from pcagrade.course.kit import Kit
from pcagrade.course.prompts import Sections, heading
from pcagrade.course.settings import read_text
from pcagrade.errors import InputError
from pcagrade.feedback.pages import notebook_feedback
from pcagrade.feedback.text import PASSING, check_summary, check_text, warning_text
from pcagrade.files import write_whole
from pcagrade.grading.doubts import warnings_for
from pcagrade.grading.machine import Machine, machine_of
from pcagrade.grading.marking import mark
from pcagrade.grading.paper import Paper
from pcagrade.grading.result import PartResult
from pcagrade.intake.submission import PLACEHOLDER_ID
from pcagrade.parts.verdicts import Status, Verdict
from pcagrade.plain import Record
from pcagrade.sandbox import Cell, LiveSession, Program
from pcagrade.sandbox.readable import Interpreter
from pcagrade.student.display import show_html, show_markdown


def start(assignment: str, student: str, url: str | None = None) -> "Work":
    """Open your own variant. The kit is looked for beside your file, then at `url`."""
    if student == PLACEHOLDER_ID:
        raise InputError(f'Replace "{PLACEHOLDER_ID}" with your student id, and run this again.')
    kit = Kit(find_kit(f"{assignment}.kit", url, sys._getframe(1).f_globals))
    return Work(kit.assignment, kit.paper(str(student)), kit.grader)


def find_kit(name: str, url: str | None, namespace: Mapping[str, Any]) -> Path:
    # VS Code runs a notebook from the workspace's root, and a script may be run from anywhere.
    files = [namespace[key] for key in ("__file__", "__vsc_ipynb_file__") if key in namespace]
    for folder in [*(Path(file).parent for file in files), Path.cwd()]:
        if (folder / name).is_file():
            return folder / name
    if url is None:
        raise InputError(f"{name} is not in {Path.cwd()}. Put it beside your file; on Colab, upload it.")
    from urllib.request import urlopen

    try:
        with urlopen(f"{url}/{name}", timeout=30) as response:
            write_whole(Path(name), response.read())
    except OSError as error:
        raise InputError(f"Could not download {url}/{name} ({error}). Put it beside your file.") from error
    return Path(name).resolve()


class _Givens:
    """Each exercise's values, made on first use. They are copies, so changing one cannot mislead a check."""

    def __init__(self, variants: Mapping[str, Variant]) -> None:
        self._variants = variants

    def __getattr__(self, name: str) -> Record:
        if name.startswith("_") or name not in self._variants:
            raise AttributeError(f"no exercise called {name!r}; there are: {', '.join(self._variants)}")
        vars(self)[name] = given = copy.deepcopy(self._variants[name].given)
        return given

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __dir__(self) -> list[str]:
        return list(self._variants)


class Work:
    """Your questions and your numbers. `name` below is an exercise or one part; leave it out for all."""

    def __init__(self, assignment: Assignment, paper: Paper, grader: Machine | None = None) -> None:
        self._assignment, self._paper, self._grader = assignment, paper, grader
        self.given = _Givens(paper.variants)

    def __repr__(self) -> str:
        return f"<{self._paper.assignment} for {self._paper.student}>"

    def show(self, name: str | None = None) -> None:
        """Show the question."""
        for variant in self._chosen(name):
            self._show_sections(variant, self._assignment.prompts.question(variant))

    def check(self, name: str | None = None) -> None:
        """Try your answers as they are now, in this kernel."""
        namespace = sys._getframe(1).f_globals
        paper = replace(
            self._paper, variants={variant.exercise.name: variant for variant in self._chosen(name)}
        )
        sources = _sources(namespace)
        parts = [self._in_a_kernel(part) for part in mark(paper, LiveSession(namespace), sources)]
        summary = "" if paper.solutions else check_summary(parts)
        warnings = self._warnings(sources, [question.part.name for question in paper.questions.values()])
        text = "\n".join(filter(None, (check_text(parts), warning_text(warnings), summary)))
        show_html(notebook_feedback(parts, summary=summary, warnings=warnings), text)
        # `nbgrader validate` sees only errors; anywhere else, an error would stop Run All.
        if os.environ.get("NBGRADER_EXECUTION") == "validate":
            failed = [part for part in parts if part.status not in PASSING]
            if failed:
                raise AssertionError(check_text(failed))

    def _in_a_kernel(self, result: PartResult) -> PartResult:
        if self._grader and result.status is Status.MISSING and self._assignment.parts[result.id].in_markdown:
            return replace(
                result, verdict=Verdict(Status.UNCHECKED, "A Markdown cell cannot be seen from here.")
            )
        return result

    def _warnings(self, sources: list[str], names: list[str]) -> list[str]:
        if self._grader is None:
            return []
        cells = tuple(Cell(f"In [{number}]", source) for number, source in enumerate(sources))
        helpers = {path.name: b"" for path in Path.cwd().iterdir()}
        return list(warnings_for(Program(cells, helpers), names, machine_of(Interpreter()), self._grader))

    def cases(self, part: str) -> list[tuple[Any, ...]]:
        """The arguments of a function's public cases, as in `fit_pca(*work.cases("fit_pca")[0])`."""
        if part not in self._paper.suites:
            raise InputError(f"{part!r} has no cases. These do: {', '.join(self._paper.suites)}.")
        return [case.fresh_args() for case in self._paper.suites[part].public_half().cases]

    def _chosen(self, name: str | None) -> list[Variant]:
        chosen = list(self._narrowed(name))
        if not chosen:
            raise InputError(
                f"There is no exercise or part {name!r}. Try: {', '.join(self._paper.variants)}."
            )
        return chosen

    def _narrowed(self, name: str | None) -> Iterator[Variant]:
        for exercise_name, variant in self._paper.variants.items():
            if name in (None, exercise_name):
                yield variant
            elif parts := [part for part in variant.exercise.parts if part.id == name]:
                yield variant.narrowed(parts)

    @staticmethod
    def _show_sections(variant: Variant, sections: Sections) -> None:
        parts = (f"{heading(part)}\n\n{sections.parts[part.id]}" for part in variant.exercise.parts)
        show_markdown("\n\n".join([sections.introduction, *parts]))


def _sources(namespace: Mapping[str, Any]) -> list[str]:
    """The code that has run: a kernel's history, or the script."""
    if "_ih" in namespace:
        return list(namespace["_ih"])
    return [read_text(Path(namespace["__file__"]))] if "__file__" in namespace else []
