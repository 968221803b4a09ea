"""Exact matrix arithmetic. A number also stands for that multiple of the identity."""

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq, fmpq_mat

from pcagrade.proofs.report import FaultKind, Meaningless

Exact = fmpq | fmpq_mat


class Undefined(Meaningless):
    """The expression has no exact value on these matrices, though it may on others."""


def diagonal(entries: Sequence[fmpq]) -> fmpq_mat:
    matrix = fmpq_mat(len(entries), len(entries))
    for index, entry in enumerate(entries):
        matrix[index, index] = entry
    return matrix


def identity(size: int) -> fmpq_mat:
    return diagonal([fmpq(1)] * size)


def as_matrix(value: Exact) -> fmpq_mat:
    return value if isinstance(value, fmpq_mat) else diagonal([value])


def as_value(matrix: fmpq_mat) -> Exact:
    return matrix[0, 0] if matrix.nrows() == matrix.ncols() == 1 else matrix


def bits(value: Exact) -> int:
    """The length of the longest integer, over a common denominator."""
    if isinstance(value, fmpq):
        return value.height_bits()
    numerators, denominator = value.numer_denom()
    return max(denominator.bit_length(), *[entry.bit_length() for entry in numerators.entries()])


def equal(first: Exact, second: Exact) -> bool:
    if isinstance(first, fmpq):
        return first == second if isinstance(second, fmpq) else equal(second, first)
    if isinstance(second, fmpq_mat):
        return first == second
    if second == 0:
        return first == fmpq_mat(first.nrows(), first.ncols())
    return first == diagonal([second] * first.nrows())


def ratio(first: Exact, second: Exact) -> fmpq | None:
    """The number by which `second` must be multiplied to give `first`, if there is exactly one."""
    entries = zip(as_matrix(first).entries(), as_matrix(second).entries(), strict=False)
    found = next((above / below for above, below in entries if below != 0), None)
    return found if found is not None and equal(first, multiply(found, second)) else None


def add(first: Exact, second: Exact) -> Exact:
    if isinstance(first, fmpq):
        return first + second if isinstance(second, fmpq) else add(second, first)
    if isinstance(second, fmpq_mat):
        return first + second
    return first if second == 0 else first + diagonal([second] * first.nrows())


def multiply(first: Exact, second: Exact) -> Exact:
    if isinstance(first, fmpq):
        return first * second if isinstance(second, fmpq) else second * first
    return as_value(first * second)


def transpose(value: Exact) -> Exact:
    return value if isinstance(value, fmpq) else value.transpose()


def is_diagonal(matrix: fmpq_mat) -> bool:
    return matrix == diagonal([matrix[index, index] for index in range(matrix.nrows())])


def power(value: Exact, exponent: Fraction) -> Exact:
    if isinstance(value, fmpq):
        return _scalar_power(value, exponent)
    size = value.nrows()
    if is_diagonal(value):
        return diagonal([_scalar_power(value[index, index], exponent) for index in range(size)])
    base = _root(value, exponent.denominator) if exponent.denominator > 1 else value
    if exponent < 0:
        try:
            base = base.inv()
        except ZeroDivisionError:
            raise _singular() from None
    result = identity(size)
    for _ in range(abs(exponent.numerator)):
        result *= base
    return result


def _singular() -> Undefined:
    return Undefined("It divides by zero, or inverts a matrix that has no inverse.", kind=FaultKind.FALSE)


def _irrational() -> Undefined:
    return Undefined(
        "It takes a root that cannot be worked out exactly. Use only the roots that the facts use."
    )


def _scalar_power(value: fmpq, exponent: Fraction) -> fmpq:
    if value == 0 and exponent < 0:
        raise _singular()
    degree = exponent.denominator
    if degree > 1:
        root = fmpq(abs(value.p).root(degree), value.q.root(degree))
        if root**degree != value or value < 0:
            raise _irrational()
        value = root
    return value**exponent.numerator


def _root(matrix: fmpq_mat, degree: int) -> fmpq_mat:
    """The positive root of a symmetric matrix with rational eigenvalues, by Lagrange interpolation."""
    if matrix != matrix.transpose():
        raise _irrational()
    size = matrix.nrows()
    spectrum = matrix.charpoly().roots()
    if sum(multiplicity for _, multiplicity in spectrum) < size:
        raise _irrational()
    root = fmpq_mat(size, size)
    for eigenvalue, _ in spectrum:
        term = diagonal([_scalar_power(eigenvalue, Fraction(1, degree))] * size)
        for other, _ in spectrum:
            if other != eigenvalue:
                term = term * (matrix - diagonal([other] * size)) / (eigenvalue - other)
        root += term
    return root
