"""Statistics of agreement between raters."""

from agreement.estimate import Estimate, EstimateDict, Interval
from agreement.ratings import Ratings

__all__ = ["Estimate", "EstimateDict", "Interval", "Ratings"]
