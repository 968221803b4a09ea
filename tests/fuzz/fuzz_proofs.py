"""Coverage-guided fuzzing of the proof checker.

Run `python -m tests.fuzz.fuzz_proofs -max_total_time=300 -timeout=5` where atheris is installed.
"""

import sys

import atheris
from latex2mathml.converter import convert

with atheris.instrument_imports(include=["pcagrade"]):
    from pcagrade.proofs import Theorem, theorems
    from pcagrade.proofs.verdict import judge
    from tests.proofs.models import model_proof

THEOREMS = [value for value in vars(theorems).values() if isinstance(value, Theorem)]
THEOREMS += [theorems.own_whitening(family, 3) for family in theorems.OWN_WHITENING_FAMILIES]
WORDS = r"""
    \frac \sqrt \top \text{ \left( \right) \\ \| \underbrace{ \boxed{ \overset{ \mathbf{ && \quad
    tr( inv( sqrt( norm( cov( eye(k) I_n I_d .T .dot( ** ^-1/2 ^{-T/2} ^16 ^0 ^-1 power( LHS
    \langle \rangle \le <= diag( .trace() q.e.d.
"""
FRAGMENTS = [*WORDS.split(), *"ᵀ⁻¹²½ᐟ‖Λₖ√−", " by ", " so ", "We have ", "= ", "\n= ", "\top", "\frac"]
FRAGMENTS += ["\nLet M = ", "M", "\nSo Z is white."]


def text_of(data: bytes, theorem: Theorem) -> str:
    """Low bytes are themselves. High ones pick a fragment, a symbol or a line of the model proof."""
    pieces = FRAGMENTS + [symbol.name for symbol in theorem.symbols] + model_proof(theorem).split("\n= ")
    return "".join(chr(byte) if byte < 128 else pieces[(byte - 128) % len(pieces)] for byte in data)


def check_one(data: bytes) -> None:
    if len(data) < 2:
        return
    theorem = THEOREMS[data[0] % len(THEOREMS)]
    text = text_of(data[2:], theorem) if data[1] % 8 else data[2:].decode(errors="surrogateescape")
    report = judge(theorem, text, 0)
    assert report.complete == (report.fault is None) == (report.credit == 1)
    assert report.complete or (0 <= report.credit <= 0.5 and report.fault.message.isprintable())
    for line in report.lines:
        convert(line.latex)
    if report.credit:
        assert judge(theorem, text, 1).credit == report.credit


if __name__ == "__main__":
    atheris.Setup(sys.argv, check_one)
    atheris.Fuzz()
