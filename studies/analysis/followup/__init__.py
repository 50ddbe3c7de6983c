"""Follow-up rounds: more ratings, for the labels that are still uncertain."""
