"""What any program needs, and that knows no game."""
