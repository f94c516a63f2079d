"""Skip-Bo, with its own pack or one made from three 54-card decks."""
