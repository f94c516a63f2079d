"""Skip-Bo's observations."""
