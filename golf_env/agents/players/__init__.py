"""The built-in players that are more than a bot."""
