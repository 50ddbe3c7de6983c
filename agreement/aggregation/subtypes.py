"""Errors go together: each label has subtypes of items, and raters treat each subtype in their own way.

The model is that of EBCC (Li, Rubinstein and Cohn 2019), fitted by the leave-one-out updates of `confusion`.
"""

from math import comb

import numpy as np

from agreement.aggregation.votes import Votes, prior_answers, settle
from agreement.arrays import Floats

SUBTYPES = 4
SUBTYPE_PRIOR = 0.1


def by_subtypes(votes: Votes) -> Floats:
    """Shape (items, labels)."""
    _, label_of, feature = votes.features
    made_up = prior_answers(votes.labels).repeat(SUBTYPES, axis=1)
    # So flexible a model could move a whole subtype to another label at no cost. The vote holds it in place.
    anchor = votes.telling @ votes.shares

    def update(posterior: Floats) -> Floats:
        members = posterior * votes.telling[:, None]
        given, met = votes.counts(members)
        given, met = given + made_up[label_of], met + made_up.sum(axis=0)
        sizes = (votes.telling @ posterior).reshape(-1, SUBTYPES) + SUBTYPE_PRIOR
        prior = sizes * (1 + anchor / sizes.sum(axis=1))[:, None]

        def chance(rows: slice) -> Floats:
            own = members.take(votes.item[rows], axis=0)
            return (given.take(feature[rows], axis=0) - own) / (met.take(votes.rater[rows], axis=0) - own)

        return votes.posterior(prior.ravel(), chance)

    settled = settle(update, _by_clarity(votes.shares), len(votes.size))
    by_label: Floats = settled.reshape(-1, votes.labels, SUBTYPES).sum(axis=2)
    return by_label


def _by_clarity(shares: Floats) -> Floats:
    """Subtypes start out as grades from doubtful to clear, so no seed, name or order plays a part."""
    last = SUBTYPES - 1
    grades = [comb(last, k) * shares ** (k + 1) * (1 - shares) ** (last - k) for k in range(SUBTYPES)]
    return np.stack(grades, axis=2).reshape(len(shares), -1)
