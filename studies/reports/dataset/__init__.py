"""The labelled data set as a zip that Hugging Face `datasets` loads, with a data card and Croissant metadata."""
