"""Each student's standing in brief, so that a command which moves one mark reads no one else's records."""

from dataclasses import replace

from pcagrade.course.cache import Cache
from pcagrade.grading.result import PartResult, Result
from pcagrade.parts.verdicts import Verdict
from pcagrade.records.ledger import Ledger
from pcagrade.records.results import ResultStore
from pcagrade.records.standings import Standing


class Briefs:
    """Of students whose files in `store` are up to date. `key` names the settings and the release."""

    def __init__(self, cache: Cache, key: object, ledger: Ledger, store: ResultStore) -> None:
        self._cache, self._key, self._ledger, self._store = cache, key, ledger, store
        self._log, self._has_changed = {*ledger.archive.entry_names()}, False
        log, known = cache.read("standings", key) or (set(), {})
        # The ledger's versions count events, which tells only while none has been taken away.
        self._known: dict[str, tuple[object, Standing]] = known if log <= self._log else {}
        self._parts: dict[PartResult, PartResult] = {}

    def find(self, student: str) -> Standing | None:
        version, standing = self._known.get(student, (None, None))
        return standing if standing and version == self._version(student) else None

    def keep(self, standing: Standing) -> None:
        self._known[standing.student.id] = self._version(standing.student.id), standing
        self._has_changed = True

    def save(self) -> None:
        if self._has_changed:
            self._cache.write("standings", self._key, (self._log, self._known))

    def shortened(self, result: Result) -> Result:
        """Without its feedback and answers. Equal marks for a part then share one object."""
        parts = tuple(self._parts.setdefault(bare, bare) for bare in map(_bare, result.parts))
        brief = replace(result, parts=parts, notices=())
        vars(brief)["numbers"] = result.numbers
        return brief

    def _version(self, student: str) -> object:
        runs = [*map(self._ledger.archive.runs_version, self._ledger.members(student))]
        return self._ledger.version(student), runs, self._store.version(student)


def _bare(part: PartResult) -> PartResult:
    whole = part.verdict
    verdict = Verdict(
        whole.status, credit=whole.credit, mistake=whole.mistake, other_mistakes=whole.other_mistakes
    )
    digest = part.answer_digest if part.manual else ""
    return PartResult(
        part.id,
        part.max_points,
        verdict,
        "",
        None,
        digest,
        part.holds,
        part.stopped,
        part.manual,
        part.is_corrected,
    )
