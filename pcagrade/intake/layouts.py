"""How a download names its files."""

import re
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass

from pcagrade.roster.people import Roster, Student, name_words

_LIKE_A_GROUP = re.compile(
    r"(?<![^\W_])(team|group|groupe|grupo|gruppe|gruppo|groep|pair)(?![^\W\d_]{2})", re.IGNORECASE
)


@dataclass(frozen=True)
class Uploader:
    """A person, as far as a file's name tells. `account` is the LMS's own key, which no roster need hold."""

    id: str
    name: str
    account: str


Owners = Mapping[Uploader, Student | None]


@dataclass(frozen=True)
class DownloadFormat:
    """`names` matches a whole path. Its groups are `Uploader`'s fields, `file`, `time`, `late`, `attempt`.

    `obstacle` looks at a download's top-level names, and says why it cannot be graded, if it cannot.
    `nameless` picks the uploaders whom the LMS does not identify.
    """

    names: re.Pattern[str]
    owners: Callable[[Sequence[Uploader], Roster], Owners]
    why_unmatched: str
    real_name: Callable[[str], str] = str
    obstacle: Callable[[Sequence[str], Roster], str | None] = lambda names, roster: None
    nameless: Callable[[Sequence[Uploader], Roster], Set[Uploader]] = lambda uploaders, roster: frozenset()


def owners_by_id_or_name(uploaders: Sequence[Uploader], roster: Roster) -> Owners:
    by_name = roster.by_name
    return {
        each: roster.find(each.id) if each.id else by_name.get(name_words(each.name)) for each in uploaders
    }


def is_like_a_group(name: str, roster: Roster) -> bool:
    return _LIKE_A_GROUP.search(name) is not None and name_words(name) not in roster.by_name


def of_groups(example: str) -> str:
    return (
        f"holds one hand-in for each group, such as {example!r}. From Canvas or Moodle, that is graded "
        "once the assignment has `groups = true` and is released with those groups. Otherwise grade a "
        "group's file for one member with --student."
    )
