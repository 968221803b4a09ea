"""Questions and worked solutions as Markdown, from their Jinja2 templates.

A template is an introduction followed by a `## part_id` section for each part.
"""

import ast
import re
import traceback
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import jinja2
import numpy as np
from numpy.typing import ArrayLike

from pcagrade.authoring import Key, Plot, Record, scree_plot, series
from pcagrade.authoring.exercise import Variant
from pcagrade.course.library import Library, prompt_path, worked_path
from pcagrade.errors import AuthorError
from pcagrade.grading.paper import Paper
from pcagrade.parts.base import Part

# Templates that the parts of any exercise use.
SHARED_PROMPTS = ("_proof", "_bound", "_theorem")

# A picture in Markdown: its title, and its SVG in base 64.
PICTURE = re.compile(r"!\[(.*?)\]\(data:image/svg\+xml;base64,([^)]*)\)")


@dataclass(frozen=True)
class Sections:
    introduction: str
    parts: Mapping[str, str]

    def markdown(self, parts: Iterable[Part]) -> str:
        return _paragraphs(self.introduction, *(f"{heading(p)}\n\n{self.parts[p.id]}" for p in parts))


def points_in_words(points: float) -> str:
    return f"{points:g} point{'s' * (points != 1)}"


def heading(part: Part) -> str:
    return f"### `{part.id}` ({points_in_words(part.points)})"


def without_pictures(markdown: str) -> str:
    return PICTURE.sub(r"[Picture: \1. Open the notebook to see it.]", markdown)


class Prompts:
    def __init__(self, library: Library, divisor: str) -> None:
        self._library = library
        self._templates = jinja2.Environment(
            loader=jinja2.FunctionLoader(self._source),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.filters |= {"numbers": _numbers, "matrix": _matrix}
        self._templates.globals |= {"divisor": divisor, "picture": _picture, "np": np}
        self._templates.globals |= {"Plot": Plot, "series": series, "scree_plot": scree_plot}

    def question(self, variant: Variant, no_code: bool = False) -> Sections:
        """With `no_code`, it is worded for paper or an LMS's quiz."""
        path, given = prompt_path(variant.exercise.prompt or variant.exercise.name), variant.stated
        written = _split(self._render(path, {"no_code": no_code, **given}))

        def shared(name: str, values: Mapping[str, Any]) -> str:
            return self._render(prompt_path(name), {"no_code": no_code, **values})

        parts = {}
        for part in variant.exercise.parts:
            if part.id not in written.parts:
                raise AuthorError(f"{path} has no section for {part.id!r}. Add a line `## {part.id}`.")
            instruction = part.instruction_without_code if no_code else part.instruction
            parts[part.id] = _paragraphs(written.parts[part.id], part.drawn_text(given, shared), instruction)
        return Sections(written.introduction, parts)

    def worked(self, paper: Paper, exercise: str) -> Sections:
        """The explanation, if the exercise has one, and then the answer to each part."""
        path, questions, written = worked_path(exercise), paper.questions_of(exercise), Sections("", {})
        if self._library.text(path) is not None:
            working, answers = questions[0].working(), paper.solutions[exercise].answers
            every = {part: key.value for part, key in paper.keys.items()}
            omitted = {i: a for i, a in answers.items() if i not in every and isinstance(a, Key)}
            every |= {part: answer.formula(working) for part, answer in omitted.items()}
            written = _split(self._render(path, {**working, "key": Record(every)}))
        parts = {
            part.id: _paragraphs(
                written.parts.get(part.id, ""),
                part.explained(question),
                _as_markdown(part, part.model_source(question))
                if part.starter and part.prints_its_model
                else "",
            )
            for question in questions
            for part in [question.part]
        }
        return Sections(written.introduction, parts)

    def _source(self, path: str) -> tuple[str, str, None] | None:
        text = self._library.text(path)
        return None if text is None else (text, path, None)

    def _render(self, path: str, values: Mapping[str, Any]) -> str:
        try:
            return self._templates.get_template(path).render(values)
        except jinja2.TemplateNotFound as error:
            raise AuthorError(f"There is no {error.name}. Write that template.") from error
        except Exception as error:
            lines = [
                frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path
            ]
            place = f"{path}, line {lines[-1]}" if lines else path
            raise AuthorError(f"{place}: {getattr(error, 'message', error)}. Mend the template.") from error


def text_in(source: str) -> str:
    """What the code of a written answer assigns."""
    return str(ast.literal_eval(source.partition("=")[2].strip())).strip()


def _as_markdown(part: Part, source: str) -> str:
    if not part.in_markdown:
        return f"```python\n{source}\n```"
    text = text_in(source)
    return text if part.by_hand or "$" in text else f"```\n{text}\n```"


def _split(text: str) -> Sections:
    introduction, *rest = re.split(r"^## +`?([\w-]+)`? *$", text, flags=re.MULTILINE)
    return Sections(introduction.strip(), dict(zip(rest[::2], rest[1::2], strict=True)))


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(text.strip() for text in texts if text.strip())


def _numbers(values: ArrayLike, figures: int = 6, between: str = ", ") -> str:
    """Without exponents, so that the same text serves in prose and in LaTeX."""
    return between.join(
        np.format_float_positional(value + 0.0, figures, fractional=False, trim="-")
        for value in np.ravel(np.asarray(values, dtype=float))
    )


def _matrix(values: ArrayLike, figures: int = 6) -> str:
    rows = r" \\ ".join(_numbers(row, figures, " & ") for row in np.asarray(values))
    return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"


def _picture(plot: Plot) -> str:
    return f"![{plot.title}]({plot.address()})"
