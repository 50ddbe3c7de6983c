"""Simulated crowds of many kinds, whose true labels are known. The consensus was designed on these."""

import numpy as np

from agreement import Ratings

# What sets each kind apart from raters who differ only in skill.
KINDS = {
    "skill": {},
    "bias": {"bias": 1.0, "shared_bias": 0.8},
    "confusion": {"confusion": 1.0},
    "spam": {"spammers": 0.35, "bias": 0.4},
    "difficulty": {"difficulty": 0.8, "bias": 0.3},
    "ambiguity": {"ambiguity": 1.0, "difficulty": 0.4, "bias": 0.5},
    "shortcut": {"shortcut": 0.4, "bias": 0.3},
    "one answer": {"spammers": 0.35, "habit": 2.5, "ambiguity": 0.6, "bias": 0.5},
    "scale": {"ordered": 1, "ambiguity": 0.6, "bias": 0.5, "shortcut": 0.3},
    "lenient": {"lenient": 0.45, "spammers": 0.15, "bias": 0.3, "difficulty": 0.4},
    "murky": {"ambiguity": 1.2, "difficulty": 0.6, "spammers": 0.2, "bias": 0.6, "confusion": 0.3},
    "everything": {"bias": 0.6, "confusion": 0.4, "spammers": 0.15, "ambiguity": 0.6, "shortcut": 0.25},
}


def crowd(kind, seed):
    """(ratings, truth). The seed also draws the size, the number of labels and their balance."""
    rng, traits = np.random.default_rng(seed), KINDS[kind]
    labels, items = rng.choice([2, 2, 2, 3, 5]), rng.choice([200, 600, 2000])
    each = rng.choice([3, 5, 10])
    raters = max(each, rng.choice([8, 30, 100, 300]))
    shares = rng.dirichlet(np.full(labels, 2.0)) + 0.05
    truth = rng.choice(labels, items, p=shares / shares.sum())
    keenness = rng.normal(0, rng.choice([0.3, 1.5]), raters)
    rater = np.argsort(-keenness - rng.gumbel(size=(items, raters)), axis=1)[:, :each].ravel()
    item = np.arange(items).repeat(each)

    def spread(trait, *shape):
        return traits.get(trait, 0) * rng.normal(size=shape)

    skill = rng.gamma(4, 0.25, raters) * (rng.uniform(1, 2.2) + np.log(labels - 1))
    spams = rng.random(raters) < traits.get("spammers", 0)
    skill[spams] = 0
    looks = np.eye(labels)[truth]
    if traits.get("ordered"):
        looks = 1 - np.abs(np.arange(labels) - truth[:, None]) ** 1.5 / max(labels / 2, 1)
    looks *= np.exp(spread("difficulty", items, 1))
    looks += 0.4 * spread("ambiguity", items, labels)
    # Hasty raters all go by the same cue, which misleads on a quarter of the items.
    cue = np.where(rng.random(items) < 0.25, rng.integers(labels), truth)
    hasty = rng.random(raters) < traits.get("shortcut", 0)
    seen = np.where(hasty[rater, None], np.eye(labels)[cue[item]], looks[item])
    # Lenient raters stretch the rarest label over near misses.
    stretched = (rng.random(raters) < traits.get("lenient", 0))[rater] & (rng.random(items) < 0.2)[item]
    seen[stretched] = np.eye(labels)[shares.argmin()]
    scores = skill[rater, None] * seen + spread("bias", raters, labels)[rater] + spread("shared_bias", labels)
    scores += (spread("confusion", raters, labels, labels) + spread("confusion", labels, labels) / 2)[
        rater, truth[item]
    ] * 0.7
    scores[spams[rater], -1] += traits.get("habit", 0)
    label = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    return Ratings.from_codes(item, rater, label, categories=range(labels)), truth
