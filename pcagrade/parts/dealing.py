"""One variant's random numbers, and the statements that are drawn with them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from string import ascii_lowercase

from numpy.random import RandomState

from pcagrade.errors import AuthorError
from pcagrade.maths.sampling import seed_words
from pcagrade.plain import Record

# A seed's higher bits hold its edition, so whatever stores a seed can repeat the way that it was drawn.
_EDITION_STEP = 1 << 64
_ALTERNATIVES = re.compile(r"<<(.*?)>>")
# `\|` is LaTeX's norm.
_BAR = re.compile(r"(?<!\\)\|")


def seed_in(edition: int, seed: int) -> int:
    return (edition - 1) * _EDITION_STEP + seed


def edition_of_seed(seed: int) -> int:
    return seed // _EDITION_STEP + 1


class Dealer(RandomState):
    """The generator of one variant. It notes each draw of statements, and can repeat `earlier` ones.

    A repeated draw uses up the same random numbers however the pool has changed, so no other value moves.
    With `reword`, a statement that is still in the pool takes its text from there.
    """

    def __init__(self, seed: int, earlier: Sequence[Record] = (), reword: bool = False) -> None:
        super().__init__(seed_words(seed % _EDITION_STEP))
        self.edition, self.earlier, self.reword = edition_of_seed(seed), earlier, reword
        self.dealt: list[Record] = []

    @property
    def repeated(self) -> Record | None:
        """The earlier draw that the next one has to repeat."""
        return self.earlier[len(self.dealt)] if len(self.dealt) < len(self.earlier) else None

    def deal(self, statements: Iterable[Record], pool_size: int) -> Record:
        drawn = Record({ascii_lowercase[i]: statement for i, statement in enumerate(statements)})
        self.dealt.append(Record(pool_size=pool_size, statements=drawn))
        return drawn


def _dealer(rng: RandomState) -> Dealer:
    return rng if isinstance(rng, Dealer) else Dealer(0)


def edition_of(rng: RandomState) -> int:
    """Which way of drawing `generate` is asked for, counting from 1. See `Solution.edition`."""
    return _dealer(rng).edition


def draw_statements(rng: RandomState, pool: Mapping[str, str], count: int = 5) -> Record:
    """`count` statements from a pool of id → text, lettered from a. Students can read the ids."""
    dealer = _dealer(rng)
    if earlier := dealer.repeated:
        size = len(rng.permutation(earlier.pool_size or len(pool)))
        texts = {
            s.id: pool.get(s.id, s.text) if dealer.reword else s.text for s in earlier.statements.values()
        }
    else:
        ids, size = list(pool), len(pool)
        texts = {ids[index]: pool[ids[index]] for index in rng.permutation(size)[:count]}
    return dealer.deal((Record(id=name, text=text) for name, text in texts.items()), size)


def draw_twins(rng: RandomState, *pools: tuple[Mapping[str, str], int]) -> Record:
    """So many statements from each pool, shuffled together, and each in one of its two wordings.

    A text marks where they differ, as in "The trace <<rises|falls>>." Exactly one wording must be true.
    """
    dealer, own = _dealer(rng), RandomState(rng.randint(2**31 - 1))
    texts = {name: text for pool, _ in pools for name, text in pool.items()}
    if len(texts) < sum(len(pool) for pool, _ in pools):
        raise AuthorError("Two pools that are drawn from together have an id in common. Rename one.")

    def worded(name: str, wording: int) -> Record:
        return Record(id=name, text=wordings(texts[name])[wording], wording=wording)

    if earlier := dealer.repeated:
        statements = [
            worded(s.id, s.wording) if dealer.reword and s.id in texts else s
            for s in earlier.statements.values()
        ]
    else:
        ids = [list(pool)[at] for pool, count in pools for at in own.permutation(len(pool))[:count]]
        statements = [worded(ids[at], int(own.randint(2))) for at in own.permutation(len(ids))]
    return dealer.deal(statements, len(texts))


def wordings(text: str) -> tuple[str, str]:
    pieces = _ALTERNATIVES.split(text)
    choices = [_BAR.split(piece) if at % 2 else [piece, piece] for at, piece in enumerate(pieces)]
    first, second = ("".join(choice[side] for choice in choices) for side in (0, -1))
    if first == second or any(len(choice) != 2 for choice in choices):
        raise AuthorError(f"A twin needs two wordings, marked as in <<rises|falls>>, but found: {text}")
    return first, second
