"""Background work. The Job row is the truth and the broker only a doorbell."""
