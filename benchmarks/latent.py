"""Latent classes beside crowd-kit and StepMix, in CPU seconds on one thread, `Ratings` included."""

import json
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene
from threadpoolctl import threadpool_limits

import agreement
from benchmarks.peers import peer_environment

STEPMIX = """
import json, sys, time, numpy
from stepmix.stepmix import StepMix
table = numpy.load(sys.argv[1])
model = StepMix(n_components=2, measurement="binary", n_init=20, random_state=0, progress_bar=0)
started = time.process_time()
model.fit(table)
print(json.dumps([time.process_time() - started, model.score(table) * len(table)]))
"""


def crowd(items, raters=500, labels=5):
    """Five simulated raters an item, each right 55% to 95% of the time."""
    rng = np.random.default_rng(0)
    item = np.arange(items).repeat(5)
    steps = rng.integers(1, raters // 5, (items, 5)).cumsum(axis=1)
    rater = ((rng.integers(raters, size=(items, 1)) + steps) % raters).ravel()
    right = rng.random(len(item)) < rng.uniform(0.55, 0.95, raters)[rater]
    label = (rng.integers(labels, size=items)[item] + ~right * rng.integers(1, labels, len(item))) % labels
    return item, rater, label


def panel(items):
    """Five simulated raters who all say yes or no to every item."""
    rng = np.random.default_rng(0)
    positive = rng.random((items, 1)) < 0.3
    rates = np.where(positive, rng.uniform(0.7, 0.9, 5), rng.uniform(0.05, 0.2, 5))
    return (rng.random((items, 5)) < rates).astype(np.int64)


def timed(work, repeats=3):
    seconds = []
    for _ in range(repeats):
        started = time.process_time()
        result = work()
        seconds.append(time.process_time() - started)
    return min(seconds), result


def log_likelihood(model, item, rater, label):
    """Of a fitted crowd-kit model, by the plain formula."""
    errors = model.errors_.sort_index().sort_index(axis=1).to_numpy()
    logs = np.log(errors[rater * (label.max() + 1) + label]).reshape(item.max() + 1, 5, -1).sum(axis=1)
    return np.log(np.exp(logs) @ model.priors_.sort_index().to_numpy()).sum()


def dawid_skene(items):
    """crowd-kit as it comes stops early, so it is also run until it is within 1 of our log-likelihood."""
    columns = crowd(items)
    own, fit = timed(lambda: agreement.dawid_skene(agreement.Ratings.from_long(*columns)), 5)
    assert fit.converged
    table = pd.DataFrame(dict(zip(("task", "worker", "label"), columns, strict=True)))

    def row(name, repeats, **settings):
        with warnings.catch_warnings(action="ignore"):
            peer, model = timed(lambda: DawidSkene(**settings).fit(table), repeats)
        same = np.mean(model.labels_.loc[list(fit.ratings.items)] == fit.posterior.argmax(axis=1))
        assert same > 0.99
        lead = fit.log_likelihood - log_likelihood(model, *columns)
        answer = f"{same:.2%} of labels equal; log-likelihood {lead:+.1f}"
        name = f"crowd-kit, {name} ({len(model.loss_history_)} steps)"
        return lead, (f"Dawid–Skene, {5 * items:,} ratings", own, name, peer, 10, answer)

    longer = (row("to convergence", 1, n_iter=steps, tol=-np.inf) for steps in range(2, 100, 2))
    return row("as it comes", 5)[1], next(cells for lead, cells in longer if lead < 1)


def two_classes(items):
    table = panel(items)
    own, fit = timed(lambda: agreement.latent_classes(agreement.Ratings.from_wide(table), raters="distinct"))
    python = peer_environment("stepmix", "stepmix") / "python"
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder) / "table.npy", table)
        output = subprocess.run([python, "-c", STEPMIX, path], check=True, stdout=subprocess.PIPE).stdout
    peer, log_likelihood = json.loads(output.splitlines()[-1])
    assert fit.log_likelihood > log_likelihood - 1e-3
    check = f"log-likelihood {fit.log_likelihood - log_likelihood:+.4f}"
    return f"Two classes, 20 starts, {items:,} × 5", own, "StepMix", peer, 360, check


def cost(method, columns):
    def work():
        return method(agreement.Ratings.from_long(*columns))

    seconds, _ = timed(work, 2)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak])


def main():
    # Idle threads of the linear algebra library spin, and would count as CPU time on either side.
    threadpool_limits(1)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    shrink = 10 if "--quick" in sys.argv else 1
    print("| Work | Ours, s | Peer | Peer, s | Ratio | Goal | Same answer |\n|---|---|---|---|---|---|---|")
    rows = [*dawid_skene(200_000 // shrink), two_classes(100_000 // shrink)]
    for work, own, name, peer, goal, check in rows:
        print(f"| {work} | {own:.3f} | {name} | {peer:.2f} | {peer / own:.1f}× | {goal}× | {check} |")
    print(f"\n| Ten times the ratings, up to {1_000_000 // shrink:,} | Seconds | Time | Memory | Goal |")
    print("|---|---|---|---|---|")
    for name, method, shape in (
        ("Dawid–Skene, 500 raters", agreement.dawid_skene, (500, 5)),
        ("Consensus, 5,000 raters, 2 labels", agreement.consensus, (5000, 2)),
        ("Consensus, 5,000 raters, 5,000 labels", agreement.consensus, (5000, 5000)),
    ):
        small, large = (cost(method, crowd(items // shrink, *shape)) for items in (20_000, 200_000))
        print("| {} | {:.2f} | {:.1f}× | {:.1f}× | 12× or less |".format(name, large[0], *large / small))


if __name__ == "__main__":
    main()
