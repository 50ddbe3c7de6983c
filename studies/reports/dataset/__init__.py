"""The labelled data set as a zip for Hugging Face `datasets`, with a data card and Croissant metadata."""
