"""Answers as columns of integer codes, and the judgements that they hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agreement import Ratings
from studies.analysis.results.document import Mode

Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]
Numbers = NDArray[np.float64]
Records = NDArray[np.void]
Kind = Literal["main", "repeat", "follow-up"]

# `task` and `ticked` index the lists of `Answers`. `seconds` is NaN where a file does not tell.
ANSWER = np.dtype([("item", "i4"), ("rater", "i4"), ("task", "i4"), ("ticked", "i4"), ("seconds", "f8")])


@dataclass(frozen=True)
class Task:
    """What a block asked. Agreement reads `main` tasks, and labels read `follow-up` ones as well."""

    concepts: tuple[int, ...]
    mode: Mode
    kind: Kind = "main"
    condition: str = ""


class Judgements(NamedTuple):
    """The ratings of one concept, a row each. `label` is 1 or 0."""

    item: Codes
    rater: Codes
    label: Codes
    task: Codes

    @staticmethod
    def joined(parts: "Sequence[Judgements]") -> "Judgements":
        return Judgements(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Mask | Codes) -> "Judgements":
        return Judgements(*(column[rows] for column in self))

    def ratings(self) -> Ratings:
        """Of a concept. Items and raters are named by their codes."""
        return Ratings.from_codes(self.item, self.rater, self.label, categories=(0, 1))


@dataclass(frozen=True, eq=False)
class Answers:
    """A row for each rater, block and item. `sets` holds the distinct sets of ticked concepts."""

    rows: Records
    tasks: Sequence[Task]
    sets: Sequence[tuple[int, ...]]
    concepts: int

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def item(self) -> Codes:
        return self.rows["item"].astype(np.intp)

    @cached_property
    def rater(self) -> Codes:
        return self.rows["rater"].astype(np.intp)

    @cached_property
    def task(self) -> Codes:
        return self.rows["task"].astype(np.intp)

    @cached_property
    def ticked(self) -> Codes:
        return self.rows["ticked"].astype(np.intp)

    @cached_property
    def seconds(self) -> Numbers:
        return self.rows["seconds"].astype(np.float64)

    @cached_property
    def active(self) -> Mask:
        """Shape (concepts, tasks)."""
        return membership([task.concepts for task in self.tasks], self.concepts)

    @cached_property
    def holds(self) -> Mask:
        """Shape (concepts, sets)."""
        return membership(self.sets, self.concepts)

    @cached_property
    def widths(self) -> Codes:
        """How many judgements each answer holds."""
        return np.array([len(task.concepts) for task in self.tasks], np.intp)[self.task]

    @property
    def all_at_once(self) -> bool:
        """Whether each answer is a set out of all the concepts."""
        return self.concepts > 1 and bool((self.widths == self.concepts).all())

    def tasks_where(self, test: Callable[[Task], bool]) -> Mask:
        return np.fromiter(map(test, self.tasks), np.bool_, len(self.tasks))

    def take(self, rows: Mask | Codes) -> "Answers":
        return replace(self, rows=self.rows[rows])

    def where(self, test: Callable[[Task], bool]) -> "Answers":
        kept = self.tasks_where(test)
        return self if kept.all() else self.take(kept[self.task])

    def of_kind(self, *kinds: Kind) -> "Answers":
        return self.where(lambda task: task.kind in kinds)

    def judgements(self, concept: int) -> Judgements:
        """Seen and left unticked is a no. Where the concept was not active there is no row."""
        asked = self.active[concept]
        rows = slice(None) if asked.all() else np.flatnonzero(asked[self.task])
        label = self.holds[concept].astype(np.intp)[self.ticked[rows]]
        return Judgements(self.item[rows], self.rater[rows], label, self.task[rows])


def membership(sets: Sequence[Sequence[int]], members: int) -> Mask:
    """Shape (members, sets)."""
    table = np.zeros((members, len(sets)), np.bool_)
    sizes = np.fromiter(map(len, sets), np.intp, len(sets))
    held = np.fromiter((member for one in sets for member in one), np.intp)
    table[held, np.repeat(np.arange(len(sets)), sizes)] = True
    return table


def answer_rows(item: Codes, rater: Codes, task: Codes, ticked: Codes, seconds: Numbers) -> Records:
    rows = np.empty(len(item), ANSWER)
    for name, column in zip(ANSWER.names or (), (item, rater, task, ticked, seconds), strict=True):
        rows[name] = column
    return rows


def distinct(codes: Codes) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


def groups_of(codes: Codes) -> dict[int, Codes]:
    """The rows of each code that occurs, in rising order of both."""
    order = np.argsort(codes, kind="stable")
    found, starts = np.unique(codes[order], return_index=True)
    return dict(zip(found.tolist(), np.split(order, starts[1:]), strict=False))
