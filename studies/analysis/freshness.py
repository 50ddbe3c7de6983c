"""Whether a study has moved on since an analysis of it."""

import hashlib
from importlib.metadata import version

from studies.analysis.labels import threshold_of
from studies.analysis.models import Analysis
from studies.design.models import Study
from studies.rating.models import State, Visit


def marks_of(study: Study) -> dict[str, object]:
    """Taken before a snapshot, so that whatever arrives during it counts as newer."""
    roster, seen = _roster(study)
    models = list(study.model_raters.values_list("id", flat=True))
    return {
        "roster": roster,
        "seen": seen,
        "visits": _visits(study),
        "settings": _settings(study),
        "models": models,
    }


def has_newer_answers(analysis: Analysis) -> bool:
    """Also true once a rater has been excluded, included or withdrawn, or has answered the survey."""
    marks, (roster, seen) = analysis.marks, _roster(analysis.study)
    if roster != marks.get("roster"):
        return True
    # Counting visits is the slow part, and no visit arrives without its rater being seen.
    return bool(seen != marks["seen"] and _visits(analysis.study) != marks["visits"])


def is_current(analysis: Analysis) -> bool:
    """Whether analysing again would give the same results."""
    return not has_newer_answers(analysis) and analysis.marks["settings"] == _settings(analysis.study)


def _roster(study: Study) -> tuple[str, str]:
    raters = study.raters.exclude(state=State.WAITING).order_by("id")
    rows = list(raters.values_list("id", "exclusion", "state", "survey", "last_seen_at"))
    changed = [
        (pk, exclusion, state == State.WITHDRAWN, survey)
        for pk, exclusion, state, survey, _ in rows
        if exclusion or survey or state == State.WITHDRAWN
    ]
    return _digest(changed), _digest([(row[0], row[-1]) for row in rows])


def _visits(study: Study) -> int:
    return Visit.objects.filter(block__seat__study=study, block__number__gt=0).count()


def _settings(study: Study) -> str:
    models = list(study.model_raters.values_list("id", "name", "in_labels"))
    states = list(study.raters.exclude(state=State.WAITING).order_by("id").values_list("state", flat=True))
    return _digest([study.spec.model_dump(), threshold_of(study), models, states, version("raterlab")])


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]
