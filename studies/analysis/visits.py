"""Reads a study's visits a few blocks at a time, and boils them down to answers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from studies.analysis.results.answers import Kind, Records
from studies.design.models import Block, Item, Study
from studies.rating.models import Rater, State, Visit

BATCH_ITEMS = 10_000
BATCH_BLOCKS = 900

# `ticked` stays JSON text, so that each distinct answer is parsed once.
_SHARED = [("rater", "i8"), ("block", "i8"), ("position", "i8"), ("item", "i8"), ("ticked", "O")]
VISIT = np.dtype([*_SHARED, ("answers", "?"), ("skipped", "?"), ("time_ms", "i8"), ("made_at", "i8")])
ANSWERED = np.dtype([*_SHARED, ("time_ms", "i8"), ("first_time_ms", "i8"), ("visits", "i8")])


class BlockRow(NamedTuple):
    id: int
    seat: int
    group: int
    round: int
    number: int
    part: int
    stored_kind: str
    subset: str
    condition: str
    concepts: list[int]
    checks: list[int]
    length: int

    @property
    def kind(self) -> Kind:
        if self.stored_kind == "repeat":
            return "repeat"
        return "follow-up" if self.round else "main"


class Batch(NamedTuple):
    """`visits` is in the order of seat, rater, block, position and time."""

    blocks: dict[int, BlockRow]
    visits: Records

    def item_names(self) -> dict[int, str]:
        shown = Visit.objects.filter(block__in=self.blocks).values("item")
        return dict(Item.objects.filter(id__in=shown).values_list("id", "name"))


def counted_raters(study: Study) -> QuerySet[Rater]:
    """Those whose answers reach the results."""
    return study.raters.filter(exclusion="").exclude(state=State.WITHDRAWN).order_by("seat__number", "id")


def blocks_of(study: Study) -> list[BlockRow]:
    """All blocks after training, in the order of the plan."""
    blocks = Block.objects.filter(seat__study=study).exclude(kind="training")
    seat = ("seat__number", "seat__group", "seat__round")
    own = ("number", "part", "kind", "subset", "condition", "concepts", "checks", "length")
    return list(map(BlockRow._make, blocks.order_by("seat__number", "number").values_list("id", *seat, *own)))


def visit_batches(blocks: list[BlockRow]) -> Iterator[Batch]:
    """No query stays open between batches, so a slow download holds nothing up."""
    batch: dict[int, BlockRow] = {}
    items = 0
    for block in blocks:
        batch[block.id] = block
        items += block.length
        if items >= BATCH_ITEMS or len(batch) >= BATCH_BLOCKS or block is blocks[-1]:
            yield Batch(batch, _visits_in(batch))
            batch, items = {}, 0


def _visits_in(blocks: dict[int, BlockRow]) -> Records:
    rows = Visit.objects.filter(block__in=blocks).order_by("id")
    text = Cast("ticked", TextField())
    columns = ("rater", "block", "position", "item", text, "answers", "skipped", "time_ms", "made_at")
    visits = np.array(list(rows.values_list(*columns)), VISIT)
    ids = np.array(sorted(blocks))
    seat, number = np.array([(blocks[one].seat, blocks[one].number) for one in ids.tolist()])[
        np.searchsorted(ids, visits["block"])
    ].T
    # The sort is stable, so ids decide between visits that were made at the same moment.
    return visits[np.lexsort((visits["made_at"], visits["position"], number, visits["rater"], seat))]


def answers_in(batch: Batch, raters: list[int]) -> Records:
    """The answers of these raters, without gold items. The time of an answer is that of all its looks."""
    visits = batch.visits
    gold = [block.id << 32 | position for block in batch.blocks.values() for position in block.checks]
    is_gold = np.isin(visits["block"] << 32 | visits["position"], gold)
    visits = visits[np.isin(visits["rater"], raters) & ~visits["skipped"] & ~is_gold]
    if not len(visits):
        return np.empty(0, ANSWERED)
    moved = [visits[name][1:] != visits[name][:-1] for name in ("rater", "block", "position")]
    starts = np.flatnonzero(np.r_[True, np.logical_or.reduce(moved)])
    last = np.maximum.reduceat(np.where(visits["answers"], np.arange(len(visits)), -1), starts)
    answers = np.empty(len(starts), ANSWERED)
    for name, _ in _SHARED:
        answers[name] = visits[name][last]
    answers["time_ms"] = np.add.reduceat(visits["time_ms"], starts)
    answers["first_time_ms"] = visits["time_ms"][starts]
    answers["visits"] = np.diff(starts, append=len(visits))
    answered: Records = answers[last >= 0]
    return answered
