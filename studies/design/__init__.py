"""Studies, their items and seats, and the researcher's pages."""
