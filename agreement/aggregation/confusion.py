"""Each rater confuses labels in their own way: Dawid–Skene, shrunk toward the crowd."""

import numpy as np

from agreement.aggregation.skill import accuracy
from agreement.aggregation.votes import Votes, prior_answers, settle
from agreement.arrays import Floats

WEIGHTS = np.geomspace(2, 500, 7)
"""How many ratings the crowd's confusions may count as, beside a rater's own."""
TRIAL_RATINGS = 50_000


def by_confusion(votes: Votes) -> Floats:
    """Shape (items, labels).

    A rating is judged by its rater's other ratings only (collapsed variational Bayes; Asuncion and others
    2009), so that a rater who gave few cannot vouch for themselves. Where those say little, the crowd's
    confusion matrix fills in, tilted by the rater's overall accuracy. Its weight is the one under which the
    left-out ratings are most likely.
    """
    _, label_of, feature = votes.features
    identity, trial = np.eye(votes.labels), slice(None, None, -(-len(feature) // TRIAL_RATINGS))
    level = 2

    def update(posterior: Floats) -> Floats:
        nonlocal level
        members = posterior * votes.telling[:, None]
        given, met = votes.counts(members)
        crowd = identity[label_of].T @ given + prior_answers(votes.labels)
        crowd /= crowd.sum(axis=0)
        right, usually = accuracy(votes, posterior[votes.item, votes.label])
        tilt = (right / (1 - right) * (1 - usually) / usually - 1)[:, None]

        def evidence(rows: slice) -> tuple[Floats, Floats, Floats, Floats]:
            own, label = members.take(votes.item[rows], axis=0), votes.label[rows]
            expected = crowd.take(label, axis=0) * (1 + identity.take(label, axis=0) * tilt[rows])
            expected /= 1 + crowd.diagonal() * tilt[rows]
            return (
                own,
                given.take(feature[rows], axis=0) - own,
                met.take(votes.rater[rows], axis=0) - own,
                expected,
            )

        def chance(rows: slice) -> Floats:
            _, same, others, expected = evidence(rows)
            return (same + WEIGHTS[level] * expected) / (others + WEIGHTS[level])

        own, same, others, expected = evidence(trial)
        near = range(max(level - 1, 0), min(level + 2, len(WEIGHTS)))
        level = max(
            near, key=lambda k: np.vdot(own, np.log((same + WEIGHTS[k] * expected) / (others + WEIGHTS[k])))
        )
        return votes.posterior(members.sum(axis=0) + 0.5, chance)

    return settle(update, votes.shares, len(votes.size))
