"""Raters, their visits and surveys, and the monitor."""
