"""How a download names its files."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from pcagrade.roster.people import Roster, Student, name_words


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
    """

    names: re.Pattern[str]
    owners: Callable[[Sequence[Uploader], Roster], Owners]
    why_unmatched: str
    real_name: Callable[[str], str] = str
    obstacle: Callable[[Sequence[str], Roster], str | None] = lambda names, roster: None


def owners_by_id_or_name(uploaders: Sequence[Uploader], roster: Roster) -> Owners:
    by_name = roster.by_name
    return {
        each: roster.find(each.id) if each.id else by_name.get(name_words(each.name)) for each in uploaders
    }
