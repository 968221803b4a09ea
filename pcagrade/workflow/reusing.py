"""What can be taken from an earlier run of the same work, once an exercise has changed."""

from functools import cached_property

from pydantic_core import to_json

from pcagrade.course.cache import Cache
from pcagrade.files import digest_of
from pcagrade.grading.grade import EarlierRun
from pcagrade.records.archive import Run
from pcagrade.release.stored import Release


class Reuse:
    """Keeps each student's latest transcript. `libraries` is a digest of those on this machine."""

    def __init__(self, release: Release, cache: Cache, libraries: str) -> None:
        self._release, self._cache = release, cache
        settings = release.assignment.settings
        self._setting = digest_of(
            sorted(release.assignment.exercises), settings.limits, settings.files, libraries
        )

    @cached_property
    def digests(self) -> dict[str, str]:
        """Of what each exercise's marks rest on, and under EXERCISE/PART each function's."""
        assignment, suites = self._release.assignment, self._release.stored.suites
        found = dict(assignment.exercise_digests)
        for part in assignment.parts_with_cases:
            name = assignment.exercise_of(part)
            # All that its private half has to say is in its suite, and in the words for its mistakes.
            private = digest_of(to_json(suites[part])), assignment.solutions[name].misconceptions()
            found[f"{name}/{part}"] = digest_of(assignment.public_digests[name], private)
        return {name: digest_of(digest, self._setting) for name, digest in found.items()}

    def keep(self, student: str, work: str, variant: str, transcript: bytes) -> None:
        self._cache.write(f"answers/{student}", self._key(work, variant), transcript)

    def earlier(self, run: Run, variant: str, is_settled: bool) -> EarlierRun | None:
        """Unless `run` `is_settled`, as after an upgrade, none of its marks are taken over."""
        transcript = self._cache.read(f"answers/{run.result.student}", self._key(run.work, variant))
        if transcript is None:
            return None
        is_alike = is_settled and run.result.variant == variant and not run.environments
        same = {name for name, _ in run.digests.items() & self.digests.items()} if is_alike else set()
        exercises = self._release.assignment.exercises.items()
        homes = {part.id: name for name, exercise in exercises for part in exercise.parts}
        marks = [(part, homes[part.id]) for part in run.result.parts if part.id in homes]
        return EarlierRun(
            transcript,
            tuple(part for part, home in marks if home in same),
            tuple(part for part, home in marks if home not in same and f"{home}/{part.id}" in same),
        )

    def _key(self, work: str, variant: str) -> object:
        return work, self._release.papers[variant].digests, self._setting
