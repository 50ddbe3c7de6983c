"""Ratings that were collected elsewhere."""
