"""One label for each item from the ratings of many."""

from agreement.aggregation.average import Consensus, consensus

__all__ = ["Consensus", "consensus"]
