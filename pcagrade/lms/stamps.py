"""The comment that goes with each posted grade. It is the record of what was posted.

It is saved by the same request as the grade, so no kill can part the two, and every copy of a course sees it.
"""

import re
from dataclasses import dataclass
from typing import Self

from pcagrade.files import digest_of

_WORDS = "Feedback from pcagrade is attached. Reference "
SENTENCE = re.compile(rf"{re.escape(_WORDS)}([0-9a-f]{{8}})-(\d{{1,6}})(?:-([0-9a-f]{{8}}))?\.")


@dataclass(frozen=True)
class Stamp:
    """`result` is a digest of the marks, and `decisions` counts what people had decided about them.

    `grade` is a digest of the score that went with it, or empty if the grade was already somebody else's.
    """

    result: str
    decisions: int
    grade: str = ""

    @classmethod
    def found_in(cls, comment: str) -> Self | None:
        found = SENTENCE.search(comment)
        return cls(found[1], int(found[2]), found[3] or "") if found else None

    def claiming(self, score: float) -> "Stamp":
        return Stamp(self.result, self.decisions, digest_of(f"{score:.2f}")[:8])

    def __str__(self) -> str:
        return f"{_WORDS}{self.result}-{self.decisions}{'-' * bool(self.grade)}{self.grade}."


def is_as_we_left_it(grade: float | None, stamp: Stamp | None) -> bool:
    if grade is None:
        return not (stamp and stamp.grade)
    return stamp is not None and stamp == stamp.claiming(grade)
