"""The numbers that are reported of a fit, for many runs at once."""

from typing import Literal, get_args

import numpy as np

from agreement.arrays import Floats
from agreement.latent.em import TINY, posterior
from agreement.latent.responses import Responses
from agreement.latent.starts import class_order

Statistic = Literal["prevalence", "classification_error", "lambda", "sensitivity", "specificity"]
STATISTICS: tuple[Statistic, ...] = get_args(Statistic)


def labels_given(responses: Responses, members: Floats) -> Floats:
    """From expected items (patterns, classes, runs), the expected ratings (classes, labels used, runs)."""
    by_feature = responses.transposed @ members.reshape(len(members), -1)
    given = np.full((len(responses.labels_used), by_feature.shape[1]), TINY)
    np.add.at(given, np.searchsorted(responses.labels_used, responses.label), by_feature)
    return given.reshape(-1, *members.shape[1:]).swapaxes(0, 1)


def summarise(responses: Responses, parameters: Floats, weights: Floats) -> Floats:
    """Shape (statistics, runs). The classes of each run may come in any order."""
    members = posterior(responses, parameters) * weights[:, None]
    given, shares, runs = labels_given(responses, members), parameters[-1], np.arange(weights.shape[1])
    positive = np.array([class_order(given[..., run])[-1] for run in runs])
    error = np.maximum(1 - members.max(axis=1).sum(axis=0) / weights.sum(axis=0), 0)
    hits, inside = given[positive, -1, runs], given.sum(axis=1)[positive, runs]
    false_alarms, outside = given[:, -1].sum(axis=0) - hits, given.sum(axis=(0, 1)) - inside
    specificity = 1 - false_alarms / (outside + TINY)
    return np.array(
        [shares[positive, runs], error, lambda_of(error, shares.max(axis=0)), hits / inside, specificity]
    ).clip(0, 1)


def lambda_of(error: Floats, largest_share: Floats) -> Floats:
    """The share of errors saved over putting every item into the largest class."""
    return 1 - error / (1 - largest_share + TINY)
