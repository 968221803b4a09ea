"""From a proof's text to its report."""

import re
from dataclasses import replace

from pcagrade.proofs.abbreviations import Notation, notation_of
from pcagrade.proofs.argument import Argument
from pcagrade.proofs.asides import without_asides
from pcagrade.proofs.chains import Chain, split_chains
from pcagrade.proofs.claim import Claim
from pcagrade.proofs.counterexample import counterexample
from pcagrade.proofs.credit import partial_credit
from pcagrade.proofs.evaluation import TooMuchWork
from pcagrade.proofs.lemmas import LEMMA, Lemmas
from pcagrade.proofs.limits import MAX_CHARACTERS, MAX_EXPRESSIONS
from pcagrade.proofs.remarks import mathematics_of, restore_backslashes
from pcagrade.proofs.report import Fault, FaultKind, Line, Meaningless, ProofReport
from pcagrade.proofs.steps import ProofStep, Walk
from pcagrade.proofs.theorem import Theorem
from pcagrade.proofs.tokens import tokenise
from pcagrade.proofs.worlds import Worlds, worlds_of

_UNREAD = r"\text{?}"
_BULLET = re.compile(r"^[ \t]{0,8}[-*+•] ", re.MULTILINE)


def judge(theorem: Theorem, text: str, seed: int) -> ProofReport:
    report = _judged(theorem, text, seed)
    equations = [line for line in text.splitlines() if "=" in line]
    if report.complete or not equations or not all(map(_BULLET.match, equations)):
        return report
    # The signs that open every line may be a list's bullets. Spaces keep the columns where they were.
    listed = _judged(theorem, _BULLET.sub(lambda bullet: " " * len(bullet[0]), text), seed)
    return max(listed, report, key=lambda each: each.credit)


def _judged(theorem: Theorem, text: str, seed: int) -> ProofReport:
    claim = theorem.claim
    if len(text) > MAX_CHARACTERS:
        return _refusal(f"The proof is longer than {MAX_CHARACTERS} characters. Shorten it.")
    text = restore_backslashes(text)
    notation = notation_of(text, claim)
    tokens = tokenise(mathematics_of(text, notation.vocabulary), notation.vocabulary)
    if notation.length(tokens) > MAX_CHARACTERS:
        return _refusal("The proof is too long once it is written out in full. Shorten it.")
    chains = split_chains(tokens, wrapped=False)
    if not chains:
        return _refusal(f"There is no mathematics here. {_task(claim)}")
    worlds = worlds_of(claim, seed)
    report = _report(worlds, chains, text, notation)
    if report.complete:
        return report
    bare = without_asides(tokens, text)
    tried = [chains]
    # A line break between two operands may instead be a long product running on.
    for reading in (split_chains(bare, wrapped=False), split_chains(bare, wrapped=True)):
        if reading and reading not in tried and not report.complete:
            tried.append(reading)
            report = max(report, _report(worlds, reading, text, notation), key=lambda each: each.credit)
    return report


def _refusal(message: str) -> ProofReport:
    return ProofReport(False, 0.0, (), Fault(FaultKind.UNREADABLE, message))


def _task(claim: Claim) -> str:
    return f"Write a chain of expressions joined by =, from {claim.start_text} to {claim.goal_text}."


def _report(worlds: Worlds, chains: list[Chain], text: str, notation: Notation) -> ProofReport:
    if sum(map(len, chains)) > MAX_EXPRESSIONS:
        return _refusal(f"The proof has more than {MAX_EXPRESSIONS} expressions. Shorten it.")
    argument = Argument(worlds)
    walk = Walk(argument, text, notation)
    lemmas = Lemmas(argument)
    try:
        for chain in chains:
            walk.follow(chain)
        steps = [_by_lemma(step, lemmas) for step in walk.steps]
        steps = [_in_hindsight(step, argument) for step in steps]
        fault = _fault(steps, argument, text)
        credit = partial_credit(argument) if fault else 1.0
    except TooMuchWork as flaw:
        return _refusal(flaw.message)
    lines = tuple(_line(step, worlds.claim) for step in steps if not _is_repeat(step))
    return ProofReport(fault is None, credit, lines, fault)


def _by_lemma(step: ProofStep, lemmas: Lemmas) -> ProofStep:
    """Only justified steps make a lemma, so no argument can go in a circle."""
    if not (step.flaw and step.flaw.kind == FaultKind.TOO_BIG and step.previous and step.term):
        return step
    if lemmas.argument.joined(step.previous, step.term) or not lemmas.justify(step.previous, step.term):
        return step
    lemmas.argument.join(step.previous, step.term)
    return replace(step, flaw=None, reason=LEMMA)


def _in_hindsight(step: ProofStep, argument: Argument) -> ProofStep:
    """Forgive a true leap that nothing rests on, such as the claim stated before its proof."""
    if step.flaw and step.flaw.kind == FaultKind.TOO_BIG and step.previous and step.term:
        if argument.joined(step.previous, step.term):
            return replace(step, flaw=None, reason="the other steps")
        if argument.joined(argument.start, argument.goal):
            return replace(step, flaw=None, reason="true, and not needed")
    return step


def _is_repeat(step: ProofStep) -> bool:
    return step.previous is not None and step.previous.expression == step.expression


def _line(step: ProofStep, claim: Claim) -> Line:
    latex = claim.latex(step.expression) if step.expression else _UNREAD
    judged = step.opens or bool(step.reason)
    return Line(latex, step.reason, ok=judged and step.flaw is None, opens=step.opens)


def _fault(steps: list[ProofStep], argument: Argument, text: str) -> Fault | None:
    claim = argument.worlds.claim
    for step in steps:
        if step.flaw:
            offset = step.offset if step.flaw.offset is None else step.flaw.offset
            return Fault(step.flaw.kind, f"{_position(text, offset)}: {_explain(step, step.flaw, claim)}")
    if argument.joined(argument.start, argument.goal):
        return None
    ends = ((argument.start, claim.start_text), (argument.goal, claim.goal_text))
    if missing := [name for end, name in ends if len(argument.shown_equal_to(end)) == 1]:
        return Fault(FaultKind.WRONG_ENDS, f"The chain never reaches {' or '.join(missing)}. {_task(claim)}")
    gap = [step for step in steps if step.opens][-1]
    message = "This does not carry on from the lines above, so the two ends are never joined."
    return Fault(FaultKind.TOO_BIG, f"{_position(text, gap.offset)}: {message} {_task(claim)}")


def _position(text: str, offset: int) -> str:
    # A triple-quoted string usually opens with a line break that its writer does not count.
    lines = text[:offset].removeprefix("\n").split("\n")
    return f"Line {len(lines)}, column {len(lines[-1]) + 1}"


def _explain(step: ProofStep, flaw: Meaningless, claim: Claim) -> str:
    if step.previous is None or step.term is None:
        return flaw.message
    if flaw.kind == FaultKind.FALSE:
        example = counterexample(claim, step.previous.expression, step.term.expression)
        return " ".join(
            filter(None, ["This does not equal the expression before it.", example, "Redo this step."])
        )
    pairs = "".join(f", or {' with '.join(rule.text for rule in group)}" for group in claim.together)
    return (
        f"This step is true but too big. Split it, so that each step uses algebra and one fact{pairs}, "
        "or one equality that you have shown."
    )
