"""Marking a proof."""

from typing import Any

from pcagrade import proofs
from pcagrade.authoring.forms import describe
from pcagrade.authoring.verdicts import ProofLine, Status, Verdict


def mark_proof(theorem: proofs.Theorem, answer: Any, seed: int) -> Verdict:
    if isinstance(answer, list | tuple) and answer and all(isinstance(line, str) for line in answer):
        answer = "\n= ".join(line.strip().removeprefix("=") for line in answer)
    if not isinstance(answer, str):
        return Verdict(
            Status.UNREADABLE, f"Expected the proof as text in quotes, but found {describe(answer)}."
        )
    report = proofs.check(theorem, answer, seed)
    lines = tuple(ProofLine(line.latex, line.reason, line.ok, line.opens) for line in report.lines)
    if report.complete:
        return Verdict(Status.CORRECT, "Every step holds.", 1.0, proof=lines)
    assert report.fault is not None
    failed = Status.UNREADABLE if report.fault.kind == "unreadable" else Status.WRONG
    return Verdict(
        Status.PARTIAL if report.credit else failed, report.fault.message, report.credit, proof=lines
    )
