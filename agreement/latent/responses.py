"""Ratings as latent class models see them: how often each distinct pattern holds each feature.

A feature is a label from one rater. Interchangeable raters count as one rater who rates again and again.
Only features that occur are held, so memory grows with the ratings and not with raters times labels.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from agreement.arrays import Codes, Floats, distinct, narrow, run_starts
from agreement.ratings import Ratings
from agreement.tally import Patterns

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array

DENSE_CELLS = 20_000


@dataclass(frozen=True, eq=False)
class Responses:
    patterns: Patterns
    rater: Codes
    """Of each feature, rising from 0 without a gap."""
    label: Codes

    @staticmethod
    def of(ratings: Ratings, *, distinct_raters: bool) -> "Responses":
        keys, labels = ratings.label_codes, len(ratings.categories)
        raters, most = 1, len(ratings)
        if distinct_raters:
            keys, raters = ratings.rater_codes * labels + keys, len(ratings.raters)
            most = 1 if ratings.later is None else most
        found, feature = distinct(keys, raters * labels)
        patterns = Patterns.of(ratings.item_codes, feature, len(ratings.items), len(found), most)
        return Responses(patterns, *np.divmod(found, labels))

    @property
    def weights(self) -> Floats:
        return self.patterns.frequency

    @cached_property
    def matrix(self) -> "Floats | csr_array[np.float64]":
        """Shape (patterns, features)."""
        tally = self.patterns.tally
        if tally.rows * tally.labels <= DENSE_CELLS:
            return tally.dense()
        from scipy.sparse import csr_array

        cells = len(tally.count)
        label, starts = narrow(tally.label, cells), narrow(np.append(tally.start, cells), cells + 1)
        return csr_array((tally.count, label, starts), shape=(tally.rows, tally.labels))

    @cached_property
    def transposed(self) -> "Floats | csc_array[np.float64]":
        return self.matrix.T

    @cached_property
    def most_ratings(self) -> int:
        return int(self.patterns.tally.size.max())

    @cached_property
    def first_of_rater(self) -> Codes:
        return np.flatnonzero(run_starts(self.rater))

    @cached_property
    def labels_used(self) -> Codes:
        return np.unique(self.label)
