"""Tables in any format, read as text."""
