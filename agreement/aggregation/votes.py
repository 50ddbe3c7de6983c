"""Ratings in order of item, with the sums that every model of the raters needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from agreement.arrays import Codes, Floats, batches, distinct, ordering, run_starts
from agreement.ratings import Ratings
from agreement.tally import Tally

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ROUNDS = 50
SETTLED = 4e-4
"""A model has settled once an item's probabilities move by less than this in a round, on average."""
PRIOR_RIGHT, PRIOR_WRONG = 4, 1
"""Before any evidence a rater counts as having been right four times and wrong once."""


@dataclass(frozen=True, eq=False)
class Votes:
    """`item`, `rater` and `label` have an entry per rating. Labels are places in `used`."""

    item: Codes
    rater: Codes
    label: Codes
    used: Codes

    @staticmethod
    def of(ratings: Ratings) -> "Votes":
        order = ordering(ratings.item_codes, len(ratings.items))
        used, label = distinct(ratings.label_codes[order], len(ratings.categories))
        rater = ratings.rater_codes[order] if ratings.has_raters else np.zeros(len(ratings), np.intp)
        return Votes(ratings.item_codes[order], rater, label, used)

    @property
    def labels(self) -> int:
        return len(self.used)

    @cached_property
    def size(self) -> Codes:
        return np.bincount(self.item)

    @cached_property
    def telling(self) -> Floats:
        """1 for each item that can show a rater to be right or wrong, and 0 for one with a lone rating."""
        return (self.size > 1).astype(np.float64)

    @cached_property
    def candidates(self) -> tuple[Tally, Codes]:
        """The labels that each item was given, and the cell of each rating."""
        return Tally.merge(self.item, self.label, np.ones(len(self.item)), len(self.size), self.labels)

    @cached_property
    def shares(self) -> Floats:
        """The vote, of shape (items, labels)."""
        return self.candidates[0].dense() / self.size[:, None]

    @cached_property
    def features(self) -> tuple[Codes, Codes, Codes]:
        """The rater and the label of each pair of them that occurs, and the pair of each rating."""
        span = (int(self.rater.max()) + 1) * self.labels
        found, feature = distinct(self.rater * self.labels + self.label, span)
        return found // self.labels, found % self.labels, feature

    def counts(self, members: Floats) -> tuple[Floats, Floats]:
        """From memberships (items, states), the expected ratings (features, states) and (raters, states)."""
        by_feature = self._by_feature @ members
        return by_feature, np.add.reduceat(by_feature, np.flatnonzero(run_starts(self.features[0])))

    def posterior(self, prior: Floats, chance: Callable[[slice], Floats]) -> Floats:
        """Shape (items, states). `chance` gives, for a slice of the ratings, their probability in each state."""
        logs = np.vstack([by_item @ np.log(chance(rows)) for rows, by_item in self._pieces]) + np.log(prior)
        # numpy reduces along a short last axis slowly.
        by_state = np.ascontiguousarray(logs.T)
        weights = np.exp(by_state - by_state.max(axis=0))
        return np.ascontiguousarray((weights / weights.sum(axis=0)).T)

    @cached_property
    def _by_feature(self) -> "csr_array[np.float64]":
        from scipy.sparse import csr_array

        cells = self.features[2], self.item
        return csr_array((np.ones(len(self.item)), cells), shape=(len(self.features[0]), len(self.size)))

    @cached_property
    def _pieces(self) -> "list[tuple[slice, csr_array[np.float64]]]":
        """Runs of whole items that fit the processor's cache, each with a matrix that sums by item."""
        from scipy.sparse import csr_array

        starts, pieces = np.append(0, self.size.cumsum()), []
        for items in batches(self.size, 4096):
            edges = starts[items.start : items.stop + 1]
            length = edges[-1] - edges[0]
            by_item = csr_array((np.ones(length), np.arange(length), edges - edges[0]))
            pieces.append((slice(edges[0], edges[-1]), by_item))
        return pieces


def settle(update: Callable[[Floats], Floats], start: Floats, items: int) -> Floats:
    now = start
    for _ in range(ROUNDS):
        before, now = now, update(now)
        if np.abs(now - before).sum() < SETTLED * items:
            break
    return now


def prior_answers(labels: int) -> Floats:
    """Made-up ratings of shape (label given, true label), for a rater of whom nothing is known."""
    return np.where(np.eye(labels, dtype=bool), PRIOR_RIGHT, PRIOR_WRONG / (labels - 1))
