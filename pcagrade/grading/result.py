"""The one record that the command line, pytest, nbgrader and Gradescope all report from."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pcagrade.parts.plots import Plot, Series
from pcagrade.parts.verdicts import ProofLine, Status, Verdict


@dataclass(frozen=True)
class ManualMark:
    """`points` of `out_of`, so that it keeps its share if the part's points change.

    `answer_digest` is that of the answer which the marker saw.
    """

    points: float
    out_of: float
    comment: str = ""
    answer_digest: str = ""

    def __post_init__(self) -> None:
        if not 0 <= self.points <= self.out_of:
            raise ValueError(f"{self.points} is not a mark out of {self.out_of}")

    @property
    def share(self) -> float:
        return self.points / self.out_of if self.out_of else 1.0


@dataclass(frozen=True)
class Origin:
    """How and when the work came in.

    `assignment` is the one that the file names, and `replaces` holds the digests of earlier submissions.
    """

    submitted_at: str | None = None
    late_flag: bool | None = None
    time_given: bool = False
    by_hand: bool = False
    assignment: str | None = None
    replaces: tuple[str, ...] = ()

    @property
    def handed_in(self) -> datetime | None:
        return datetime.fromisoformat(self.submitted_at) if self.submitted_at else None


@dataclass(frozen=True)
class PartResult:
    """`answer` is the answer as shown back to its author; `value` is a value answer as it was read."""

    id: str
    max_points: float
    verdict: Verdict
    answer: str = ""
    value: Any = None
    answer_digest: str = ""
    manual: ManualMark | None = None

    @property
    def status(self) -> Status:
        if self.manual is None:
            return self.verdict.status
        if self.manual.share == 1:
            return Status.CORRECT
        return Status.PARTIAL if self.manual.points else Status.WRONG

    @property
    def points(self) -> float:
        if self.manual is not None:
            return round(self.manual.share * self.max_points, 4)
        # Rounding must not lift an imperfect answer to full marks.
        ceiling = self.max_points if self.verdict.credit == 1 else max(self.max_points - 0.01, 0.0)
        return min(round(self.verdict.credit * self.max_points, 2), ceiling)

    @property
    def is_final(self) -> bool:
        return self.status not in (Status.MANUAL, Status.GRADER_ERROR)

    @property
    def manual_is_stale(self) -> bool:
        return self.manual is not None and self.manual.answer_digest != self.answer_digest

    def to_json(self) -> dict[str, Any]:
        verdict = {name: value for name, value in vars(self.verdict).items() if value}
        plot = self.verdict.plot
        if plot is not None:
            verdict["plot"] = vars(plot) | {"series": [vars(line) for line in plot.series]}
        verdict["proof"] = [vars(line) for line in self.verdict.proof]
        return {
            "id": self.id,
            "status": self.status,
            "points": None if self.status is Status.GRADER_ERROR else self.points,
            "max_points": self.max_points,
            "mistake": self.verdict.mistake,
            "message": f"{self.verdict.message} {self.verdict.hint}".strip(),
            "answer": self.answer,
            "value": self.value,
            "answer_digest": self.answer_digest,
            "manual": self.manual and vars(self.manual),
            "automatic": verdict,
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "PartResult":
        verdict = dict(stored["automatic"])
        verdict["status"] = Status(verdict["status"])
        verdict["kinds"] = tuple(map(tuple, verdict.get("kinds", ())))
        verdict["proof"] = tuple(ProofLine(**line) for line in verdict["proof"])
        if plot := verdict.get("plot"):
            lines = tuple(
                Series(s["label"], s["style"], tuple(s["x"]), tuple(s["y"])) for s in plot["series"]
            )
            verdict["plot"] = Plot(**plot | {"series": lines})
        return cls(
            stored["id"],
            stored["max_points"],
            Verdict(**verdict),
            stored["answer"],
            stored["value"],
            stored["answer_digest"],
            stored["manual"] and ManualMark(**stored["manual"]),
        )


@dataclass(frozen=True)
class Result:
    """`notices` are for the student. `late_penalty` is the fraction of the earned points that is taken.

    `inputs` holds a digest of each thing that the marks depend on, so that only what changed is redone.
    """

    assignment: str
    student: str
    parts: tuple[PartResult, ...]
    file: str = ""
    confinement: str = "not run"
    unreadable: str = ""
    notices: tuple[str, ...] = ()
    typed_ids: tuple[str, ...] = ()
    missing_modules: tuple[str, ...] = ()
    inputs: dict[str, str] = field(default_factory=dict)
    origin: Origin = field(default_factory=Origin)
    late_penalty: float = 0.0
    late_note: str = ""

    @property
    def variant(self) -> str:
        """The student on whose variant the work was marked."""
        return self.inputs.get("variant", self.student)

    @property
    def mistakes(self) -> list[str]:
        """The code of each recognised misconception, once."""
        return list(dict.fromkeys(filter(None, (part.verdict.mistake for part in self.parts))))

    @property
    def earned(self) -> float:
        return round(sum(part.points for part in self.parts), 2)

    @property
    def score(self) -> float:
        """The points so far, after any late penalty. It is a grade only if `is_final`."""
        return round(self.earned * (1 - self.late_penalty), 2)

    @property
    def max_score(self) -> float:
        return round(sum(part.max_points for part in self.parts), 2)

    @property
    def is_final(self) -> bool:
        return all(part.is_final for part in self.parts)

    @property
    def grader_failed(self) -> bool:
        return any(part.status is Status.GRADER_ERROR for part in self.parts)

    def part(self, part_id: str) -> PartResult:
        return {part.id: part for part in self.parts}[part_id]

    def to_json(self) -> dict[str, Any]:
        return {
            "assignment": self.assignment,
            "student": self.student,
            "score": None if self.grader_failed else self.score,
            "max_score": self.max_score,
            **vars(self),
            "origin": vars(self.origin),
            "parts": [part.to_json() for part in self.parts],
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Result":
        fields: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in stored.items()}
        del fields["score"], fields["max_score"]
        fields["parts"] = tuple(map(PartResult.from_json, stored["parts"]))
        fields["origin"] = Origin(**stored["origin"] | {"replaces": tuple(stored["origin"]["replaces"])})
        return cls(**fields)
