"""Networks that suit any game, knowing only the layout of its observations."""
