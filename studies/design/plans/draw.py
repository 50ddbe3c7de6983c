"""A plan: the layout, filled with items and shuffled, with training in front and gold checks mixed in."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import cycle, islice
from random import Random

from studies.design.plans.layout import lay_out
from studies.design.plans.parts import even_split
from studies.design.plans.pool import Pool, divide, items_of, stream, take_stock
from studies.design.plans.types import BlockPlan, Plan, PlanItem, SeatPlan
from studies.design.spec import Spec


def make_plan(spec: Spec, items: Iterable[PlanItem]) -> Plan:
    """A pure function of the settings, their seed and the items' names."""
    pool = divide(spec, take_stock(items, spec.seed))
    return [fill_seat(spec, pool, seat) for seat in lay_out(spec, len(pool.free)).seats]


def fill_seat(spec: Spec, pool: Pool, seat: SeatPlan) -> SeatPlan:
    chance = stream(spec.seed, f"seat {seat.number}")
    gold = cycle(chance.sample(pool.gold, len(pool.gold)))
    blocks = [_fill_block(spec, pool, block, gold, chance) for block in seat.blocks]
    return replace(seat, blocks=[*training_blocks(spec, pool, seat), *blocks])


def _fill_block(
    spec: Spec, pool: Pool, block: BlockPlan, gold: Iterator[PlanItem], chance: Random
) -> BlockPlan:
    size = spec.passage_in(block.condition)
    runs = [[item.id for item in items_of(pool.free[unit], size)] for unit in block.items]
    checks = {item.id for item in islice(gold, spec.gold.per_block if block.kind == "main" else 0)}
    runs += [[item.id] for item in pool.gold if item.id in checks]
    chance.shuffle(runs)
    items = [item for run in runs for item in run]
    return replace(block, items=items, checks=[place for place, item in enumerate(items) if item in checks])


def training_blocks(spec: Spec, pool: Pool, seat: SeatPlan) -> list[BlockPlan]:
    """One short block for each part, so that the rater has tried every mode before the clock counts."""
    kind = spec.training_in(seat.blocks[0].condition)
    if kind == "none" or not pool.training:
        return []
    first_of_part = {block.part: block for block in reversed(seat.blocks) if block.kind == "main"}
    models = [first_of_part[part] for part in sorted(first_of_part)]
    if kind != "practice":
        # Teaching only the concept that happens to come first would favour it.
        models = [_all_active(spec, block) for block in models]
        models = list({(tuple(block.shown), block.max_labels): block for block in models}.values())
    models = models[: len(pool.training)]
    return [
        replace(
            model,
            number=place - len(models),
            part=0,
            kind="training",
            training=kind,
            subset="",
            items=[pool.training[index].id for index in share],
        )
        for place, (model, share) in enumerate(
            zip(models, even_split(len(pool.training), len(models)), strict=True), 1
        )
    ]


def _all_active(spec: Spec, block: BlockPlan) -> BlockPlan:
    concepts = range(len(spec.concepts)) if block.condition else block.shown
    if len(concepts) == len(block.concepts):
        return block
    return replace(block, shown=concepts, concepts=concepts, min_labels=0, max_labels=None)
