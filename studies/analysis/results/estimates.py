"""The document's numbers: each is a value with its interval, or the reason why there is none."""

import math
from typing import NotRequired, TypedDict

LEVEL = 0.95


class Estimate(TypedDict):
    """`{"value", "low", "high"}`, or `{"value": None, "reason"}`.

    A value whose interval cannot be computed has None for both ends, and `reason` says why.
    """

    value: float | None
    low: NotRequired[float | None]
    high: NotRequired[float | None]
    reason: NotRequired[str]


class Test(TypedDict):
    """A difference or a correlation, with its two-sided p-value against zero. `p` is None without a test."""

    estimate: Estimate
    p: float | None


def unknown(reason: str) -> Estimate:
    return {"value": None, "reason": reason}


def estimate(value: float, low: float, high: float, *, reason: str = "") -> Estimate:
    """`reason` explains whichever of the value and the interval is not a number."""
    if not math.isfinite(value):
        return unknown(reason or "The ratings do not determine this value.")
    if not (math.isfinite(low) and math.isfinite(high)):
        why = reason or "There are too few ratings for an interval."
        return {"value": float(value), "low": None, "high": None, "reason": why}
    return {"value": float(value), "low": float(low), "high": float(high)}


def untested(reason: str) -> Test:
    return {"estimate": unknown(reason), "p": None}
