"""Ratings whose errors go together are worth fewer than their number, so the evidence is discounted."""

import numpy as np

from agreement.aggregation.votes import Votes
from agreement.arrays import Floats, quotient, sums


def tempered(votes: Votes, posterior: Floats) -> Floats:
    """Divides each item's log odds by its design effect (Kish 1965). No label changes its rank."""
    effect = 1 + (votes.size - 1) * error_correlation(votes, posterior)
    softened: Floats = posterior ** (1 / effect[:, None])
    softened /= np.einsum("il->i", softened)[:, None]
    return softened


def error_correlation(votes: Votes, posterior: Floats) -> float:
    """Between two raters of one item being wrong, beyond what their accuracy on its label explains."""
    together = apart = 0.0
    for label, probability in enumerate(posterior.T):
        right, weight = votes.label == label, probability[votes.item]
        accuracy = quotient(sums(votes.rater, weight * right, 0), sums(votes.rater, weight, 0))
        surprise = right - accuracy[votes.rater]
        squares = sums(votes.item, surprise**2, 0)
        together += probability @ (sums(votes.item, surprise, 0) ** 2 - squares)
        apart += probability @ (squares * (votes.size - 1))
    # One made-up pair of independent errors keeps a handful of slips from passing for a pattern.
    return max(float(together / (apart + 1)), 0)
