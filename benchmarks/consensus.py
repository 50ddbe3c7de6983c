"""Accuracy, calibration and time of the consensus, beside the vote and crowd-kit's Dawid–Skene.

`--simulated` scores the simulated crowds on which the method was designed, in place of the public sets.
"""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

import agreement
from benchmarks.crowds import KINDS, crowd
from benchmarks.public_sets import read_set

SETS = ("bird", "dog", "rte", "web", "cf", "cf_amt", "sp", "product", "trec", "zc_all", "zc_in", "zc_us")


def ours(table):
    best = agreement.consensus(agreement.Ratings.from_long(table["item"], table["rater"], table["label"]))
    return pd.DataFrame({"label": best.labels, "probability": best.probabilities}, index=best.items)


def peer(table):
    with warnings.catch_warnings(action="ignore"):
        found = DawidSkene().fit_predict_proba(table.rename(columns={"item": "task", "rater": "worker"}))
    return pd.DataFrame({"label": found.idxmax(axis=1), "probability": found.max(axis=1)})


def vote_accuracy(table, truth):
    """A tie earns its share, as a fair draw among the tied labels would."""
    counts = pd.crosstab(table["item"], table["label"]).loc[truth.index]
    tied = counts.eq(counts.max(axis=1), axis=0).to_numpy()
    return (
        100 * ((tied & (counts.columns.to_numpy() == truth.to_numpy()[:, None])).sum(1) / tied.sum(1)).mean()
    )


def score(method, table, truth):
    """Accuracy; expected calibration error over ten bins; Brier score of the label's probability; seconds."""
    started = time.process_time()
    found = method(table)
    seconds = time.process_time() - started
    found = found.loc[truth.index]
    miss = (found["label"] == truth) - found["probability"]
    calibration = miss.groupby((found["probability"] * 10).clip(upper=9).astype(int)).sum().abs().sum()
    return 100 * (found["label"] == truth).mean(), 100 * calibration / len(miss), (miss**2).mean(), seconds


def compare(table, truth):
    truth = truth[truth.index.isin(table["item"])]
    return [vote_accuracy(table, truth), *np.ravel([score(m, table, truth) for m in (ours, peer)], order="F")]


def simulated(kind, seed):
    ratings, truth = crowd(kind, seed)
    columns = {"item": ratings.item_codes, "rater": ratings.rater_codes, "label": ratings.label_codes}
    return pd.DataFrame(columns), pd.Series(truth)


def main():
    quick = "--quick" in sys.argv
    ours(simulated("skill", 0)[0])  # Imports are left out of the times.
    if "--simulated" in sys.argv:
        seeds = range(2 if quick else 12)
        rows = {kind: np.mean([compare(*simulated(kind, seed)) for seed in seeds], axis=0) for kind in KINDS}
    else:
        rows = {name: compare(*read_set(name)) for name in SETS[: 3 if quick else None]}
    results = np.array(list(rows.values()))
    mean = results.mean(axis=0)
    print("| Set | Vote % | Ours % | crowd-kit % | Calibration error | crowd-kit's | Brier | crowd-kit's |")
    print("|---|---|---|---|---|---|---|---|")
    for name, row in {**rows, "mean": mean}.items():
        print("| {} | {:.2f} | {:.2f} | {:.2f} | {:.1f} | {:.1f} | {:.3f} | {:.3f} |".format(name, *row))
    own, theirs = results[:, -2:].sum(axis=0)
    print("\n| Measure | Ours | crowd-kit | Goal |\n|---|---|---|---|")
    print(f"| Mean accuracy | {mean[1]:.2f}% | {mean[2]:.2f}% | 85.7% or more on the twelve public sets |")
    worst = (results[:, 1:3] - results[:, :1]).min(axis=0)
    print(f"| Worst set against the vote | {worst[0]:+.2f} | {worst[1]:+.2f} | −1.5 points or better |")
    print(f"| CPU seconds | {own:.2f} ({own / theirs:.2f}× the peer's) | {theirs:.2f} | 2.6× or less |")


if __name__ == "__main__":
    main()
