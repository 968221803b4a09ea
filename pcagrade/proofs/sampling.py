"""Random rational matrices: generic ones to judge steps on, and tiny ones to show a student."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from random import Random

from flint import fmpq, fmpq_mat

from pcagrade.proofs.arithmetic import diagonal, identity
from pcagrade.proofs.symbols import ONE, SAMPLES

_CORE_STEP = 3
_CENTRED_BASIS = ((1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1))
SMALL_SAMPLES = len(_CENTRED_BASIS)


class Space:
    """How each named size is laid out.

    A size is a small dense core, followed by coordinates that each stand for many copies of themselves.
    Matrices are block diagonal, so they are honest matrices of a huge random size, with only the trace
    needing to count the copies. Hence `tr(I_n) = n` holds, and nothing holds by the luck of k being 3.
    """

    def __init__(self, cores: Mapping[str, int], copies: Mapping[str, Sequence[int]]):
        self.cores = {ONE: 1, **cores}
        self.weights = {size: [1] * core + [*copies.get(size, ())] for size, core in self.cores.items()}

    def length(self, size: str) -> int:
        return len(self.weights[size])

    def count(self, size: str) -> int:
        return sum(self.weights[size])

    def blocks(self, size: str) -> list[int]:
        """Each coordinate's block: 0 for the core, then 1, 2, …"""
        return [max(0, index - self.cores[size] + 1) for index in range(self.length(size))]

    def embedding(self, rows: str, columns: str) -> fmpq_mat:
        """The inclusion of the smaller size `columns` in `rows`."""
        matrix = fmpq_mat(self.length(rows), self.length(columns))
        for column, block in enumerate(self.blocks(columns)):
            matrix[self.cores[rows] + block - 1 if block else column, column] = 1
        return matrix

    def trace(self, matrix: fmpq_mat) -> fmpq:
        weights = next(each for each in self.weights.values() if len(each) == matrix.nrows())
        return sum((matrix[index, index] * weight for index, weight in enumerate(weights)), fmpq(0))


class Sampler:
    """Draws from ranges so wide that a false identity has no real chance of holding."""

    def __init__(self, space: Space, random: Random):
        self.space = space
        self.random = random

    def matrix(self, rows: str, columns: str, bound: int = 2**15) -> fmpq_mat:
        row_blocks, column_blocks = self.space.blocks(rows), self.space.blocks(columns)
        entries = [
            self._entry(bound) if row == column else 0 for row in row_blocks for column in column_blocks
        ]
        return fmpq_mat(len(row_blocks), len(column_blocks), entries)

    def _entry(self, bound: int) -> int:
        return int(self.random.random() * 2 * bound) - bound or bound

    def positive(self, size: str, floor: int) -> fmpq_mat:
        """A diagonal of distinct entries whose roots are rational, also once `floor` is added."""
        draws = self._distinct(self.space.length(size))
        if floor:
            # (t - c/t)^2/4 + c = (t + c/t)^2/4
            return diagonal([fmpq(t * t - floor or 2 * t * t, 2 * t) ** 2 for t in draws])
        return diagonal([self._with_roots(t) for t in draws])

    def _distinct(self, count: int) -> list[int]:
        return self.random.sample(range(4, 2**16), count)

    def _with_roots(self, draw: int) -> fmpq:
        return fmpq(draw**4)

    def orthonormal(self, rows: str, columns: str) -> fmpq_mat:
        """Householder reflections of integer vectors keep the columns rational."""
        frame = self.space.embedding(rows, columns)
        for _ in range(self.space.cores[columns]):
            normal = self.matrix(rows, ONE, bound=2**9)
            frame -= normal * (normal.transpose() * frame) * (2 / (normal.transpose() * normal)[0, 0])
        return frame


class SmallSampler(Sampler):
    """Draws what a student can check by hand. Matrices with a row per sample come out centred."""

    def matrix(self, rows: str, columns: str, bound: int = 2) -> fmpq_mat:
        width = self.space.length(columns)
        centred = rows == SAMPLES != columns
        height = SMALL_SAMPLES - 1 if centred else self.space.length(rows)
        matrix = fmpq_mat(height, width, [self.random.randint(-1, bound) for _ in range(height * width)])
        return fmpq_mat([*map(list, _CENTRED_BASIS)]) * matrix if centred else matrix

    def _distinct(self, count: int) -> list[int]:
        return sorted(self.random.sample(range(1, count + 3), count), reverse=True)

    def _with_roots(self, draw: int) -> fmpq:
        return fmpq(draw**2)

    def orthonormal(self, rows: str, columns: str) -> fmpq_mat:
        if rows == SAMPLES != columns:
            basis = fmpq_mat([*map(list, _CENTRED_BASIS)]) / 2
        else:
            basis = identity(self.space.length(rows))
            if basis.nrows() > 1 and self.random.random() < 0.5:
                basis[0, 0] = basis[1, 1] = fmpq(3, 5)
                basis[0, 1], basis[1, 0] = fmpq(-4, 5), fmpq(4, 5)
        chosen = self.random.sample(range(basis.ncols()), self.space.length(columns))
        return fmpq_mat([[basis[row, column] for column in chosen] for row in range(basis.nrows())])


def generic_space(sizes: Sequence[str], random: Random) -> Space:
    """Sizes in increasing order, each a large random fourth power so that its roots are rational."""
    counts = [root**4 for root in accumulate(random.randrange(2**8, 2**18) for _ in sizes)]
    copies = [count - smaller - _CORE_STEP for smaller, count in zip([0, *counts], counts, strict=False)]
    return Space(
        {size: _CORE_STEP * rank for rank, size in enumerate(sizes, start=1)},
        {size: copies[:rank] for rank, size in enumerate(sizes, start=1)},
    )
