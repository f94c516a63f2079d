"""Networks that play, and their file."""
