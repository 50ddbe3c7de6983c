"""The results document, computed without a database."""
