"""The instructor's page on the whole class."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from pcagrade.authoring import Plot, series
from pcagrade.feedback.markup import template
from pcagrade.records.standings import Standing
from pcagrade.release.stored import Release
from pcagrade.reports.review import Concern
from pcagrade.reports.statistics import MIN_GROUP, ShareTable, seen_misconceptions
from pcagrade.similarity.findings import MODEL, Findings


def class_report(
    release: Release, class_: Sequence[Standing], concerns: Sequence[Concern], similar: Findings
) -> str:
    results = [standing.result for standing in class_ if standing.result]
    # An unreadable file says nothing about how hard a part is.
    attempted = [result for result in results if not result.unreadable]
    marks = ShareTable(release, attempted)
    scores = [standing.grade for standing in class_ if standing.grade is not None]
    misconceptions = seen_misconceptions(release, attempted)
    most = release.assignment.max_points
    return template("report.html", Path(__file__).with_name("templates")).render(
        title=release.assignment.settings.title,
        roster_size=len(class_),
        handed_in={result.student for result in results},
        attempted=len(attempted),
        finished=len(scores),
        most=most,
        quartiles=np.percentile(scores, [25, 50, 75]).round(1).tolist() if scores else None,
        histogram=_histogram(scores, most) if scores and most else None,
        parts=list(marks.part_figures()),
        misconceptions=misconceptions,
        titles={seen.known.code: seen.known.title for seen in misconceptions},
        hard_variants=marks.hard_variants(),
        min_group=MIN_GROUP,
        concerns=[(kind, list(group)) for kind, group in groupby(concerns, lambda concern: concern.kind)],
        like_the_model=sum(pair.other == MODEL for pair in similar.pairs),
        rows=[_row(standing) for standing in class_],
    )


def _histogram(scores: Sequence[float], most: float) -> Plot:
    counts, edges = np.histogram(np.minimum(scores, most), bins=10, range=(0, most))
    return Plot("Scores", "points", "students", (series("", "bars", counts, (edges[:-1] + edges[1:]) / 2),))


def _row(standing: Standing) -> list[object]:
    result = standing.result
    return [
        standing.student.id,
        standing.student.name,
        result.score if result else None,
        standing.state,
        standing.lateness.days or None,
        ", ".join(result.mistakes) if result else "",
        result is not None,
    ]
