"""One module per file format. Each takes an outline and computes nothing."""
