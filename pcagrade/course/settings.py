"""`course.toml` and each assignment's TOML file."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pcagrade.course.corrections import Correction
from pcagrade.course.lateness import Days, LatePolicy
from pcagrade.decoding import decode
from pcagrade.errors import InputError
from pcagrade.intake.archives import FileLimits
from pcagrade.sandbox import Limits

ExerciseName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]


class _Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class CourseSettings(_Settings):
    id_column: str | None = None
    handout_url: Annotated[str, Field(pattern=r"^https?://\S+$")] | None = None
    download_pattern: str | None = None
    dropped: tuple[str, ...] = ()
    slip_days: Days = 0
    extra_slip_days: dict[str, Days] = {}
    weights: dict[str, Annotated[float, Field(ge=0, strict=True)]] = {}
    lms_course: str | None = None


class ExerciseSettings(_Settings):
    name: ExerciseName
    points: dict[str, Annotated[float, Field(ge=0, strict=True)]] = {}
    typed: dict[str, bool] = {}
    prompt: ExerciseName | None = None
    omit: tuple[str, ...] = ()
    settings: dict[str, Any] = {}


class PublicSettings(_Settings):
    """The settings that go into the kit."""

    title: str
    divisor: Literal["either", "n", "n-1"] = "either"
    self_check: Literal["form", "values"] = "form"
    exercises: Annotated[tuple[ExerciseSettings, ...], Field(min_length=1)]
    limits: Limits = Limits()
    files: FileLimits = FileLimits()


class Resit(_Settings):
    of: str
    keep: Literal["better", "latest"] = "better"


class AssignmentSettings(PublicSettings):
    show_solutions: bool = False
    supervised: bool = False
    groups: bool = False
    resit: Resit | None = None
    practice: tuple[ExerciseName, ...] = ()
    late: LatePolicy = LatePolicy()
    corrections: tuple[Correction, ...] = ()
    lms_assignment: str | int | None = None
    post_while_open: bool = False


Settings = TypeVar("Settings", bound=BaseModel)


def read_text(path: Path) -> str:
    return decode(path.read_bytes()).replace("\r\n", "\n")


def read_settings(path: Path, kind: type[Settings]) -> Settings:
    try:
        return kind.model_validate(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path}: {error}. Mend the TOML there; it needs straight quotes and ordinary spaces."
        ) from error
    except ValidationError as error:
        raise InputError(f"{path}: {problem_in(error)}") from error


def problem_in(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = ".".join(str(step + 1 if isinstance(step, int) else step) for step in problem["loc"])
    cures = dict.fromkeys(
        ("extra_forbidden", "unexpected_keyword_argument"),
        "there is no such setting here. Check its spelling and which [table] it stands under",
    )
    cures["missing"] = "this setting is missing. Add it"
    cure = cures.get(problem["type"], problem["msg"].removeprefix("Value error, ").rstrip("."))
    return f"{place}: {cure}.".removeprefix(": ")
