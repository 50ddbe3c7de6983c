"""From judgements to the results document and the labels."""
