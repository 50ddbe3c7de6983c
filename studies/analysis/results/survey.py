"""What raters said in the closing survey."""

from collections import Counter

import agreement
from studies.analysis.results.document import Difficulty, Survey, SurveyQuestion
from studies.analysis.results.estimates import Estimate, bare, plain
from studies.analysis.results.snapshot import Asked, Snapshot

DIFFICULTY_POINTS = 5
DIFFICULT_FROM = 4


def difficulty_of(snapshot: Snapshot, concept: int) -> Difficulty | None:
    points = [point for person in snapshot.people if (point := person.difficulty.get(str(concept)))]
    if not points:
        return None
    return {
        "counts": [points.count(point + 1) for point in range(DIFFICULTY_POINTS)],
        "mean": _mean_point(points, DIFFICULTY_POINTS),
        "share_difficult": sum(point >= DIFFICULT_FROM for point in points) / len(points),
    }


def survey_of(snapshot: Snapshot) -> Survey | None:
    responses = [person.survey for person in snapshot.people if person.survey is not None]
    if not responses:
        return None
    questions = [
        _question(asked, [answer for response in responses if (answer := response[place]) is not None])
        for place, asked in enumerate(snapshot.survey)
    ]
    return {"responses": len(responses), "questions": questions}


def _question(asked: Asked, answers: list[int | str]) -> SurveyQuestion:
    given, is_scale = Counter(answers), asked.kind == "scale"
    return {
        "text": asked.text,
        "kind": asked.kind,
        "responses": len(answers),
        "options": asked.options,
        "counts": [given[point if is_scale else option] for point, option in enumerate(asked.options, 1)],
        "mean": _mean_point(list(map(int, answers)), len(asked.options)) if is_scale and answers else None,
        # Sorted, so that their order does not say who wrote what.
        "texts": sorted(map(str, answers)) if asked.kind == "text" else [],
    }


def _mean_point(points: list[int], highest: int) -> Estimate:
    if len(points) < 2:
        return bare(points[0], "An interval needs two answers or more.")
    mean = plain(agreement.mean(points))
    mean["low"], mean["high"] = max(mean["low"] or 0, 1.0), min(mean["high"] or highest, float(highest))
    return mean
