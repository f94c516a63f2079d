"""The `td` learner: the only part of training that knows Golf."""
