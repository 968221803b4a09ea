"""Comparing an assignment's stored hand-ins. The cache keeps the outcome until the work changes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import cast

import numpy as np
from numpy.random import RandomState

from pcagrade.course.cache import Cache
from pcagrade.errors import AuthorError
from pcagrade.files import digest_of, unzipped
from pcagrade.grading.parallel import map_jobs
from pcagrade.grading.result import Result
from pcagrade.intake.programs import read_source
from pcagrade.intake.submission import Submission
from pcagrade.parts.verdicts import Status
from pcagrade.records.archive import Archive
from pcagrade.records.standings import Standing
from pcagrade.release.handouts import personal_cells
from pcagrade.release.notebooks import as_script
from pcagrade.release.solve import model_answers
from pcagrade.release.stored import Entry, Release
from pcagrade.sandbox import Cell, Program, split_statements
from pcagrade.similarity.features import ELSEWHERE, Layout, Passage, Profile, passages_of
from pcagrade.similarity.findings import MODEL, Findings, Pair, Shared
from pcagrade.similarity.matching import Index, Likeness, Numbers, like_the_model
from pcagrade.similarity.runs import written_runs

# Model proofs and essays differ with the variant, so those of several are left out.
_VARIANTS = 12
_IN_ONE_JOB, _DRAWS_OF_MISTAKES = 40, 20
# A student, and the name of their stored files.
_Work = tuple[str, str]


class Comparison:
    def __init__(self, release: Release, archive: Archive, cache: Cache) -> None:
        self._release, self._archive, self._cache = release, archive, cache
        self._version = digest_of(release.assignment.marking_digest, release.assignment.wording_digest)

    def latest(self) -> Findings | None:
        """As they were last worked out, whatever has been handed in since."""
        return cast(Findings | None, self._cache.read("similar", None))

    def findings(self, class_: Sequence[Standing], processes: int = 1) -> Findings:
        # A group's work is compared once, under the id of its first member.
        groups, firsts = self._release.groups, dict[object, Standing]()
        for standing in class_:
            firsts.setdefault(groups.get(standing.student.id, standing.student.id), standing)
        works = {s.student.id: s.handin.work for s in firsts.values() if s.handin and not s.handin.problem}
        slips = {s.student.id: self._slips(s.result) for s in class_ if s.result}
        key = digest_of(self._version, works, [sorted(slips.get(student, ())) for student in works])
        if (known := self.latest()) and known.key == key:
            return known
        pairs = self._pairs(self.profiles(works, processes), slips) if works else ()
        findings = Findings(key=key, works=works, pairs=tuple(pairs))
        self._cache.write("similar", None, findings)
        return findings

    def _slips(self, result: Result) -> frozenset[str]:
        """Known mistakes in code, and wrong behaviour that has no name. A wrong value is never one."""
        slips, functions = set(), self._release.assignment.parts_with_cases
        for part in [each for each in result.parts if each.verdict.credit < 1 and each.id in functions]:
            verdict = part.verdict
            slips |= {f"{part.id}: {code}" for code in verdict.mistakes}
            if not verdict.mistakes and verdict.status is Status.PARTIAL:
                slips.add(f"{part.id}: earns {verdict.credit:.0%}")
            elif not verdict.mistakes and verdict.status in (Status.WRONG, Status.ERROR, Status.TIMEOUT):
                slips.add(f"{part.id}: {verdict.status}")
        return frozenset(slips)

    def _pairs(self, profiles: Mapping[str, Profile], slips: Mapping[str, frozenset[str]]) -> Iterator[Pair]:
        students, slots, listed = list(profiles), self.layout.slots, list(profiles.values())

        def pair(found: Likeness, other: str) -> Pair:
            shared = (
                Shared(place=slots[slot][0], aspect=slots[slot][1], share=round(share, 2))
                for slot, share in found.shares.items()
            )
            return Pair(
                student=students[found.one],
                other=other,
                evidence=round(found.evidence, 1),
                shared=tuple(shared),
                slips=found.slips,
                is_the_same=found.is_the_same,
            )

        if len(students) > 1:
            index = Index(listed, self.model_features, len(slots))
            for found in index.likenesses([slips.get(student, frozenset()) for student in students]):
                yield pair(found, students[found.other])
        for found in like_the_model(listed, self._own(Profile.of(self._models[0], self.layout)), len(slots)):
            yield pair(found, MODEL)

    def profiles(self, works: Mapping[str, str], processes: int = 1) -> dict[str, Profile]:
        """By student, given the name of each one's stored files."""
        layout, wording = self.layout, self._release.assignment.wording_digest
        key = (
            layout.answers,
            layout.written,
            layout.values,
            sorted(layout.given),
            self._release.assignment.settings.files,
        )
        known: dict[_Work, tuple[Profile, str]] = self._cache.read("profiles", key) or {}
        if new := [
            each for each in works.items() if each not in known or known[each][1] not in ("", wording)
        ]:
            jobs = (new[at : at + _IN_ONE_JOB] for at in range(0, len(new), _IN_ONE_JOB))
            for done in map_jobs(self._profiles_of, jobs, processes):
                known |= done
            self._cache.write("profiles", key, {each: known[each] for each in works.items()})
        return {student: self._own(known[student, work][0]) for student, work in works.items()}

    def _profiles_of(self, works: Sequence[_Work]) -> dict[_Work, tuple[Profile, str]]:
        return {each: self._profile_of(*each) for each in works}

    def _profile_of(self, student: str, work: str) -> tuple[Profile, str]:
        """With a digest of the questions' wording, in the rare case that it rests on that."""
        wording = [""]
        passages = self.passages(
            student, work, lambda: wording.append(self._release.assignment.wording_digest)
        )
        return Profile.of(passages, self.layout), wording[-1]

    def _own(self, whole: Profile) -> Profile:
        given = self.handout_features
        is_own = given[given.searchsorted(whole.hashes) % len(given)] != whole.hashes
        return Profile(whole.hashes[is_own], whole.slots[is_own], whole.digest)

    def passages(
        self, student: str, work: str, on_asking: Callable[[], None] = lambda: None
    ) -> list[Passage]:
        """There are none in files that are lost or cannot be read."""
        scheme, entry, files = self._release.scheme, self._release.entries[student], self._archive.files(work)
        read = scheme.read_work(entry, unzipped(files)) if files else ""
        if isinstance(read, str):
            return []

        def questions() -> str:
            on_asking()
            return self._questions(entry)

        return passages_of(read, self.layout, questions)

    def _questions(self, entry: Entry) -> str:
        return "\n".join(cell.source for cell in personal_cells(self._release, None, entry))

    def model_passages(self) -> list[Passage]:
        return self._models[0]

    @cached_property
    def layout(self) -> Layout:
        parts = self._release.assignment.parts.values()
        answers = tuple(dict.fromkeys(part.name for part in parts if part.has_cases))
        written = tuple(dict.fromkeys(part.name for part in parts if part.is_written))
        values = tuple(part.name for part in parts if part.name not in (*answers, *written))
        cells = [
            cell.source for cell in personal_cells(self._release, None, self._first) if cell.role != "text"
        ]
        statements = [text for cell in cells for _, text in split_statements(cell)]
        return Layout(answers, written, values, frozenset([*cells, *statements]))

    @cached_property
    def handout_features(self) -> Numbers:
        layout, scheme = self.layout, self._release.scheme
        script = read_source("", as_script(personal_cells(self._release, None, self._first)).encode())
        passages = passages_of(
            Submission("", script.program), Layout(layout.answers, layout.written, layout.values)
        )
        text = self._questions(self._first) + scheme.assignment.handout_text(scheme.variants(self._first))
        return Profile.of([*passages, Passage(ELSEWHERE, "", *written_runs(text))], layout).hashes

    @cached_property
    def model_features(self) -> Numbers:
        """Those of the model solution, and of the known mistakes as the solutions write them."""
        known = (*self._models, *self._mistakes())
        return np.concatenate([Profile.of(each, self.layout).hashes for each in known])

    def _mistakes(self) -> Iterator[list[Passage]]:
        questions, rng = self._release.scheme.paper(self._first).questions.values(), RandomState(0)
        with suppress(AuthorError):
            for question in (each for each in questions if each.part.has_cases):
                draws = (question.part.wrong_sources(question, rng) for _ in range(_DRAWS_OF_MISTAKES))
                for source in dict.fromkeys(chain.from_iterable(draws)):
                    yield passages_of(Submission(MODEL, Program((Cell(MODEL, source),))), self.layout)

    @cached_property
    def _models(self) -> list[list[Passage]]:
        """The first variant's in whole, and then what is new in each of the next."""
        models, seen = [], set[str]()
        # An exercise may have a model that cannot be printed as a student's code.
        with suppress(AuthorError):
            for entry in self._release.stored.entries[:_VARIANTS]:
                answers = dict.fromkeys(model_answers(self._release.scheme.paper(entry)).values())
                cells = tuple(Cell(MODEL, source) for source in answers if source not in seen)
                models.append(passages_of(Submission(MODEL, Program(cells)), self.layout))
                seen |= {*answers}
        return models or [[]]

    @property
    def _first(self) -> Entry:
        return self._release.stored.entries[0]
