"""The notebook that nbgrader stores and shows: the student's cells, with our test cells and their marks."""

from typing import Any

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from pcagrade.adapters.nbgrader_course import master_cells
from pcagrade.feedback.pages import notebook_feedback
from pcagrade.feedback.text import explanation
from pcagrade.grading.result import Result
from pcagrade.intake.programs import answer_heading
from pcagrade.parts.verdicts import Status
from pcagrade.release.notebooks import KERNELSPEC, HandoutCell, notebook_cell
from pcagrade.release.stored import Release


def rebuilt(notebook: Any, release: Release) -> Any:
    """Every cell of the student's, and each of the master's answer and test cells exactly once."""
    unplaced = {c.metadata["nbgrader"]["grade_id"]: c for c in master_cells(release, None) if c.metadata}
    cells = []
    for cell in notebook.cells:
        source, tag = str(cell.get("source", "")), cell.get("metadata", {}).get("nbgrader")
        is_code = cell.get("cell_type") == "code"
        grade_id = str(tag.get("grade_id")) if isinstance(tag, dict) else ""
        fits = grade_id in unplaced and unplaced[grade_id].in_markdown != is_code
        master = unplaced.pop(grade_id) if fits else None
        if master is None or (master.role == "check" and source.strip() != master.source):
            cells.append(_node(HandoutCell("answer" if is_code else "text", source)))
        if master is not None:
            cells.append(_node(master, source if master.role == "answer" else None))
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
    paper = release.scheme.paper(release.entry(result.variant))
    prompts = release.assignment.prompts
    questions = {
        part: text for v in paper.variants.values() for part, text in prompts.question(v).parts.items()
    }
    cells = []
    for cell in notebook.cells:
        tag = cell.metadata.get("nbgrader", {})
        if tag.get("grade"):
            part = result.part(tag["grade_id"])
            cell.metadata["pcagrade"] = {**cell.metadata.get("pcagrade", {}), "held": part.is_held}
            if tag["solution"]:
                cells.append(_node(HandoutCell("text", questions[part.id])))
                # nbgrader scores an unchanged cell 0, wherever the answer was given.
                blank = _node(_master(release, part.id)).source
                cell.source = (
                    blank if part.status is Status.MISSING else f"{answer_heading(part.id)}\n\n{part.answer}"
                )
            else:
                html = notebook_feedback([part], question=questions[part.id], points=True)
                cell.outputs = [
                    _output("display_data", {"text/html": html, "text/plain": explanation(part)}),
                    # nbgrader gives full marks for any text but that of a plain float.
                    _output(
                        "execute_result", {"text/plain": repr(float(part.provisional))}, execution_count=None
                    ),
                ]
        cells.append(cell)
    notebook.cells = _numbered(cells)
    return notebook


def _master(release: Release, part: str) -> HandoutCell:
    return next(cell for cell in master_cells(release, None) if (cell.role, cell.about) == ("answer", part))


def _numbered(cells: list[Any]) -> list[Any]:
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return cells


def _output(kind: str, data: dict[str, str], **fields: Any) -> Any:
    return from_dict({"output_type": kind, "data": data, "metadata": {}, **fields})
