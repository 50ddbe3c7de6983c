"""Measurements beside the peers. `make bench` runs them all; docs/performance.md holds the figures."""
