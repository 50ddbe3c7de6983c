"""Each rater confuses labels in their own way: Dawid–Skene with a prior, fitted by variational Bayes.

A label may have several subtypes of items, each with its own confusions, which lets errors go together
(as in EBCC; Li, Rubinstein and Cohn 2019). A *state* is a label and one of its subtypes.
"""

from math import comb
from typing import NamedTuple

import numpy as np

from agreement.aggregation.skill import PRIOR_SKILL, habit, skill
from agreement.aggregation.votes import Votes, settle
from agreement.arrays import Floats, batches, run_starts

SUBTYPE_PRIOR = 0.1
"""Below 1, so that subtypes which the ratings do not call for die out."""


class Model(NamedTuple):
    subtypes: int
    prior_ratings: float
    """How many ratings the prior counts as, for each rater and state."""
    personal: bool = True
    """The prior follows the rater's own skill and habit, or else is the same for everyone."""


class Fitted(NamedTuple):
    posterior: Floats
    """Shape (items, labels)."""
    foreseen: Floats
    """The probability of each rating, given all the others."""


def by_confusion(votes: Votes, model: Model, start: Floats) -> Fitted:
    """`start` has shape (items, labels)."""
    from scipy.special import digamma

    rater_of, label_of, feature = votes.features
    first_of_rater = np.flatnonzero(run_starts(rater_of))
    is_true = np.eye(votes.labels).repeat(model.subtypes, axis=1)
    habits = habit(votes) if model.personal else np.full(len(rater_of), 1 / votes.labels)
    # Subtypes could move to another label at no cost in likelihood. The vote holds them in place.
    anchor = votes.majorities if model.subtypes > 1 else 0

    def skills(members: Floats) -> tuple[Floats, Floats]:
        if not model.personal:
            return np.full(len(first_of_rater), PRIOR_SKILL), np.full(len(feature), PRIOR_SKILL)
        by_label = members @ is_true.T
        return skill(votes, by_label[votes.item, votes.label], np.einsum("il->l", by_label) / len(members))

    def prior(knows: Floats, usual: Floats, labels: Floats) -> Floats:
        return model.prior_ratings * (knows[:, None] * labels + ((1 - knows) * usual)[:, None])

    def counts(members: Floats) -> tuple[Floats, Floats, Floats]:
        """Expected ratings by feature and state, and by rater and state; the states' logarithmic prior."""
        given = votes.matrix.T @ (members * votes.telling[:, None])
        sizes = np.einsum("is->s", members).reshape(-1, model.subtypes) + SUBTYPE_PRIOR
        log_prior = digamma(sizes + (0.5 if model.subtypes == 1 else 0))
        log_prior += np.log1p(anchor / sizes.sum(axis=1))[:, None]
        return given, np.add.reduceat(given, first_of_rater) + model.prior_ratings, log_prior.ravel()

    def update(members: Floats) -> Floats:
        given, met, log_prior = counts(members)
        given += prior(skills(members)[0][rater_of], habits, is_true[label_of])
        logs = digamma(given + 0.5) - digamma(met + 0.5 * votes.labels)[rater_of]
        return _softmax(votes.matrix @ logs + log_prior)

    members = settle(update, _by_clarity(start, votes.shares, model.subtypes), len(start))

    # Each rating is foreseen from its rater's other items and its item's other ratings.
    given, met, log_prior = counts(members)
    knows, foreseen = skills(members)[1], np.empty(len(feature))
    usual = (habit(votes, left_out=1) if model.personal else habits)[feature]
    starts = votes.matrix.indptr
    for items in batches(votes.size, 1 << 14):
        rows = slice(starts[items.start], starts[items.stop])
        own = members[votes.item[rows]] * votes.telling[votes.item[rows], None]
        chance = given[feature[rows]] - own + prior(knows[rows], usual[rows], is_true[votes.label[rows]])
        chance /= met[votes.rater[rows]] - own
        with_all = _softmax(np.add.reduceat(np.log(chance), starts[items] - rows.start) + log_prior)
        foreseen[rows] = 1 / (with_all.repeat(votes.size[items], axis=0) / chance).sum(axis=1)
    return Fitted(members @ is_true.T, foreseen)


def _softmax(logs: Floats) -> Floats:
    by_state = np.ascontiguousarray(logs.T)  # numpy reduces along a short last axis slowly.
    weights = np.exp((by_state - by_state.max(axis=0)).clip(min=-200))
    return np.ascontiguousarray((weights / weights.sum(axis=0)).T)


def _by_clarity(start: Floats, vote: Floats, subtypes: int) -> Floats:
    """Subtypes start out as grades from doubtful to clear, so that no seed, name or order plays a part."""
    last = subtypes - 1
    grades = [start * comb(last, k) * vote**k * (1 - vote) ** (last - k) for k in range(subtypes)]
    return np.stack(grades, axis=2).reshape(len(start), -1)
