"""All that the front ends know about Skip-Bo in particular."""
