"""A view of Skip-Bo, as text and as a picture."""
