"""Labels texts that nobody judged, with the classifiers whose learning the report shows."""

from collections.abc import Mapping, Sequence

import numpy as np

from agreement.arrays import Floats
from studies.analysis.learnability.auc import ENOUGH
from studies.analysis.learnability.bayes import held_out_scores
from studies.analysis.learnability.grid import Corpus
from studies.analysis.learnability.tagging import tag_texts


def predict(
    *,
    texts: Sequence[str],
    labels: Mapping[str, Sequence[bool | None]],
    unseen: Sequence[str],
    language: str | None = None,
) -> dict[str, Floats]:
    """Per concept, the probability that it applies to each unseen text.

    `labels` has a value per text, None where there is none. Concepts with too few examples are left out.
    """
    from scipy.special import expit

    known = {
        concept: column
        for concept, column in ((concept, np.array(given, np.float64)) for concept, given in labels.items())
        if min((column == 1).sum(), (column == 0).sum()) >= ENOUGH
    }
    if not known:
        return {}
    every = [*texts, *unseen]
    corpus = Corpus.of(tag_texts(every, language), range(len(every)), seed=0)
    judged, others = corpus.take(np.arange(len(texts))), corpus.take(np.arange(len(texts), len(every)))
    table = np.column_stack(list(known.values()))
    yes, no = (table == 1).astype(np.float64), (table == 0).astype(np.float64)
    scores, held_out = np.zeros((len(unseen), len(known))), np.zeros(table.shape)
    for name, presence in judged.features.items():
        counts = presence.count(yes, no)
        scores += others.features[name].scores(counts)
        held_out += held_out_scores(presence, counts, yes, no, judged.fold)
    result = {}
    for place, (concept, column) in enumerate(known.items()):
        rows = ~np.isnan(column)
        slope, intercept = _platt(held_out[rows, place], column[rows])
        result[concept] = expit(slope * scores[:, place] + intercept)
    return result


def _platt(scores: Floats, labels: Floats) -> tuple[float, float]:
    """Platt (1999). Naive Bayes' own probabilities are nearly all 0 or 1, so a logistic curve through the
    held-out scores takes their place. Scores that tell nothing leave every text at the base rate.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    ones, zeros = labels.sum(), len(labels) - labels.sum()
    target = np.where(labels, (ones + 1) / (ones + 2), 1 / (zeros + 2))
    centre, scale = scores.mean(), scores.std() or 1
    design = np.column_stack([(scores - centre) / scale, np.ones(len(scores))])

    def loss(curve: Floats) -> tuple[float, Floats]:
        odds = design @ curve
        return float((np.logaddexp(0, odds) - target * odds).sum()), design.T @ (expit(odds) - target)

    slope, intercept = minimize(loss, np.zeros(2), jac=True, bounds=[(0, None), (None, None)]).x
    return slope / scale, intercept - slope * centre / scale
