"""One results document, drawn in every format."""
