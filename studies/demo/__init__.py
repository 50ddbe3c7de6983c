"""The demo studies and their drawn scenes."""
