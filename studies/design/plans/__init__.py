"""Plans: who sees what, in which order and mode."""
