"""The notebook that nbgrader stores and shows: the student's cells, among their questions and our findings.

nbgrader puts each part's mark above its test cell, and a marker may change it. So no cell of ours shows one.
"""

import re
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbformat import from_dict
from nbgrader.utils import compute_checksum, is_grade

from pcagrade.adapters.nbgrader_course import answer_id, master_cells
from pcagrade.course.stored import Stored
from pcagrade.feedback.markup import STATUS_WORDS, markdown, template
from pcagrade.grading.result import ManualMark, PartResult, Result
from pcagrade.intake.programs import answer_heading
from pcagrade.parts.verdicts import Status
from pcagrade.release.notebooks import KERNELSPEC, HandoutCell, notebook_cell
from pcagrade.release.stored import Release
from pcagrade.student.display import cell_html

_ONLY_OUR_CALL = re.compile(r'(# Question\n)?work\.(show|check)\([^()\n]*\)( if "work" in dir\(\) else .*)?')


class _Graded(Stored):
    """Kept in the notebook, for its feedback."""

    result: Result


def _masters(release: Release) -> dict[str, HandoutCell]:
    return {c.metadata["nbgrader"]["grade_id"]: c for c in master_cells(release, None) if c.metadata}


def _id_of(cell: Any) -> str:
    match cell.get("metadata"):
        case {"nbgrader": {"grade_id": str(grade_id)}}:
            return grade_id
        case {"pcagrade": {"answers": str(part)}}:
            return answer_id(part)
    return ""


def for_the_gradebook(notebook: Any, release: Release) -> Any:
    """A copy of the source in which every Markdown answer is tagged, so that a marker can comment on it."""
    notebook, masters = deepcopy(notebook), _masters(release)
    for cell in notebook.cells:
        if master := masters.get(_id_of(cell)):
            cell.metadata.setdefault("nbgrader", _node(master).metadata.nbgrader)
    return notebook


def rebuilt(notebook: Any, release: Release) -> Any:
    """Every cell that the student wrote, and each of the master's answer and test cells exactly once."""
    unplaced = _masters(release)
    cells = []
    for cell in notebook.cells:
        source, is_code = str(cell.get("source", "")), cell.get("cell_type") == "code"
        master = unplaced.get(_id_of(cell))
        if master and not master.metadata["nbgrader"]["grade"] and (is_code or master.in_markdown):
            # A written answer may stand in either kind of cell.
            master = replace(master, in_markdown=not is_code)
        if master and master.in_markdown == is_code:
            master = None
        is_an_answer = master is not None and master.role == "answer"
        if is_an_answer or not _ONLY_OUR_CALL.fullmatch(source.strip()):
            plain = HandoutCell("answer" if is_code else "text", source)
            cells.append(_node(master if master and is_an_answer else plain, source))
            if not is_code and isinstance(cell.get("attachments"), dict):
                cells[-1].attachments = cell.attachments
        if master is not None:
            del unplaced[_id_of(cell)]
            cells += [] if is_an_answer else [_node(master)]
    cells += [_node(master) for master in unplaced.values() if master.metadata["nbgrader"]["grade"]]
    notebook.cells, notebook.nbformat_minor = _numbered(cells), 5
    notebook.metadata = {"kernelspec": KERNELSPEC}
    return notebook


def _node(cell: HandoutCell, source: str | None = None) -> Any:
    node = from_dict(notebook_cell(cell, "unnumbered"))
    if cell.metadata:
        node.metadata.nbgrader.update(checksum=compute_checksum(node), cell_type=node.cell_type)
    if source is not None:
        node.source = source
    return node


def marked(notebook: Any, release: Release, result: Result) -> Any:
    """With the student's own question above the first cell of each part, and all that `explained` adds."""
    masters = _masters(release)
    unasked = {}
    for variant in release.scheme.variants(release.entry(result.variant)).values():
        question = release.assignment.prompts.question(variant)
        for part in variant.exercise.parts:
            unasked[part.id] = question.markdown([part])
            question = replace(question, introduction="")
    style = template("nbgrader.html", Path(__file__).with_name("templates")).render()
    cells = [_node(HandoutCell("text", style))]
    bonus = round(result.earned - sum(part.provisional for part in result.parts), 2)
    for cell in notebook.cells:
        master = masters.get(_id_of(cell))
        if master and master.about in unasked:
            cells.append(_typeset(unasked.pop(master.about)))
        if master and is_grade(cell):
            found = result.part(master.about)
            ours = {**cell.metadata.get("pcagrade", {}), "held": found.is_held}
            # nbgrader has no place for a bonus, so the first part that is marked carries it.
            if found.is_final and (found.is_corrected or bonus):
                ours["points"], bonus = found.provisional + bonus, 0
            cell.metadata["pcagrade"] = ours
            if master.role == "answer":
                # nbgrader scores an unchanged cell 0, wherever the answer was given.
                answer = f"{answer_heading(found.id)}\n\n{found.answer}"
                cell.source = _node(master).source if found.status is Status.MISSING else answer
            else:
                cell.source = f'work.check("{found.id}")'
        cells.append(cell)
    notebook.cells = cells
    notebook.metadata["pcagrade"] = _Graded(result=result).model_dump_json()
    return explained(notebook, release)


def explained(notebook: Any, release: Release, by_hand: Mapping[str, float] | None = None) -> Any:
    """With what was found in each part, and its solution if those are now on.

    Feedback knows the marks given `by_hand`. formgrader's page cannot, so it tells of the automatic check.
    """
    if "pcagrade" not in notebook.metadata:
        return notebook
    result = _Graded.model_validate_json(notebook.metadata["pcagrade"]).result
    solutions, cells = _solutions(release, result.variant), []
    for cell in notebook.cells:
        if not cell.metadata.get("pcagrade", {}).get("is_a_solution"):
            cells.append(cell)
        if is_grade(cell):
            part = result.part(cell.metadata.nbgrader.grade_id)
            if cell.cell_type == "code":
                cell.outputs = [_findings(part, by_hand)]
            if solutions.get(part.id):
                cells.append(_typeset(solutions[part.id], "solution"))
                cells[-1].metadata["pcagrade"] = {"is_a_solution": True}
    notebook.cells = _numbered(cells)
    return notebook


def _findings(part: PartResult, by_hand: Mapping[str, float] | None) -> Any:
    # nbgrader gives full marks for any text but that of a plain float. The page shows the HTML in its place.
    data = {"text/plain": repr(float(part.provisional))}
    if by_hand and part.id in by_hand:
        points = min(max(by_hand[part.id], 0), part.max_points)
        part = replace(part, manual=ManualMark(points, part.max_points))
    word = STATUS_WORDS[part.status]
    word = f"Automatic check: {word.lower()}" if by_hand is None else word
    data["text/html"] = cell_html([(part, word)], is_graded=True)
    return from_dict({"output_type": "execute_result", "data": data, "metadata": {}, "execution_count": None})


def _solutions(release: Release, student: str) -> dict[str, str]:
    if not release.assignment.settings.show_solutions:
        return {}
    paper, solutions = release.scheme.paper(release.entry(student)), {}
    for name in paper.variants:
        worked = release.assignment.prompts.worked(paper, name)
        for part, text in worked.parts.items():
            if text := f"{worked.introduction}\n\n{text}".strip():
                solutions[part] = f"#### Solution\n\n{text}"
            worked = replace(worked, introduction="")
    return solutions


def _typeset(text: str, kind: str = "question") -> Any:
    """As HTML, which needs no MathJax from the network. A blank line in it would start Markdown again."""
    html = str(markdown(text, fallback=True)).replace("\n", "&#10;")
    html = f'<div class="pcagrade tex2jax_ignore mathjax_ignore"><div class="{kind}">{html}</div></div>'
    return _node(HandoutCell("text", html))


def _numbered(cells: list[Any]) -> list[Any]:
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return cells
