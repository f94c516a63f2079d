"""A small hole of Golf as a tree of numbered positions."""
