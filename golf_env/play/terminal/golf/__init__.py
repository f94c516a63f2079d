"""Golf in a terminal."""
