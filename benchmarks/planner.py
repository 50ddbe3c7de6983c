"""The planner's forecasts, beside what the report's own statistics give on simulated studies."""

import sys

import numpy as np
from scipy.special import expit, logit

import agreement
from studies.analysis.planner.forecast import Goal, Planner
from studies.analysis.planner.shape import effort_of
from studies.analysis.planner.simulation import SKILL_SPREAD, Expectation
from studies.design.plans.layout import lay_out, units_wanted
from studies.design.spec import parse_spec

SHARES = (0.3, 0.12, 0.2, 0.1, 0.15)
DIFFERENCE = 0.1
CONDITIONS = [{"name": "one", "concepts_at_once": 1}, {"name": "five", "concepts_at_once": 5}]
DESIGNS = {
    "Rotation, subsets of 60": (2, {"subset_size": 60}),
    "Rotation, subsets of 60, 3 replicates": (2, {"subset_size": 60, "replicates": 3}),
    "Rotation of one vocabulary, subsets of 100": (1, {"subset_size": 100}),
    "Conditions, subsets of 50": (1, {"kind": "conditions", "subset_size": 50, "conditions": CONDITIONS}),
}


def design(vocabularies, settings):
    """The spec, and what is expected of each concept."""
    names = [{"name": v, "concepts": [{"name": f"{v}{c}"} for c in range(5)]} for v in "ab"[:vocabularies]]
    spec = parse_spec({"title": "Planned", "design": settings, "vocabularies": names})
    return spec, {index: Expectation(SHARES[index % 5], 0.85, 0.98) for index in range(5 * vocabularies)}


def rehearse(spec, expectations, rng):
    """One study, rating by rating: the first concept's interval widths, and whether a difference is found."""
    seats, units = lay_out(spec, units_wanted(spec))
    skill, rows = rng.normal(0, SKILL_SPREAD, len(seats) + 1), {index: [] for index in expectations}
    for seat in seats:
        for block in seat.blocks:
            for concept in block.concepts:
                rows[concept] += [(item, seat.number, block.mode == "single") for item in block.items]
    wholes, sides = [], []
    for concept, (share, sensitivity, specificity) in expectations.items():
        item, rater, single = np.array(rows[concept]).T
        truth = (rng.random(units) < share)[item]
        right = rng.random(len(item)) < expit(logit(np.where(truth, sensitivity, specificity)) + skill[rater])
        wholes.append(agreement.Ratings.from_long(item, rater, (truth == right).astype(int)))
        sides.append([wholes[-1].take(single == side) for side in (1, 0)])
    low, high = agreement.compare_agreement(*map(list, zip(*sides, strict=True))).difference.interval()
    intervals = agreement.latent_classes(wholes[0]).interval(), agreement.fleiss_kappa(wholes[0]).interval()
    # The modes are equal here, so a true difference would have moved the interval by as much.
    return *np.diff(intervals).ravel(), np.mean([low + DIFFERENCE > 0, high - DIFFERENCE < 0])


def compare(vocabularies, settings, runs):
    """(forecast, found) for the width of prevalence, the width of κ, and power."""
    spec, expectations = design(vocabularies, settings)
    planner = Planner(spec, expectations, Goal(difference=DIFFERENCE))
    outlook, rng = planner.outlook(spec.design.subset_size, effort_of(spec)), np.random.default_rng(0)
    found = np.mean([rehearse(spec, expectations, rng) for _ in range(runs)], axis=0)
    forecast = outlook.concepts[0].prevalence_width, outlook.concepts[0].kappa_width, outlook.power
    return list(zip(forecast, found, strict=True))


def main():
    print("| Design | Prevalence interval: forecast, found | κ interval | Power |\n|---|---|---|---|")
    for name, (vocabularies, settings) in DESIGNS.items():
        pairs = compare(vocabularies, settings, 20 if "--quick" in sys.argv else 200)
        print(f"| {name} | " + " | ".join(f"{ours:.3f}, {found:.3f}" for ours, found in pairs) + " |")


if __name__ == "__main__":
    main()
