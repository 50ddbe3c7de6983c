"""Where EM starts, and the order in which the classes come back."""

import numpy as np

from agreement.arrays import Codes, Floats
from agreement.latent.em import expected_counts, normalised
from agreement.latent.responses import Responses


def draw_starts(responses: Responses, classes: int, count: int, rng: np.random.Generator) -> Floats:
    """Random parameters. With a class per label, the first is the vote, and every second lies near it."""
    shape = len(responses.label) + 1, classes, count
    draws = rng.exponential(size=shape)
    draws[-1] += 0.5
    tally, used = responses.patterns.tally, responses.labels_used
    if classes == len(used):
        votes = responses.matrix @ (responses.label[:, None] == used).astype(np.float64)
        votes *= (responses.weights / tally.size)[:, None]
        vote = normalised(responses, expected_counts(responses, votes[..., None]))
        # EM cannot leave a probability of zero, and the vote has many where ratings are few.
        draws[..., ::2] = (vote + 0.05 / classes) * draws[..., ::2] ** 1.5
        draws[..., :1] = vote + 1e-6
    return normalised(responses, draws)


def class_order(given: Floats) -> Codes:
    """Classes by the labels that they are given. `given` counts those, with shape (classes, labels used).

    With a class per label, class k goes with label k. Otherwise classes rise with their mean label.
    """
    classes, labels = given.shape
    shares = given / given.sum(axis=1, keepdims=True)
    if classes == labels > 2:
        if len(set(favourite := shares.argmax(axis=1))) == classes:
            return np.argsort(favourite)
        from scipy.optimize import linear_sum_assignment

        return linear_sum_assignment(shares.T, maximize=True)[1]
    return np.argsort(shares @ np.arange(labels), kind="stable")
