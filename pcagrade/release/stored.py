"""A release: what each student was asked and the test cases, fixed once and stored in the course."""

import hashlib
import json
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, WrapSerializer

from pcagrade.authoring.exercise import Variant, VariantDrift
from pcagrade.authoring.keys import answer_keys
from pcagrade.authoring.packing import pack, unpack
from pcagrade.course.assignment import Assignment
from pcagrade.course.cache import Cache, Kept
from pcagrade.course.corrections import corrected, second_key
from pcagrade.course.folder import Course
from pcagrade.course.importer import author_errors
from pcagrade.course.library import grader_digest
from pcagrade.course.stored import Fields, Stored
from pcagrade.errors import InputError
from pcagrade.files import digest_of
from pcagrade.grading.paper import Paper
from pcagrade.grading.parallel import available_cores, map_jobs
from pcagrade.grading.result import Result
from pcagrade.intake.archives import UnreadableSubmission
from pcagrade.intake.candidates import contenders
from pcagrade.intake.submission import Submission, gather, submission_in
from pcagrade.parts.cases import Suite
from pcagrade.parts.dealing import edition_of_seed
from pcagrade.parts.keys import AnswerKey
from pcagrade.roster.people import Roster, Student

_IN_ONE_JOB = 20


class StoredVariant(Fields):
    """The seed and digest fix the variant. `dealt`, `stated` and `keys` are packed."""

    seed: int
    digest: str
    dealt: Any
    stated: Any
    keys: Any

    @classmethod
    def of(cls, variant: Variant, keys: Mapping[str, AnswerKey]) -> "StoredVariant":
        digest, stated = variant.digest, pack(variant.stated)
        return cls(
            seed=variant.seed, digest=digest, dealt=pack(variant.dealt), stated=stated, keys=pack(keys)
        )


class _Unread(Mapping[str, StoredVariant]):
    """An entry's variants, left as packed JSON until one is wanted.

    Most commands want only a few, and a whole class's would take 100 KB of memory for each student.
    """

    def __init__(self, names: tuple[str, ...], text: bytes) -> None:
        self._names, self._text = names, text

    def __reduce__(self) -> tuple[Any, ...]:
        return _Unread, (self._names, self._text)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> StoredVariant:
        return _read_variants(self._text)[name]


class _Variants(Fields):
    variants: dict[str, StoredVariant]


@lru_cache(maxsize=16)
def _read_variants(text: bytes) -> dict[str, StoredVariant]:
    return _Variants.model_validate_json(zlib.decompress(text)).variants


class Entry(Fields):
    """One student's share of a release.

    `handouts` holds the digests of the code that they were handed, and `lookups` the slow hash of each name
    under which the class kit finds them. A spare paper has an entry too, though nobody has its id.
    """

    student: Student
    variants: Annotated[Mapping[str, StoredVariant], WrapSerializer(lambda each, dump: dump(dict(each)))] = {}
    handouts: tuple[str, ...] = ()
    lookups: dict[str, str] = {}
    is_spare: bool = False

    @property
    def digests(self) -> list[str]:
        return [variant.digest for variant in self.variants.values()]

    def with_variants(self, variants: Mapping[str, StoredVariant]) -> "Entry":
        return self.model_copy(update={"variants": {**self.variants, **variants}}).unread()

    def unread(self) -> "Entry":
        if isinstance(self.variants, _Unread):
            return self
        text = zlib.compress(self.model_dump_json(include={"variants"}).encode(), level=1)
        return self.model_copy(update={"variants": _Unread(tuple(self.variants), text)})

    def keys(self) -> dict[str, AnswerKey]:
        return {part: key for stored in self.variants.values() for part, key in unpack(stored.keys).items()}


class StoredRelease(Stored):
    """Seeds and cases never change. Keys and expected results follow the code that `computed_by` names,
    and `each_computed_by` for each exercise.

    `posted` holds the digests of the class's notebooks, as they were written. `stocked` holds a digest of
    each variant that went out for practice with its keys. `data` holds the exercises' data, frozen.
    """

    id_column: str
    proof_seed: int
    computed_by: str
    each_computed_by: dict[str, str] = {}
    suites: dict[str, Any] = {}
    data: dict[str, str] = {}
    entries: tuple[Annotated[Entry, AfterValidator(Entry.unread)], ...] = ()
    practice: tuple[str, ...] = ()
    stocked: tuple[str, ...] = ()
    handouts_digest: str = ""
    posted: tuple[str, ...] = ()


@dataclass(frozen=True)
class MarkScheme:
    """What a class shares: enough, with one Entry, to mark a student on any machine."""

    assignment: Assignment
    packed_suites: Mapping[str, Any]
    proof_seed: int

    @cached_property
    def suites(self) -> dict[str, Suite]:
        return dict(unpack(dict(self.packed_suites)))

    def variants(self, entry: Entry) -> dict[str, Variant]:
        return {
            name: self.variant(entry, name) for name in self.assignment.exercises if name in entry.variants
        }

    def variant(self, entry: Entry, name: str) -> Variant:
        exercise, stored = self.assignment.exercises[name], entry.variants[name]
        return Variant(exercise, stored.seed, stored.digest, unpack(stored.dealt), unpack(stored.stated))

    def paper(self, entry: Entry, student: str | None = None) -> Paper:
        """`student` is whose work is marked, if that is not the entry's owner."""
        assignment, variants = self.assignment, self.variants(entry)
        return Paper(
            assignment.name,
            student or entry.student.id,
            variants,
            self.suites,
            assignment.misconceptions,
            entry.keys(),
            assignment.solutions,
            self.proof_seed,
            cache(partial(assignment.handout_text, variants)),
        )

    def corrected(self, entry: Entry, automatic: Result) -> Result:
        """`entry` is the variant that the work was marked on."""
        corrections = self.assignment.corrections
        return corrected(automatic, corrections, partial(self.paper, entry)) if corrections else automatic

    def contenders(self, entry: Entry, files: Mapping[str, bytes]) -> list[str]:
        """The paths of those of a student's files that could each hold the work."""
        try:
            found = contenders(files, self.assignment.settings.files, self.assignment.name, entry.handouts)
        except UnreadableSubmission:
            return []
        return [str(each.path) for each in found]

    def read_work(self, entry: Entry, work: Path | Mapping[str, bytes]) -> Submission | str:
        """The submission at a path or among a student's files, or why there is none."""
        limits, name = self.assignment.settings.files, self.assignment.name
        try:
            files = gather(work, limits, with_helpers=True) if isinstance(work, Path) else work
            return submission_in(files, limits, expected_stem=name, untouched=entry.handouts)
        except UnreadableSubmission as reason:
            return str(reason)


@dataclass(frozen=True)
class Release:
    """Until it is `changed`, it has a `cache`, and a `digest` of its file and of the code behind its keys."""

    assignment: Assignment
    stored: StoredRelease
    digest: str = ""
    cache: Cache | None = None

    @classmethod
    def of(cls, assignment: Assignment, stored: StoredRelease) -> "Release":
        return cls(assignment.with_data(stored.data), stored)

    def derived(self, name: str, work: Callable[[], Kept], key: object = None) -> Kept:
        """For what takes reading every entry."""
        return self.cache.kept(name, (self.digest, key), work) if self.cache else work()

    @cached_property
    def scheme(self) -> MarkScheme:
        return MarkScheme(self.assignment, self.stored.suites, self.stored.proof_seed)

    @cached_property
    def papers(self) -> dict[str, Entry]:
        """All that work can be marked on: the students' entries, and the spares."""
        return {entry.student.id: entry for entry in self.stored.entries}

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return {student: entry for student, entry in self.papers.items() if not entry.is_spare}

    @property
    def spares(self) -> list[Entry]:
        return [entry for entry in self.stored.entries if entry.is_spare]

    @cached_property
    def roster(self) -> Roster:
        return Roster(self.stored.id_column, tuple(entry.student for entry in self.entries.values()))

    @cached_property
    def editions(self) -> dict[str, int]:
        """The edition in which the class has each exercise that it has."""
        return {
            name: edition_of_seed(variant.seed)
            for entry in self.stored.entries
            for name, variant in entry.variants.items()
        }

    @property
    def groups(self) -> Mapping[str, tuple[str, ...]]:
        return self.roster.groups if self.assignment.settings.groups else {}

    def entry(self, student: str) -> Entry:
        found = self.roster.find(student)
        if found is None:
            raise InputError(
                f"{student!r} is not on the roster of {self.assignment.name}. Check the id, or add the "
                "student to the roster and release again."
            )
        return self.entries[found.id]

    def corrected(self, automatic: Result) -> Result:
        return self.scheme.corrected(self.papers[automatic.variant], automatic)

    def check_corrections(self, variants: int | None = None) -> None:
        """On so many variants, or all. Raises InputError now, and not at some later student's hand-in."""
        keyed = [each for each in self.assignment.corrections if each.key]
        for entry in self.stored.entries[:variants] if keyed else ():
            questions = self.scheme.paper(entry).questions
            for each in keyed:
                second_key(each.detail, questions[str(each.part)], entry.student.id)

    def changed(self, entries: Mapping[str, Entry] | None = None, **fields: Any) -> "Release":
        """With these entries added or replaced, and these of StoredRelease's fields."""
        merged = tuple({**self.papers, **(entries or {})}.values())
        return Release(self.assignment, self.stored.model_copy(update={"entries": merged, **fields}))

    def save(self, course: Course) -> None:
        self.stored.write(course.release_file(self.assignment.name), durable=True)


def computed_by(assignment: Assignment) -> dict[str, Any]:
    """The fields of a StoredRelease whose keys are those of the code as it is now."""
    ours = grader_digest(), np.__version__
    each = {name: digest_of(ours, digest) for name, digest in assignment.exercise_digests.items()}
    return {"computed_by": digest_of(ours, assignment.content_digest), "each_computed_by": each}


def fields_in(file: Path) -> Any:
    """A stored release as plain JSON, without the entries, which are nearly all of its size."""
    return json.loads(file.read_bytes(), object_hook=lambda each: None if "student" in each else each)


def stored_release(course: Course, assignment: Assignment) -> Release | None:
    """The release, with its keys brought up to date if the code has changed.

    Those go into the cache: only `release` writes the stored file, so that two clones never differ in it.
    """
    file = course.release_file(assignment.name)
    cache = Cache(course.cache, assignment.name, course.adds_to_its_cache and course.is_writable)
    if not file.exists():
        return None
    with file.open("rb") as stream:
        digest = digest_of(hashlib.file_digest(stream, "sha256").digest(), computed_by(assignment))

    def brought_up_to_date() -> StoredRelease:
        return _recomputed(Release.of(assignment, StoredRelease.read(file))).stored

    release = Release.of(assignment, cache.kept("release", digest, brought_up_to_date))
    return replace(release, digest=digest, cache=cache)


def whole_release(course: Course, assignment: Assignment) -> Release:
    """The release of all that the assignment now has, ready to grade with."""
    name, release = assignment.name, stored_release(course, assignment)
    command = f"`pcagrade release {name} --roster FILE`"
    if release is None:
        raise InputError(f"{name} has not been released. Run {command} first.")
    unreleased = assignment.parts_with_cases.keys() - release.stored.suites.keys()
    for names in {tuple(entry.variants) for entry in release.stored.entries}:
        unreleased |= assignment.exercises.keys() - names
    if unreleased:
        raise InputError(
            f"{', '.join(sorted(unreleased))} was added after {name} was released. Run {command}."
        )
    release.check_corrections(variants=1)
    return release


def _recomputed(release: Release) -> Release:
    assignment, scheme, now = release.assignment, release.scheme, computed_by(release.assignment)
    changed = [name for name, _ in now["each_computed_by"].items() - release.stored.each_computed_by.items()]
    entries = release.stored.entries if changed else ()
    lots = (entries[at : at + _IN_ONE_JOB] for at in range(0, len(entries), _IN_ONE_JOB))
    try:
        done = map_jobs(partial(_recomputed_entries, scheme, changed), lots, available_cores())
        by_id = {entry.student.id: entry for lot in done for entry in lot}
    except VariantDrift as drift:
        raise InputError(
            f"{assignment.name}: {drift} Undo that change, or copy assignments/{assignment.name}.toml "
            "to a new name and release that."
        ) from drift
    suites = dict(release.stored.suites)
    with author_errors():
        for part in assignment.parts_with_cases.values():
            if part.id in suites and assignment.exercise_of(part.id) in changed:
                suites[part.id] = pack(
                    part.suite_of(assignment.answers[part.id], scheme.suites[part.id].cases)
                )
    return release.changed(by_id, suites=suites, **now)


@author_errors()
def _recomputed_entries(scheme: MarkScheme, names: Sequence[str], entries: Sequence[Entry]) -> list[Entry]:
    def recomputed(entry: Entry, name: str) -> StoredVariant:
        variant, released = scheme.variant(entry, name), unpack(entry.variants[name].keys)
        keys = answer_keys(variant, scheme.assignment.solutions[name], released)
        # An omitted part's key stays, in case the part comes back.
        return StoredVariant.of(variant, {**released, **keys})

    return [
        entry.with_variants({name: recomputed(entry, name) for name in entry.variants if name in names})
        for entry in entries
    ]
