"""What is on the table: a game in play, a reviewed one, or a position that was set up."""
