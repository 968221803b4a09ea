"""The notebook that nbgrader stores and shows: the student's cells, with our test cells and their marks."""

from typing import Any

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from pcagrade.adapters.nbgrader_course import master_cells
from pcagrade.feedback.pages import notebook_feedback
from pcagrade.feedback.text import explanation
from pcagrade.grading.result import Result
from pcagrade.parts.sources import assignment_source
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
        master = unplaced.pop(str(tag.get("grade_id")), None) if is_code and isinstance(tag, dict) else None
        if master is None or (master.role == "check" and source.strip() != master.source):
            cells.append(_node(HandoutCell("answer" if is_code else "text", source)))
        if master is not None:
            cells.append(_node(master, source if master.role == "answer" else None))
    cells += [_node(master) for master in unplaced.values() if master.metadata["nbgrader"]["grade"]]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    notebook.cells, notebook.nbformat_minor = cells, 5
    notebook.metadata = {"kernelspec": KERNELSPEC}
    return notebook


def _node(cell: HandoutCell, source: str | None = None) -> Any:
    node = from_dict(notebook_cell(cell, "unnumbered"))
    if cell.metadata:
        node.metadata.nbgrader.update(checksum=compute_checksum(node), cell_type="code")
    if source is not None:
        node.source = source
    return node


def marked(notebook: Any, release: Release, result: Result) -> Any:
    paper = release.scheme.paper(release.entry(result.student))
    prompts = release.assignment.prompts
    questions = {
        part: text for v in paper.variants.values() for part, text in prompts.question(v).parts.items()
    }
    for cell in notebook.cells:
        tag = cell.metadata.get("nbgrader", {})
        if not tag.get("grade"):
            continue
        part = result.part(tag["grade_id"])
        html = notebook_feedback([part], question=questions[part.id], points=not tag["solution"])
        cell.outputs = [_output("display_data", {"text/html": html, "text/plain": explanation(part)})]
        if not tag["solution"]:
            # nbgrader gives full marks for any text but that of a plain float.
            cell.outputs.append(
                _output("execute_result", {"text/plain": repr(float(part.points))}, execution_count=None)
            )
        elif part.status is Status.MISSING:
            cell.source = release.assignment.parts[part.id].starter
        elif compute_checksum(cell) == tag["checksum"]:
            # nbgrader scores an unchanged cell 0, though the answer was given in another one.
            cell.source = assignment_source(part.id, part.answer)
    return notebook


def _output(kind: str, data: dict[str, str], **fields: Any) -> Any:
    return from_dict({"output_type": kind, "data": data, "metadata": {}, **fields})
