"""Wrong proofs never earn full marks, are told why, and earn credit only for progress."""

import re

import numpy as np
import pytest

from pcagrade.proofs import FaultKind, check
from pcagrade.proofs.theorems import PYTHAGORAS, WHITENING

A = "L^(-1/2) Q' X' X Q L^(-1/2) / n"
B = "L^(-1/2) Q' S Q L^(-1/2)"
HEAD = f"Z'Z/n = {A} = {B}"
# Each is zero where its fact holds, and large elsewhere.
OFF_Q, OFF_U = "norm(Q'Q - I)^2", "norm(U'U - I)^2"


def switch(weight):
    """A chain that passes if `weight` is 0 in one world and 1 in another."""
    return f"Z'Z/n = Z'Z/n + ({weight}) (I - Z'Z/n) = I"


BOGUS = {
    FaultKind.TOO_BIG: [
        "Z'Z/n = I",
        "Z'Z/n = Z'Z/n = Z'Z/n + 0 = I = I",
        "Z'Z/n = Q'Q = I",
        f"Z'Z/n = {B} = I",
        f"Z'Z/n = {A} = I",
        f"Z'Z/n = {A}\n{B} L L^-1 + Q'Q - U'U = Q'Q + {B} - U'U\nQ'Q = I",
        switch(f"{OFF_Q} / ({OFF_Q} + 0.00000000001)"),
    ],
    FaultKind.FALSE: [
        f"{HEAD} = L = I",
        f"{HEAD} = I = L",
        f"{HEAD} = I\nL",
        f"{HEAD} = I\n+ L",
        f"{HEAD} = I\nQ Q' = I",
        f"Z'Z/n = L^(-1/2) Q' X' X Q L^(-1/2) = {B} = I",
        "Z'Z/n = L^-1 Q'X'X Q L^-1 / n = L^-1 Q'S Q L^-1 = I",
        f"Z'Z/(n-1) = L^(-1/2) Q' X' X Q L^(-1/2) / (n-1) = {B} = I",
        f"{HEAD} = I + (n-9)(n-16) L = I",
        f"{HEAD} = I + (k-1)(k-2)(k-3)(k-4)(k-5) L = I",
        f"{HEAD} = I + (tr(U U') - 3)(tr(U U') - 4) L = I",
        f"{HEAD} = I + (d - 2k) L = I",
        f"{HEAD} = tr(I_d)/k I = I",
        f"{HEAD} = tr(L)/tr(S) I = I",
        f"{HEAD} = Q' inv(Q Q') Q = I",
        f"{HEAD} = I/0 = I",
        switch(f"{OFF_Q} / ({OFF_Q} + {OFF_U})"),
    ],
    FaultKind.SHAPES: [
        f"{HEAD} = I_n",
        f"{HEAD} = I = I_d",
        f"{HEAD} = 1",
        f"{HEAD} = Q Q' = I",
        f"{HEAD} = L^-1 (L + 0.5) = I",
        "Z'Z/n = X' Q' L^(-1/2) X Q L^(-1/2) / n = I",
        f"{HEAD} = Q^-1 Q = I",
        f"{HEAD} = Q' S / S Q = I",
    ],
    FaultKind.UNREADABLE: [
        "",
        "# to do",
        "It is obvious.",
        "__import__('os').system('true')",
        f"{HEAD} = (I",
        f"{HEAD} = I +",
        f"{HEAD} = I det(L)",
        f"{HEAD} = Q_1' Q_1 = I",
        rf"{HEAD} = \sqrt[4]{{L}} L^(-1/2)/2 = I",
        f"{HEAD} = L^n = I",
        f"{HEAD} = sqrt(2) I",
        f"{HEAD} = norm(Q) I",
        r"\frac1n \sum_i z_i z_i^\top = I",
        switch(f"1/2 + sqrt(({OFF_Q} - 1)^2) / (2 ({OFF_Q} - 1))"),
    ],
    FaultKind.WRONG_ENDS: [
        "I",
        "Z'Z/n",
        "Q'SQ = Q'QL = L",
        HEAD,
        f"{A} = {B} = I",
        f"Z'Z = n {A} = n {B} = n I",
    ],
}


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind in BOGUS for text in BOGUS[kind]])
def test_a_bogus_chain_gets_its_fault_on_any_seed(kind, text):
    report = check(WHITENING, text, 0)
    assert not report.complete
    assert report.credit <= 0.5
    assert report.fault.kind == kind
    assert check(WHITENING, text, 1) == report


@pytest.mark.parametrize(
    "text",
    [
        "Z'Z/n = I",
        "Z'Z/n = (Z'Z)'/n = 2 Z'Z/(2n) = I = L L^-1 = I",
        "Z'Z/n = Z'Z/n Q'Q = Z'Z/n = Z'Z/n U'U = Z'Z/n = I",
        "Z'Z/n = Z'Z/n + Q'(S Q - Q L) = Z'Z/n = Z'Z/n + Z'(Z - X Q L^-1/2) = I",
        "Z'Z/n = Z'Z/n + Q'(S - X'X/n)Q = Z'Z/n = I = I + L - D^2/n",
        "Z'Z/n = Q'Q = I = U'U",
        "\n".join(fact.text for fact in WHITENING.facts),
        f"{A} = {B}",
    ],
)
def test_padding_and_copied_facts_earn_nothing(text):
    assert check(WHITENING, text, 0).credit == 0


@pytest.mark.parametrize(
    ("text", "credit"),
    [
        ("Z'Z/n = Z' X Q L^(-1/2) / n", 0),
        (f"Z'Z/n = {A}", 0.25),
        (f"Z'Z/n = {A} = I", 0.25),
        (f"Z'Z/n = {A} = Z'Z/n = {A} = {A} Q'Q", 0.25),
        (HEAD, 0.5),
        (f"Z'Z/n = {B} = I", 0.5),
        ("I = L^-1/2 Q'Q L L^-1/2", 0.25),
        (f"Z'Z/n = {A} = ??? = L^-1/2 Q'Q L L^-1/2 = I", 0.5),
        (f"Z'Z/n = {A} = L^-1/2 D U'U D L^-1/2 / n", 0.5),
        (f"{HEAD} = I = L", 0.5),
    ],
)
def test_credit_follows_progress_from_either_end(text, credit):
    assert [check(WHITENING, text, seed).credit for seed in (0, 1, 2)] == [credit] * 3


def test_lines_after_a_bad_step_are_still_judged():
    report = check(WHITENING, f"Z'Z/n = {B} = I", 0)
    assert [line.ok for line in report.lines] == [True, False, True]


def test_unreadable_text_is_located_and_never_typeset():
    report = check(WHITENING, f"\nZ'Z/n\n= {A}\n= Q' <script> Q", 0)
    assert report.fault.message.startswith('Line 3, column 6: "<" is not a symbol')
    assert report.lines[-1].latex == r"\text{?}"


def test_a_counterexample_is_small_and_satisfies_the_facts():
    message = check(WHITENING, "X'X/n = Q L Q'", 0).fault.message
    assert "k = 1, d = 2, n = 4" in message
    assert len(message) < 300

    def matrix(label):
        rows = re.search(rf"{label} \[(\[.*?\])\]", message)[1]
        return np.array([row.split(",") for row in re.findall(r"\[(.*?)\]", rows)], dtype=float)

    X, Q, eigenvalue = matrix("X ="), matrix("Q ="), float(re.search(r"L = (\d+)", message)[1])
    assert np.allclose(X.mean(axis=0), 0)
    assert np.allclose(X.T @ X / 4 @ Q, eigenvalue * Q)
    assert np.allclose(matrix("left side is"), X.T @ X / 4)
    assert np.allclose(matrix("right side is"), eigenvalue * Q @ Q.T)


def test_a_counterexample_grows_only_when_it_must():
    assert "k = 2, d = 3" in check(WHITENING, "tr(L^2) = tr(L)^2", 0).fault.message


def test_a_projectors_rank_is_not_a_small_number():
    assert check(PYTHAGORAS, "(tr(P) - 1)(tr(P) - 2)(tr(P) - 3)(tr(P) - 4) = 0", 0).fault.kind == "false"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("I" * 20_000, "longer than 10000"),
        ("I = " * 2_000, "more than 80"),
        ("(" * 4_000 + "I" + ")" * 4_000 + " = ?", "not a symbol"),
        ("-" * 9_000 + "I", "40 deep"),
        ("Z" + "'" * 9_000, "40 deep"),
        ("I" + "/n" * 4_000, "too large to check"),
        ("cov(" * 15 + "Z" + ")" * 15, "covariance out"),
        ("L^999999999", "up to 16"),
        ("9" * 5_000, "at most 12 digits"),
        ("(((((S^16)^16)^16)^16)^16)", "too large to check"),
        ("S " * 4_000, "too large to check"),
        ("+".join(f"inv(S + {i} I)" for i in range(1, 500)), "too large to check"),
        (" = ".join(f"(X X' + {i} I)^16" for i in range(1, 80)), "too large to check"),
        (r"\text{" * 1_500, "stops early"),
        (" " * 9_990 + "?", "not a symbol"),
    ],
    ids=lambda text: text[:12],
)
def test_absurd_input_is_refused_by_the_limit_that_it_passes(text, says):
    fault = check(WHITENING, text, 0).fault
    assert fault.kind == FaultKind.UNREADABLE and says in fault.message
