"""The flagged pairs, the groups that they form, and `similar.csv`."""

from collections.abc import Callable
from dataclasses import dataclass

from pcagrade.course.stored import Fields, Stored
from pcagrade.roster.tables import write_csv
from pcagrade.similarity.features import Aspect
from pcagrade.similarity.matching import components

# No student's id has these brackets.
MODEL = "<model>"
_MOST_NAMED = 4


class Shared(Fields):
    """How much of one aspect of an answer is in both, with rare features weighing more."""

    place: str
    aspect: Aspect
    share: float


class Pair(Fields):
    """`other` is a classmate, or the MODEL. `shared` has the strongest evidence first."""

    student: str
    other: str
    evidence: float
    shared: tuple[Shared, ...] = ()
    slips: tuple[str, ...] = ()
    is_the_same: bool = False

    @property
    def places(self) -> list[str]:
        return list(dict.fromkeys(each.place for each in self.shared))


@dataclass(frozen=True)
class Group:
    """Students whom flagged pairs link, or all who are close to the model. The closest pair is first."""

    students: tuple[str, ...]
    pairs: tuple[Pair, ...]

    @property
    def is_of_the_model(self) -> bool:
        return self.pairs[0].other == MODEL

    @property
    def heading(self) -> str:
        count = f"{len(self.students)} hand-in{'s' * (len(self.students) > 1)}"
        return f"{count} close to the model solution" if self.is_of_the_model else f"{count} alike"

    @property
    def what(self) -> str:
        if all(pair.is_the_same for pair in self.pairs):
            return "the same code and text"
        places = list(dict.fromkeys(place for pair in self.pairs for place in pair.places))
        more = f" and {len(places) - _MOST_NAMED} more" * (len(places) > _MOST_NAMED)
        return f"unusually much in common in {', '.join(places[:_MOST_NAMED])}{more}"


class Findings(Stored):
    """`works` names what was compared of each student, and `key` all that the pairs rest on."""

    key: str
    works: dict[str, str]
    pairs: tuple[Pair, ...]

    def only(self, is_kept: Callable[[Pair], bool]) -> "Findings":
        return self.model_copy(update={"pairs": tuple(filter(is_kept, self.pairs))})

    @property
    def groups(self) -> list[Group]:
        numbers = {student: number for number, student in enumerate(self.works)}
        links = [(numbers[each.student], numbers[each.other]) for each in self.pairs if each.other != MODEL]
        lowest = components(len(numbers), links)
        grouped: dict[int, list[Pair]] = {}
        for pair in sorted(self.pairs, key=lambda pair: -pair.evidence):
            grouped.setdefault(-1 if pair.other == MODEL else lowest[numbers[pair.student]], []).append(pair)
        return [
            Group(
                tuple(sorted({s for each in pairs for s in (each.student, each.other)} - {MODEL})), (*pairs,)
            )
            for pairs in grouped.values()
        ]


def similar_csv(findings: Findings) -> str:
    """Classmates only. The class report lists those who are close to the model."""

    def listed(pair: Pair, aspect: Aspect) -> str:
        return "; ".join(f"{e.place} {e.share:.0%}" for e in pair.shared if e.aspect is aspect)

    groups = (each for each in findings.groups if not each.is_of_the_model)
    rows = [
        (
            *(pair.student, pair.other, number, pair.evidence, "yes" if pair.is_the_same else "no"),
            *(listed(pair, aspect) for aspect in Aspect),
            "; ".join(pair.slips),
        )
        for number, group in enumerate(groups, start=1)
        for pair in group.pairs
    ]
    return write_csv([("student", "other", "group", "evidence", "identical", *Aspect, "slips"), *rows])
