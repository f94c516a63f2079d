"""Learners for golf-env. Needs the `train` extra."""
