"""The public sets of ratings that come with true labels, from RATERLAB_REFERENCE_DATA."""

import os
import sys
from pathlib import Path

import pandas as pd


def read_set(name):
    """Columns item, rater and label; and the true label of those items that have one."""
    if not (home := os.environ.get("RATERLAB_REFERENCE_DATA")):
        sys.exit("Set RATERLAB_REFERENCE_DATA to the folder of reference data.")
    folder = Path(home) / "ratings" / name
    return pd.read_csv(folder / "ratings.csv"), pd.read_csv(folder / "truth.csv", index_col=0).iloc[:, 0]
