"""Ways to make one fact true while leaving everything else as random as it can be."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq, fmpq_mat

from pcagrade.proofs.arithmetic import Exact, add, as_matrix, as_value, identity, multiply
from pcagrade.proofs.evaluation import Evaluator, World
from pcagrade.proofs.expression import Constant, Expression, Identity, Name, Power, Product, Sum, Transpose
from pcagrade.proofs.sampling import Sampler
from pcagrade.proofs.symbols import Structure, Vocabulary


@dataclass(frozen=True)
class Assign:
    name: str
    expression: Expression

    def apply(self, world: World, sampler: Sampler) -> dict[str, Exact]:
        # Adding to a zero of the symbol's shape gives a bare I its size.
        zero = multiply(fmpq(0), world.values[self.name])
        return {self.name: add(zero, Evaluator().value(world, self.expression))}


@dataclass(frozen=True)
class Orthonormal:
    name: str
    rows: str
    columns: str

    def apply(self, world: World, sampler: Sampler) -> dict[str, Exact]:
        return {self.name: as_value(sampler.orthonormal(self.rows, self.columns))}


@dataclass(frozen=True)
class Eigenvectors:
    """`S Q = Q L` for a symmetric S. The columns of Q must be orthogonal, but keep their lengths."""

    matrix: str
    vectors: str
    eigenvalues: str

    def apply(self, world: World, sampler: Sampler) -> dict[str, Exact]:
        vectors = _orthogonalised(as_matrix(world.values[self.vectors]))
        dual = (vectors.transpose() * vectors).inv() * vectors.transpose()
        rest = identity(vectors.nrows()) - vectors * dual
        on_span = vectors * world.values[self.eigenvalues] * dual
        matrix = on_span + rest * world.values[self.matrix] * rest
        return {self.matrix: as_value(matrix), self.vectors: as_value(vectors)}


@dataclass(frozen=True)
class Idempotent:
    """`P^2 = P`. The projector is oblique unless P was symmetric already."""

    name: str
    size: str
    rank: str

    def apply(self, world: World, sampler: Sampler) -> dict[str, Exact]:
        matrix = as_matrix(world.values[self.name])
        part = world.space.embedding(self.size, self.rank)
        columns, rows = matrix * part, part.transpose() * matrix
        return {self.name: as_value(columns * (rows * columns).inv() * rows)}


Recipe = Assign | Orthonormal | Eigenvectors | Idempotent


def _orthogonalised(matrix: fmpq_mat) -> fmpq_mat:
    done: list[fmpq_mat] = []
    for entries in matrix.transpose().tolist():
        row = fmpq_mat([entries])
        for earlier in done:
            row -= earlier * (_dot(row, earlier) / _dot(earlier, earlier))
        done.append(row)
    return fmpq_mat([row.entries() for row in done]).transpose()


def _dot(first: fmpq_mat, second: fmpq_mat) -> fmpq:
    return (first * second.transpose())[0, 0]


def recipe_for(sides: Sequence[Expression], vocabulary: Vocabulary) -> Recipe | None:
    """The recipe for an equation of a familiar form, written either way round."""
    first, last = sides[0], sides[-1]
    return (
        _structural(first, last, vocabulary)
        or _structural(last, first, vocabulary)
        or (_definition(first, last, vocabulary) or _definition(last, first, vocabulary))
    )


def _definition(left: Expression, right: Expression, vocabulary: Vocabulary) -> Assign | None:
    if isinstance(left, Name) and left.name not in vocabulary.sizes:
        return Assign(left.name, right)
    return None


def _structural(left: Expression, right: Expression, vocabulary: Vocabulary) -> Recipe | None:
    symbols, sizes = vocabulary.symbols, vocabulary.sizes
    match left, right:
        case Transpose(Name(name)), Name(same) if name == same:
            return Assign(name, Sum((left, right)))
        case Product((Transpose(Name(name)), Name(same))), _ if name == same and _is_unit(right):
            rows, columns = symbols[name].shape
            tall = columns not in sizes or sizes.index(columns) <= sizes.index(rows)
            return Orthonormal(name, rows, columns) if tall else None
        case _, Name(name) if left in (Power(right, Fraction(2)), Product((right, right))):
            size = symbols[name].shape[0]
            return Idempotent(name, size, sizes[sizes.index(size) - 1]) if size in sizes[1:] else None
        case Product((Name(matrix), Name(vectors))), Product((Name(one), Name(other))) if (
            vectors in (one, other) and symbols[matrix].structure == Structure.SYMMETRIC
        ):
            return Eigenvectors(matrix, vectors, other if one == vectors else one)
    return None


def _is_unit(expression: Expression) -> bool:
    return isinstance(expression, Identity) or expression == Constant(Fraction(1))
