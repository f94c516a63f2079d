"""Golf's observations."""
