"""Whether the ratings can tell the classes apart at all, and whether they do so well enough to trust."""

import math

import numpy as np

from agreement.arrays import Floats, sums
from agreement.latent.responses import Responses

FEW_IN_A_CLASS = 10
FEW_INFORMATIVE = 30
WEAK_GAIN = 12
"""In log-likelihood over a single class."""


def refusal(responses: Responses, classes: int, *, distinct_raters: bool) -> str | None:
    """Why no amount of such ratings would identify the model."""
    if classes == 1:
        return None
    labels, most = len(responses.labels_used), responses.most_ratings
    if labels == 1:
        return "Every rating has the same label, so there are no classes to tell apart."
    needed = ratings_needed(classes, labels, distinct_raters=distinct_raters)
    if most < needed:
        return (
            f"{classes} classes are not identified by fewer than {needed} ratings per item, and no item has "
            f"more than {most}."
        )
    if (items := int(responses.weights.sum())) < classes:
        return f"{classes} classes need at least as many items, not {items}."
    return None


def ratings_needed(classes: int, labels: int, *, distinct_raters: bool) -> int:
    """The fewest ratings of an item whose possible patterns outnumber the parameters.

    Two ratings never suffice, however many the labels: a two-way table factorises in many ways.
    """
    count = 3
    while True:
        patterns = labels**count if distinct_raters else math.comb(count + labels - 1, count)
        parameters = classes * (labels - 1) * (count if distinct_raters else 1) + classes - 1
        # Goodman (1974): three classes of four yes-or-no ratings pass the count, yet are not identified.
        if patterns > parameters and not (distinct_raters and (classes, labels, count) == (3, 2, 4)):
            return count
        count += 1


def one_class_log_likelihood(responses: Responses) -> float:
    counts = np.asarray(responses.transposed @ responses.weights)
    totals = sums(responses.rater, counts, 0)
    return float(counts @ np.log(counts / totals[responses.rater]))


def caution(responses: Responses, shares: Floats, gain: float, *, boundary: bool) -> str | None:
    """Why the estimates and their intervals are not to be trusted. `gain` is over a single class."""
    weights = responses.weights
    if (smallest := weights.sum() * shares.min()) < FEW_IN_A_CLASS:
        return (
            f"The smallest class holds about {smallest:.0f} of the {weights.sum():,.0f} items. "
            f"Estimates need at least {FEW_IN_A_CLASS}."
        )
    if (informative := weights[responses.patterns.tally.size >= 3].sum()) < FEW_INFORMATIVE:
        return f"Only {informative:.0f} items have the three ratings that it takes to tell classes apart."
    if gain < WEAK_GAIN:
        return "Raters agree little more than by chance, so the classes are hard to tell apart."
    if boundary:
        return "The fit lies on the boundary: some answer is estimated never to occur in one of the classes."
    return None
