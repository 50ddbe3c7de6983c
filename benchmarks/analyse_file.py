"""`raterlab analyse` on a CSV file, as a whole command, beside a pandas script for κ and α alone."""

import os
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

# It counts with bincount, the fastest way that we know; pandas.crosstab would take seconds longer.
PANDAS_SCRIPT = """
import sys
import krippendorff, numpy as np, pandas as pd
from statsmodels.stats.inter_rater import fleiss_kappa

table = pd.read_csv(sys.argv[1])
items, item_names = pd.factorize(table["item"])
labels, label_names = pd.factorize(table["label"])
size = len(label_names)
counts = np.bincount(items * size + labels, minlength=len(item_names) * size).reshape(-1, size)
alpha = krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")
print(f"{fleiss_kappa(counts):.3f} {alpha:.3f}")
"""
# A process starts with its parent's peak memory, so a small parent runs the command and reports it.
PEAK_SCRIPT = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
LABELS = np.array(["cat", "dog", "bird", "fish", "horse"])
RATERS, RATINGS_PER_ITEM = 500, 5


def write_ratings(path: Path, ratings: int) -> Path:
    """Five of 500 raters per item and five labels, in random order. Raters know the label or guess."""
    random = np.random.default_rng(0)
    size = ratings // RATINGS_PER_ITEM
    items = np.repeat(np.arange(size), RATINGS_PER_ITEM)
    steps = random.integers(1, RATERS // RATINGS_PER_ITEM, (size, RATINGS_PER_ITEM)).cumsum(axis=1)
    raters = (random.integers(RATERS, size=(size, 1)) + steps).ravel() % RATERS
    truth, guess = random.integers(len(LABELS), size=size)[items], random.integers(len(LABELS), size=ratings)
    labels = LABELS[np.where(random.random(ratings) < 0.7, truth, guess)]
    order = random.permutation(ratings)
    rows = zip(items[order].tolist(), raters[order].tolist(), labels[order].tolist(), strict=True)
    path.write_text("item,rater,label\n" + "".join(f"img{i:06},w{r},{label}\n" for i, r, label in rows))
    return path


def run(command: list[str | Path], scratch: Path) -> tuple[float, str]:
    """Both sides run from compiled bytecode, as they do once installed."""
    environment = os.environ | {
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(scratch / "bytecode"),
    }
    start = time.perf_counter()
    done = subprocess.run(command, env=environment, check=True, capture_output=True, encoding="utf-8")
    return time.perf_counter() - start, done.stdout


def compare(path: Path, scratch: Path, repeats: int) -> tuple[float, float, float]:
    """Our median seconds, the script's, and our peak memory in MB."""
    ours: list[str | Path] = [Path(sys.executable).with_name("raterlab"), "analyse", path]
    theirs: list[str | Path] = [sys.executable, "-c", PANDAS_SCRIPT, path]
    found = re.findall(r"(?:Fleiss|Krippendorff)\D+(\d\.\d+) +95% CI", run(ours, scratch)[1])
    expected = run(theirs, scratch)[1].split()
    if found != expected:
        raise SystemExit(f"κ and α differ: ours are {found}, and the script's {expected}.")
    times = [(run(ours, scratch)[0], run(theirs, scratch)[0]) for _ in range(repeats)]
    peak = int(run([sys.executable, "-c", PEAK_SCRIPT, *ours], scratch)[1])
    own, peer = map(statistics.median, zip(*times, strict=True))
    return own, peer, peak / (1024**2 if sys.platform == "darwin" else 1024)


def main() -> None:
    quick = "--quick" in sys.argv
    print(
        "| CSV to κ and α, whole command | Ours, with intervals | pandas script | Ratio | Goal | Our memory |"
    )
    print("|---|---|---|---|---|---|")
    goals = {1000: "feels instant", 1_000_000: "2×"} | ({} if quick else {10_000_000: "at most 12× our 1M"})
    with TemporaryDirectory() as folder:
        for ratings, goal in goals.items():
            path = write_ratings(Path(folder, "ratings.csv"), ratings)
            own, peer, memory = compare(path, Path(folder), 3 if quick or ratings > 1_000_000 else 7)
            print(
                f"| {ratings:,} rows | {own:.2f} s | {peer:.2f} s | {peer / own:.1f}× | {goal} | "
                f"{memory:.0f} MB |"
            )


if __name__ == "__main__":
    main()
