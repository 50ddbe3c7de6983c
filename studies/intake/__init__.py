"""Files in, plain values out."""
