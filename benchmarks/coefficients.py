"""Coefficients beside the fastest peers, and what ten times the ratings cost.

Both sides start from the same columns and keep nothing between calls. Times are the least CPU time of several
calls, taken in turns. Ours include the check for repeated ratings and a standard error.
"""

import argparse
import json
import subprocess
import tempfile
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import agreement
from agreement import Ratings
from benchmarks.peers import peer_environment

INTERRATER = """
import json, sys, time
import numpy as np
import interrater

table = np.load(sys.argv[1])
semantics = interrater.RatingsSemantics.from_dict(
    {"raters": 5, "categories": {"kind": "unordered", "names": list("01234")}, "unique_subjects": True}
)
ratings = interrater.Ratings(table, semantics)
start = time.process_time()
config = interrater.KrippendorffAlphaConfig(n_resamples=1000, random_state=0, ci_method="percentile")
result = interrater.KrippendorffAlphaAnalyzer(ratings, config).estimate()
print(json.dumps([time.process_time() - start, result.point, *result.confidence_interval]))
"""


def crowd(size, *, raters=500, labels=5, shuffled=False):
    """Five raters per item, who give its true label seven times in ten."""
    generator, items = np.random.default_rng(0), size // 5
    steps = generator.integers(1, raters // 5, (items, 5)).cumsum(axis=1)
    rater = (generator.integers(raters, size=(items, 1)) + steps) % raters
    truth, guess = generator.integers(labels, size=(items, 1)), generator.integers(labels, size=(items, 5))
    label = np.where(generator.random((items, 5)) < 0.7, truth, guess)
    order = generator.permutation(size) if shuffled else slice(None)
    return np.arange(items).repeat(5)[order], rater.ravel()[order], label.ravel()[order]


def numbers(size):
    """Every value is distinct."""
    item, rater, label = crowd(size, labels=100)
    return item, rater, label + np.random.default_rng(0).random(size)


def label_sets(size, *, sets=127, members=7, largest=7):
    """Each rating is a set object of its own, as if read from a file. NLTK allows no empty one."""
    generator, scale = np.random.default_rng(0), set()
    while len(scale) < sets:
        scale.add(tuple(sorted(generator.permutation(members)[: generator.integers(1, largest + 1)])))
    names = [f"label {member}" for member in range(members)]
    named = [[names[member] for member in chosen] for chosen in sorted(scale)]
    item, rater, label = crowd(size, labels=sets)
    return item, rater, [frozenset(named[code]) for code in label]


def ours(coefficient, *columns, **options):
    return coefficient(Ratings.from_long(*columns), **options).value


def counted(item, rater, label):
    """The quickest way to the table that the peers want: far quicker than their own helpers."""
    labels = label.max() + 1
    return np.bincount(item * labels + label, minlength=(item.max() + 1) * labels).reshape(-1, labels)


def race(*works, rounds):
    """The least time of each work, and its result."""
    best, results = [np.inf] * len(works), [None] * len(works)
    for _ in range(rounds):
        for place, work in enumerate(works):
            start = time.process_time()
            results[place] = work()
            best[place] = min(best[place], time.process_time() - start)
    return best, results


def versus(name, goal, mine, theirs, rounds):
    (our_time, their_time), (found, expected) = race(mine, theirs, rounds=rounds)
    np.testing.assert_allclose(found, expected, atol=1e-9, rtol=0)
    report(name, goal, our_time, their_time)


def report(name, goal, our_time, their_time):
    times = f"{our_time * 1e3:,.1f} | {their_time * 1e3:,.1f} | {their_time / our_time:,.1f}×"
    print(f"| {name} | {times} | {goal} |", flush=True)


def against_peers(quick):
    import krippendorff
    from nltk.metrics import AnnotationTask, masi_distance
    from statsmodels.stats.inter_rater import fleiss_kappa

    print("| Work, in CPU milliseconds | Ours | Peer | Ratio | Goal |\n|---|---|---|---|---|")
    for order, columns in ("", crowd(10**6)), (", rows shuffled", crowd(10**6, shuffled=True)):
        versus(
            f"Fleiss κ, 1M{order} (statsmodels)",
            "2×",
            partial(ours, agreement.fleiss_kappa, *columns),
            lambda columns=columns: fleiss_kappa(counted(*columns)),
            rounds=15,
        )
        versus(
            f"α nominal, 1M{order} (krippendorff)",
            "3×",
            partial(ours, agreement.krippendorff_alpha, *columns),
            lambda columns=columns: krippendorff.alpha(
                value_counts=counted(*columns), level_of_measurement="nominal"
            ),
            rounds=7,
        )
    item, rater, sets = label_sets(10**5)
    triples = list(zip(rater.tolist(), item.tolist(), sets, strict=True))
    versus(
        "α with MASI, 100,000 (NLTK)",
        "20×",
        partial(ours, agreement.krippendorff_alpha, item, rater, sets, distance="masi"),
        lambda: AnnotationTask(triples, masi_distance).alpha(),
        rounds=5,
    )
    bootstrap(10**5 if quick else 10**6)


def bootstrap(size):
    columns = crowd(size)

    def resample():
        alpha = agreement.krippendorff_alpha(Ratings.from_long(*columns))
        return alpha.value, *alpha.interval(method="bootstrap", resamples=1000)

    (our_time,), ((value, low, high),) = race(resample, rounds=5)
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder) / "table.npy", columns[2].reshape(-1, 5))
        command = [peer_environment("interrater", "interrater==2.0.0") / "python", "-c", INTERRATER, path]
        their_time, their_value, *ends = json.loads(subprocess.check_output(command))
    np.testing.assert_allclose(value, their_value, atol=1e-9, rtol=0)
    np.testing.assert_allclose([low, high], ends, atol=(high - low) / 10, rtol=0)
    report(f"1,000 bootstrap resamples of α, {size:,} (interrater)", "200× at 1M", our_time, their_time)


def alpha(distance):
    return partial(ours, agreement.krippendorff_alpha, distance=distance)


SCALING = [
    ("Fleiss κ, 5 labels", crowd, partial(ours, agreement.fleiss_kappa)),
    ("Fleiss κ, 5,000 labels", partial(crowd, labels=5000), partial(ours, agreement.fleiss_kappa)),
    ("Conger κ, 5,000 raters", partial(crowd, raters=5000), partial(ours, agreement.conger_kappa)),
    ("ICC(2,k), 5,000 raters", partial(crowd, raters=5000), partial(ours, agreement.icc, form="2k")),
    ("α nominal, 5,000 raters and labels", partial(crowd, raters=5000, labels=5000), alpha("nominal")),
    ("α ordinal, 5,000 numbers", partial(crowd, labels=5000), alpha("ordinal")),
    ("α ratio, 5,000 numbers", partial(crowd, labels=5000), alpha("ratio")),
    ("α interval, all numbers distinct", numbers, alpha("interval")),
    ("α with MASI, 5,000 sets", partial(label_sets, sets=5000, members=40, largest=4), alpha("masi")),
]


def cost(case, size):
    _, make, work = SCALING[case]
    call = partial(work, *make(size))
    (seconds,), _ = race(call, rounds=7)
    tracemalloc.start()
    call()
    return seconds, tracemalloc.get_traced_memory()[1]


def scaling(size):
    """Each size has a new process, or the small one would run in memory that the large one had paid for."""
    print(f"\n| From {size // 10:,} to {size:,} ratings | Milliseconds | Time | Memory | Goal |")
    print("|---|---|---|---|---|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for case, (name, _, _) in enumerate(SCALING):
            (small, less), (large, more) = pool.map(partial(cost, case), (size // 10, size))
            growth = f"{large / small:.1f}× | {more / less:.1f}×"
            print(f"| {name} | {small * 1e3:,.1f} to {large * 1e3:,.1f} | {growth} | 12× |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="resample a tenth of the ratings")
    against_peers(parser.parse_args().quick)
    scaling(10**6)


if __name__ == "__main__":
    main()
