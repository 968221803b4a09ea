"""The model-written classes of tests/corpus: honest hand-ins, and disguised copies of some of them."""

import re
import tomllib
from dataclasses import dataclass
from itertools import combinations

from pcagrade.release.handouts import personal_cells
from pcagrade.release.notebooks import HandoutCell
from pcagrade.release.solve import filled_in
from tests.similarity.simulated import CORPUS


@dataclass
class Written:
    """`work` has blocks that start with `# %% NAME`. A copy has the id of its `source`."""

    id: str
    work: str
    source: str = ""

    def cells(self, release, student):
        """A block takes the place of that answer's cell. Any other goes before the next answer."""
        _, *pieces = re.split(r"^# %% (\S+).*\n", self.work, flags=re.MULTILINE)
        blocks = [(name, code.strip("\n")) for name, code in zip(pieces[::2], pieces[1::2], strict=True)]
        handout = personal_cells(release, None, release.entries[student])
        places = [at for at, cell in enumerate(handout) if cell.role == "answer"]
        answers, cells = {handout[at].about for at in places}, list(handout)
        # In the order that they were written, which a copy may have changed.
        waiting = iter(places)
        at, added = next(waiting), {}
        for name, code in blocks:
            if name in answers:
                own = next(handout[each] for each in places if handout[each].about == name)
                added.setdefault(at, []).extend(filled_in([own], {("answer", name): code}))
                at = next(waiting, at)
            else:
                added.setdefault(at, []).append(HandoutCell("then", code))
        return [
            new for at, cell in enumerate(cells) for new in (added.get(at, []) if at in places else [cell])
        ]


def written_class(file="class.toml"):
    return [Written(**each) for each in tomllib.loads((CORPUS / file).read_text("utf-8"))["student"]]


def outcome(class_, flagged):
    """How many copies are flagged with their source, and the flagged pairs that have none in common."""
    origin, pairs = (
        {each.id: each.source or each.id for each in class_},
        {frozenset(each) for each in flagged},
    )
    found = sum(frozenset((each.id, each.source)) in pairs for each in class_ if each.source)
    return found, [(a, b) for a, b in combinations(origin, 2) if origin[a] != origin[b] and {a, b} in pairs]
