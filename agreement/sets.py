"""Distances between sets of labels. They depend only on the sizes of two sets and of their overlap."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, combinations
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agreement.arrays import Codes, Floats, distinct, spans, sums
from agreement.coding import encode, on_scale
from agreement.distances import MATRIX_LABELS, Tabulated, pair_count
from agreement.tally import Tally

Measure = Callable[[Codes, Codes, Codes], Floats]
"""From the sizes of two sets and of their intersection."""

LARGEST_EXPANDED = 12
"""Sets up to this size may be expanded into their subsets."""


def jaccard(first: Codes, second: Codes, shared: Codes) -> Floats:
    union = first + second - shared
    return (union - shared) / np.maximum(union, 1)


def masi(first: Codes, second: Codes, shared: Codes) -> Floats:
    """Passonneau (2006). The Jaccard index counts in thirds: 3 if equal, 2 if nested, 1 if overlapping."""
    thirds = 1 + (shared == first).astype(np.intp) + (shared == second)
    return 1 - (1 - jaccard(first, second, shared)) * thirds / 3


def overlap(first: Codes, second: Codes, shared: Codes) -> Floats:
    return shared.astype(np.float64)


def as_set(label: Any) -> frozenset[Any]:
    return frozenset(label if isinstance(label, frozenset | tuple) else (label,))


def memberships(categories: Sequence[Any]) -> tuple[Sequence[Any], Tally]:
    """The members of the labels, and a row per label that counts its members. A plain label is its own."""
    sets = list(map(as_set, categories))
    row = np.arange(len(sets)).repeat(list(map(len, sets)))
    if not any(isinstance(label, frozenset | tuple) for label in categories):
        return categories, Tally.of(row, row, len(sets), len(sets))
    names, codes = on_scale(encode(chain.from_iterable(sets)), None)
    named = codes >= 0
    return names, Tally.of(row[named], codes[named], len(sets), len(names))


class SetDistance(Tabulated):
    def __init__(self, measure: Measure, categories: Sequence[Any]) -> None:
        self.labels, self.measure = len(categories), measure
        self.members = memberships(categories)[1]
        self.size = self.members.width

    def between(self, first: Codes, second: Codes) -> Floats:
        return self.measure(self.size[first], self.size[second], self._shared(first, second))

    def _shared(self, first: Codes, second: Codes) -> Codes:
        if self.members.labels <= 64:
            return np.bitwise_count(self._bits[first] & self._bits[second]).astype(np.intp)
        mine = self.members.take(first)
        found = self.members.holds(second[mine.row], mine.label)
        return np.bincount(mine.row[found], minlength=len(first))

    @cached_property
    def _bits(self) -> NDArray[np.uint64]:
        bits = np.zeros(self.labels, np.uint64)
        np.add.at(bits, self.members.row, np.uint64(1) << self.members.label.astype(np.uint64))
        return bits

    def toward(self, tally: Tally) -> Floats:
        largest = int(self.size.max(initial=0))
        if self.labels > MATRIX_LABELS and largest <= LARGEST_EXPANDED:
            expanded = (1 << self.size[tally.label]).sum() * (largest + 3)
            if expanded < pair_count(tally):
                return self._toward_by_subsets(tally)
        return super().toward(tally)

    def _toward_by_subsets(self, tally: Tally) -> Floats:
        """Two sets with c members in common share C(c, j) subsets of j members.

        So any function of c is a weighted count of shared subsets, with its forward differences as the
        weights, and a row of many small sets costs their subsets, not their pairs.
        """
        names, orders, subsets = self._subsets
        size, many = self.size[tally.label], 1 << self.size
        entries = spans((np.cumsum(many) - many)[tally.label], many[tally.label])
        cell = np.arange(len(size)).repeat(many[tally.label])
        keys, slot = distinct(tally.row[cell] * subsets + names[entries], tally.rows * subsets)
        own, order, count = size[cell], orders[entries], tally.count[cell]
        result = np.zeros(len(cell))
        for other in np.unique(size).tolist():
            holders = sums(slot, count * (own == other), len(keys))
            result += self._differences(other)[own, order] * holders[slot]
        return np.where(tally.width[tally.row] > 1, sums(cell, result, len(size)), self._alone(tally))

    def _alone(self, tally: Tally) -> Floats:
        return self.between(tally.label, tally.label) * tally.count

    def _differences(self, other: int) -> Floats:
        """Shape (own size, j): the jth forward difference of the measure in the size of the overlap."""
        steps = range(LARGEST_EXPANDED + 1)
        own, shared = np.indices((len(steps), len(steps)))
        values = self.measure(own, np.full_like(own, other), np.minimum(shared, np.minimum(own, other)))
        return values @ np.array([[(-1) ** (j + c) * comb(j, c) for j in steps] for c in steps], np.float64)

    @cached_property
    def _subsets(self) -> tuple[Codes, Codes, int]:
        """For each label in turn, the codes of its subsets and their sizes; and the number of codes."""
        members = self.members.label.tolist()
        subsets = [
            subset
            for start, size in zip(self.members.start.tolist(), self.size.tolist(), strict=True)
            for order in range(size + 1)
            for subset in combinations(members[start : start + size], order)
        ]
        names, codes = encode(subsets)
        return codes, np.fromiter(map(len, subsets), np.intp), len(names)
