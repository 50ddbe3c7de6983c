"""A seat's blocks in the form that saving and showing need. Launch freezes them, so they are read once."""

from array import array
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from uuid import UUID

from studies.design.models import Block, Study
from studies.design.plans.types import BlockPlan
from studies.design.seats import BLOCK_FIELDS

DAY_MS = 86_400_000


@dataclass(frozen=True)
class Course:
    """What one seat goes through. Both dicts are keyed by block number, in the order of the plan."""

    blocks: dict[int, BlockPlan]
    block_ids: dict[int, int]
    exclusive: frozenset[int]
    pass_mark: float | None

    @property
    def first(self) -> BlockPlan:
        return next(iter(self.blocks.values()))

    def after(self, number: int | None) -> BlockPlan | None:
        return self.first if number is None else self.blocks.get(number + 1)

    def fault_in(self, block: BlockPlan, ticked: Collection[int], *, answers: bool) -> str:
        """Why these ticks cannot stand in this block, or nothing."""
        if any(concept not in block.concepts for concept in ticked):
            return "A ticked concept is not active in this block."
        if block.max_labels is not None and len(ticked) > block.max_labels:
            return f"This block takes at most {block.max_labels} of the concepts."
        if len(ticked) > 1 and not self.exclusive.isdisjoint(ticked):
            return "A concept that excludes all others is ticked with another."
        if answers and len(ticked) < block.min_labels:
            return f"This block needs at least {block.min_labels} of the concepts."
        return ""


@lru_cache(maxsize=2048)
def course_of(study_key: UUID, seat_id: int) -> Course:
    """The study's key keeps a restored or emptied database, which reuses ids, from meeting stale entries."""
    spec = Study.objects.get(key=study_key).spec
    blocks, ids = {}, {}
    for row in Block.objects.filter(seat_id=seat_id).order_by("number").values("id", *BLOCK_FIELDS):
        block = BlockPlan(**{name: row[name] for name in BLOCK_FIELDS})
        blocks[block.number], ids[block.number] = replace(block, items=array("q", block.items)), row["id"]
    exclusive = frozenset(index for index, concept in enumerate(spec.concepts) if concept.exclusive)
    graded = any(block.training == "feedback" for block in blocks.values())
    return Course(blocks, ids, exclusive, spec.training.pass_mark if graded else None)


def judged_concepts(blocks: Collection[BlockPlan]) -> list[int]:
    """The concepts that a seat is asked about after training."""
    return sorted({concept for block in blocks if block.kind != "training" for concept in block.concepts})


def gold_ticks(gold: Sequence[str], names: Sequence[str], block: BlockPlan) -> list[int]:
    """The right answer in a block, from the names of the concepts that apply to an item."""
    return sorted(concept for concept in block.concepts if names[concept] in gold)
