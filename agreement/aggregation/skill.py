"""Raters differ only in how often they are right. Takes time in proportion to the ratings, whatever the labels."""

from dataclasses import replace

import numpy as np

from agreement.aggregation.votes import PRIOR_RIGHT, PRIOR_WRONG, Votes, settle
from agreement.arrays import Floats, sums
from agreement.tally import Tally

SHRINKAGE = 2, 50
"""The crowd's accuracy counts toward a rater's as at least and at most so many ratings."""


def accuracy(votes: Votes, right: Floats) -> tuple[Floats, float]:
    """For each rating, how often its rater is right elsewhere; and how often the crowd is.

    `right` is the probability that each rating is right. Raters are shrunk toward the crowd by as much as
    their spread warrants (a beta prior, fitted by moments).
    """
    counted = votes.telling[votes.item]
    right = right * counted
    hits, tries = sums(votes.rater, right, 0), sums(votes.rater, counted, 0)
    total = max(float(tries.sum()), 1)
    crowd = float(hits.sum() + PRIOR_RIGHT) / (float(tries.sum()) + PRIOR_RIGHT + PRIOR_WRONG)
    noise = np.count_nonzero(tries) * (right @ right / total - (hits.sum() / total) ** 2)
    spread = max(((hits - tries * crowd) ** 2 / np.maximum(tries, 1)).sum() - noise, 0) / total
    weight = np.clip(crowd * (1 - crowd) / (spread + 1e-9) - 1, *SHRINKAGE)
    return (hits[votes.rater] - right + weight * crowd) / (tries[votes.rater] - counted + weight), crowd


def by_skill(votes: Votes) -> Tally:
    """The probability of each label that an item was given. The others share the rest equally."""
    tally, cell = votes.candidates

    def update(probability: Floats) -> Floats:
        right, _ = accuracy(votes, probability[cell])
        evidence = sums(cell, np.log(right * (votes.labels - 1) / (1 - right)), 0)
        top = np.maximum.reduceat(evidence, tally.start).clip(min=0)
        odds = np.exp(evidence - top[tally.row])
        total = sums(tally.row, odds, 0) + (votes.labels - tally.width) * np.exp(-top)
        return odds / total[tally.row]

    return replace(tally, count=settle(update, tally.count / tally.size[tally.row], tally.rows))
