"""A study's labels: an analysis's probabilities, cut at a threshold and overruled by decisions."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from uuid import UUID

import numpy as np
import orjson
from django.db import transaction

from agreement.arrays import spans
from studies.analysis.models import Analysis, StoredSheet, Threshold
from studies.analysis.results.answers import Numbers, Records
from studies.analysis.results.document import LabelCounts
from studies.analysis.results.labels import (
    LABEL,
    THRESHOLDS,
    Sheet,
    count_sheet,
    is_usable,
    label_counts,
    likelier,
    source_of,
)
from studies.analysis.results.snapshot import DEFAULT_THRESHOLD, NOT_RATED
from studies.design.access import Visitor, log
from studies.design.models import Study
from studies.errors import InputError

ADJUDICATED = "adjudicated"
# `probability` is that of the concept applying, and `row` the place in the sheet if there are `ratings`.
FINAL = np.dtype([("item", "i8"), ("probability", "f8"), ("ratings", "i4"), ("decided", "?"), ("row", "i4")])


class LabelledItem(NamedTuple):
    """The lists run over the concepts. A label is 1, 0, or -1 where it is uncertain or was not rated."""

    id: int
    labels: list[int]
    soft_labels: list[float]
    sources: list[str]
    ratings: list[tuple[int, str, int]]
    """Concept index, rater's name and value."""


class ConceptCounts(NamedTuple):
    concept: int
    counts: LabelCounts
    decided: int


def threshold_of(study: Study) -> float:
    return Threshold.objects.filter(study=study).values_list("value", flat=True).first() or DEFAULT_THRESHOLD


def parse_threshold(text: str | float) -> float:
    try:
        threshold = float(text)
    except ValueError:
        threshold = 0
    if threshold not in THRESHOLDS:
        raise InputError("The threshold runs from 0.5 to 0.99, in steps of 0.01.", field="threshold")
    return threshold


@transaction.atomic
def set_threshold(*, study: Study, threshold: float, actor: Visitor | None = None) -> None:
    Threshold.objects.update_or_create(study=study, defaults={"value": parse_threshold(threshold)})
    log(study=study, actor=actor, action=f"set the threshold for labels to {threshold:.0%}")


@transaction.atomic
def adjudicate(
    *, study: Study, item_id: int, concept: int, value: bool | None, actor: Visitor | None = None
) -> None:
    """A value of None takes the decision back."""
    item = study.items.filter(pk=item_id).only("name").first()
    if item is None or not 0 <= concept < len(study.spec.concepts):
        raise InputError("The study has no such item or concept.")
    if value is None:
        study.decisions.filter(item=item, concept=concept).delete()
    else:
        made = {"value": value, "by_id": actor.pk if actor else None}
        study.decisions.update_or_create(item=item, concept=concept, defaults=made)
    ruling = {True: "yes", False: "no", None: "taken back"}[value]
    detail = f"{study.spec.concepts[concept].name} in {item.name}: {ruling}"
    log(study=study, actor=actor, action="adjudicated a label", detail=detail)


def store_sheet(*, analysis_id: int, concept: int, sheet: Sheet) -> None:
    probability = np.ascontiguousarray(sheet.rows["probability"])
    counts = [count_sheet(probability, threshold) for threshold in THRESHOLDS]
    row = StoredSheet(
        analysis_id=analysis_id,
        concept=concept,
        rated=len(sheet.rows),
        disputed=sheet.disputed,
        counts_json=orjson.dumps(
            [(c["usable"], c["positive"], c["expected_errors"]) for c in counts]
        ).decode(),
        rows=sheet.rows.tobytes(),
        votes=sheet.votes.tobytes(),
    )
    StoredSheet.objects.bulk_create([row], ignore_conflicts=True)


def sheet_rows(analysis: Analysis, concept: int) -> Records:
    """A sheet without its votes."""
    return np.frombuffer(analysis.sheets.values_list("rows", flat=True).get(concept=concept), LABEL)


def counts_at(analysis: Analysis, threshold: float) -> list[ConceptCounts]:
    """Reads only the sheets of concepts whose decisions have changed, so it is quick at any size."""
    decisions: defaultdict[int, dict[int, bool]] = defaultdict(dict)
    for concept, item, value in analysis.study.decisions.values_list("concept", "item", "value"):
        decisions[concept][item] = value
    found = []
    for concept, rated, stored in analysis.sheets.values_list("concept", "rated", "counts_json"):
        usable, positive, errors = orjson.loads(stored)[THRESHOLDS.index(threshold)]
        uncertain, decided = rated - usable, decisions[concept]
        if decided:
            overruled = _probabilities(analysis, analysis.study.key, concept, frozenset(decided))
            before = count_sheet(overruled, threshold)
            usable += len(decided) - before["usable"]
            positive += sum(decided.values()) - (before["positive"] or 0)
            uncertain -= before["uncertain"]
            errors = max(errors - before["expected_errors"], 0)
        counts = label_counts(threshold, usable, positive, uncertain, errors)
        found.append(ConceptCounts(concept, counts, len(decided)))
    return found


@lru_cache(maxsize=1024)
def _probabilities(analysis: Analysis, study_key: UUID, concept: int, items: frozenset[int]) -> Numbers:
    """The study's key tells apart analyses that have the same id in a restored database."""
    rows = sheet_rows(analysis, concept)
    found: Numbers = rows["probability"][np.isin(rows["item"], list(items))]
    return found


def final_labels(study: Study, concept: int, rows: Records) -> Records:
    """A sheet's rows in the order of the items, with the decisions in place of what they overrule."""
    decisions = np.array(list(study.decisions.filter(concept=concept).values_list("item", "value")), np.int64)
    decided, value = decisions.reshape(-1, 2).T
    items = np.sort(np.concatenate([rows["item"], np.setdiff1d(decided, rows["item"], assume_unique=True)]))
    final = np.zeros(len(items), FINAL)
    final["item"] = items
    rated, ruled = np.searchsorted(items, rows["item"]), np.searchsorted(items, decided)
    final["probability"][rated], final["ratings"][rated] = rows["probability"], rows["ratings"]
    final["row"][rated] = np.arange(len(rows))
    final["probability"][ruled], final["decided"][ruled] = value, True
    return final


def sources_of(final: Records, threshold: float, *, simulated: bool) -> list[str]:
    names = [source_of(usable=usable, simulated=simulated) for usable in (False, True)] + [ADJUDICATED]
    usable = is_usable(likelier(final["probability"])[1], threshold)
    return [names[code] for code in np.where(final["decided"], 2, usable).tolist()]


def labelled_items(analysis: Analysis, threshold: float) -> Iterator[LabelledItem]:
    """Every item that was rated or adjudicated, by rising id."""
    study = analysis.study
    sheets = [stored.sheet for stored in analysis.sheets.all()]
    finals = [final_labels(study, concept, sheet.rows) for concept, sheet in enumerate(sheets)]
    items = np.unique(np.concatenate([final["item"] for final in finals]))
    for start in range(0, len(items), 1000):
        ids, width = items[start : start + 1000].tolist(), len(sheets)
        batch = {
            i: LabelledItem(i, [NOT_RATED] * width, [float(NOT_RATED)] * width, [""] * width, []) for i in ids
        }
        for concept, (sheet, final) in enumerate(zip(sheets, finals, strict=True)):
            part = final[slice(*np.searchsorted(final["item"], [ids[0], ids[-1] + 1]))]
            label, confidence = likelier(part["probability"])
            hard = np.where(is_usable(confidence, threshold), label, NOT_RATED).tolist()
            sources = sources_of(part, threshold, simulated=study.simulated)
            for item, probability, one, source in zip(
                part["item"].tolist(), part["probability"].tolist(), hard, sources, strict=True
            ):
                _, labels, soft_labels, own_sources, _ = batch[item]
                labels[concept], soft_labels[concept], own_sources[concept] = one, probability, source
            votes = sheet.votes[spans(sheet.starts[part["row"]], part["ratings"])].tolist()
            for item, (rater, vote) in zip(part["item"].repeat(part["ratings"]).tolist(), votes, strict=True):
                batch[item].ratings.append((concept, analysis.voters[rater], vote))
        yield from batch.values()
