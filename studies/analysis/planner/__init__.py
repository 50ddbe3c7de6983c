"""What a design will yield, worked out before anyone rates."""
