"""Skip-Bo in a terminal."""
