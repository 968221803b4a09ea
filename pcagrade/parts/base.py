"""What every kind of part can do. A kind overrides the phases that concern it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import StrEnum
from typing import Any, ClassVar, Protocol, Self

from numpy.random import RandomState

from pcagrade.parts.answering import Gap, Marked, Space
from pcagrade.parts.cases import Case, Suite, Tables
from pcagrade.parts.forms import shown
from pcagrade.parts.keys import AnswerKey, Key
from pcagrade.parts.sources import assignment_source
from pcagrade.parts.verdicts import Hold, Misconception, RubricItem, Status, Verdict
from pcagrade.plain import Record
from pcagrade.sandbox import Answers, CallResult

Render = Callable[[str, Mapping[str, Any]], str]


class Telltale(Protocol):
    """A part whose right answers differ so finely that a wrong one can point to a classmate's variant."""

    @property
    def figures(self) -> int: ...

    @property
    def share(self) -> bool: ...

    def matches(self, value: Any, key: Any) -> bool: ...


@dataclass(frozen=True)
class Question:
    """A part as one student meets it.

    `working()` gives the given values with the solution's working ones. `private` is the part's private half.
    A self-check has no private half, a `suite` of public cases only, and as a rule no `key`.
    """

    part: "Part"
    stated: Record
    working: Callable[[], Record]
    key: AnswerKey | None = None
    suite: Suite | None = None
    private: Any = None
    misconceptions: Mapping[str, Misconception] = field(default_factory=dict)
    answer_names: tuple[str, ...] = ()
    seed: int = 0


class Marking(Protocol):
    """The rest of a student's work, as the marking of one part may see it."""

    @property
    def answers(self) -> Answers: ...

    @property
    def sources(self) -> Sequence[str]: ...

    @property
    def typed(self) -> Mapping[str, Any]: ...

    @property
    def attempts(self) -> Mapping[str, "Attempt"]: ...


@dataclass
class Attempt:
    """One answer on its way to a verdict: `found` under `name`, and read as `value` or tried in `calls`."""

    question: Question
    marking: Marking
    name: str
    found: Any
    value: Any = None
    calls: list[CallResult] = field(default_factory=list)
    verdict: Verdict | None = None
    hold: Hold | None = None


class Remedy(StrEnum):
    """The kinds of correction for a whole class."""

    VOID = "void"
    VOID_STATEMENT = "void-statement"
    FULL_MARKS = "full-marks"
    ACCEPT_MISTAKE = "accept-mistake"
    SECOND_KEY = "second-key"
    TOLERANCE = "tolerance"
    BONUS = "bonus"


@dataclass(frozen=True)
class Lenience:
    """What corrections let count as right: either judgement of these `statements`, the values that these
    `mistakes` give, these other `keys`, and an error of `tolerance` times the usual one.
    """

    statements: Sequence[str]
    mistakes: Sequence[str]
    keys: Sequence[Any]
    tolerance: float

    REMEDIES: ClassVar = (Remedy.VOID_STATEMENT, Remedy.ACCEPT_MISTAKE, Remedy.SECOND_KEY, Remedy.TOLERANCE)


@dataclass(frozen=True)
class Part:
    """A part's id is the top-level name that holds its answer.

    `hint` is what to try after a wrong answer that nothing explains better. Students can read it at any time.
    """

    id: str
    _: KW_ONLY
    points: float = 1.0
    hint: str = ""

    private_half: ClassVar[type] = Key
    # Whether a person has to mark it.
    by_hand: ClassVar[bool] = False
    # Whether seeing its mark again and again would let a student find the answer.
    is_guessable: ClassVar[bool] = False
    # Whether it is tried on cases that the class shares.
    has_cases: ClassVar[bool] = False
    # Whether the handout has a Markdown cell for it, in place of a code cell.
    in_markdown: ClassVar[bool] = False
    # Whether the answer is prose or mathematics, of any number of lines, and not code.
    is_written: ClassVar[bool] = False
    # Whether a worked solution ends with its model answer's code.
    prints_its_model: ClassVar[bool] = True
    # Whether practice in a terminal can ask for it on one line, or a few, rather than in a file.
    is_typed_at_a_prompt: ClassVar[bool] = True
    # The corrections that can be made to it.
    remedies: ClassVar[tuple[Remedy, ...]] = (Remedy.VOID, Remedy.FULL_MARKS)
    # What a marker starts with, where the private half has no rubric.
    usual_rubric: ClassVar[tuple[RubricItem, ...]] = (
        RubricItem("right", 1, "Right."),
        RubricItem("method", 0.5, "The method is right, but the result is not."),
        RubricItem("slip", -0.25, "A small slip."),
    )

    @property
    def name(self) -> str:
        """The answer's name. A part called `f-extra` marks the answer `f` a second time."""
        return self.id.partition("-")[0]

    @property
    def relies_on(self) -> tuple[str, ...]:
        """The other parts whose verdicts its own may point to."""
        return ()

    def configured(self, typed: bool | None, conventions: Mapping[str, Sequence[Any]]) -> Self:
        """This part under an assignment's settings."""
        return self

    # Asking

    @property
    def instruction(self) -> str:
        """How to write the answer, in Markdown. Follows the part's prompt."""
        return ""

    @property
    def starter(self) -> str:
        """The code that the handout holds for this answer."""
        return f"{self.name} = ..."

    @property
    def unmarked_starter(self) -> str:
        """The code of an unmarked cell after the answer's, if there is one."""
        return ""

    def drawn_text(self, stated: Record, render: Render) -> str:
        """What the variant adds to the prompt. `render` fills one of the shared templates."""
        return ""

    # Asking with no code: on paper, or in an LMS's quiz

    @property
    def instruction_without_code(self) -> str:
        return ""

    def space(self, stated: Record) -> Space:
        return Space()

    def gaps(self, question: Question, marked: Marked) -> tuple[Gap, ...]:
        """None if a quiz cannot ask for this."""
        return ()

    def printed_key(self, value: Any, is_right: bool) -> str:
        """A key, or a known mistake's value, as a marker reads it."""
        return shown(value)

    # Releasing

    def key(self, private: Any, working: Record, released: AnswerKey | None = None) -> AnswerKey | None:
        """`released` is the key as it was, where the variant has been handed out already."""
        return None

    def unfairness(self, key: AnswerKey, working: Record) -> str | None:
        """Why a variant with this key must not be handed out, if it must not."""
        return None

    def draw_suite(self, private: Any, seed_for: Callable[..., int], tables: Tables) -> Suite:
        raise NotImplementedError

    def suite_of(self, private: Any, cases: Sequence[Case]) -> Suite:
        raise NotImplementedError

    def validate(self, question: Question) -> None:
        """Raise AuthorError if a slower check than `unfairness` finds the question unsound."""

    # Marking, in this order. Every part passes through one phase before any starts the next.

    def unanswered(self, attempt: Attempt, verdict: Verdict) -> Verdict:
        """The verdict where nothing stands under the answer's name."""
        return verdict

    def take(self, attempt: Attempt) -> Verdict | None:
        """Read the answer. Gives a verdict only if it has the wrong form."""
        return None

    def may_be_in(self, prose: str) -> bool:
        """Whether prose beside the empty answer cell could be the answer."""
        return True

    def try_out(self, attempt: Attempt, public: bool) -> None:
        """Call the student's code, on the public cases or on the hidden ones."""

    def mark(self, attempt: Attempt) -> Verdict:
        raise NotImplementedError

    def reconsider(self, attempt: Attempt, verdict: Verdict) -> Verdict:
        """The verdict, now that every other part has one."""
        return verdict

    def advised(self, verdict: Verdict) -> Verdict:
        """The last verdict, with this part's own hint if it has no better one."""
        if verdict.hint or not self.hint:
            return verdict
        if verdict.status is Status.MISSING:
            where = f"(If you did answer this, check that the answer is called `{self.name}`.)"
            return replace(verdict, hint=f"{self.hint} {where}")
        needs_one = verdict.status in (Status.WRONG, Status.PARTIAL, Status.MANUAL)
        return replace(verdict, hint=self.hint) if needs_one else verdict

    def is_personal(self, question: Question) -> bool:
        """Whether a self-check's verdict depends on whose variant it is."""
        return question.key is not None

    @property
    def telltale(self) -> Telltale | None:
        return None

    # Correcting

    def choices(self, remedy: Remedy, private: Any) -> Mapping[str, str]:
        """What a correction of this kind may name, each with its description."""
        known = private.misconceptions if remedy is Remedy.ACCEPT_MISTAKE else ()
        return {each.code: each.title for each in known}

    def drawn_choices(self, stated: Record) -> Mapping[str, str]:
        """Those of the `choices` that one variant has drawn, each in the words that it has there."""
        return {}

    def read_again(self, value: Any, question: Question) -> Any:
        """A value that was kept as plain data, in the form of the key. Raises Flaw."""
        return value

    def relent(self, attempt: Attempt, lenience: Lenience, has_stopped: bool) -> Verdict | None:
        """A better verdict on a marked attempt, if there is one. No code can be run any more."""
        return None

    # Showing

    def shown(self, attempt: Attempt) -> str:
        """The answer, as it is shown back to its author."""
        return attempt.found.strip() if isinstance(attempt.found, str) else shown(attempt.found)

    def fingerprint(self, attempt: Attempt) -> list[str]:
        """What changes with the answer where `shown` may not. A function's does through its helpers."""
        return [call.ending or shown(call.value) for call in attempt.calls[:1]]

    def explained(self, question: Question) -> str:
        """What the part adds to a worked solution, before the model answer."""
        return ""

    # Answering

    def model_source(self, question: Question) -> str:
        """Code that earns full marks."""
        return assignment_source(self.name, question.private.formula(question.working()))

    def unmarked_source(self, question: Question) -> str:
        return self.unmarked_starter

    def wrong_sources(self, question: Question, rng: RandomState) -> Iterator[str]:
        """Code that a simulated student who goes wrong may hand in."""
        yield self.starter
