"""An agent of your own. From this folder, any command can name it: `golf eval own_agent:make --vs random`.

docs/agents.md has the whole contract, with batches and memory.
"""

import golf_env

DRAW, TAKE, DISCARD, REPLACE = 0, 1, 2, 4  # REPLACE + cell; see docs/rules.md


class KeepLowCards:
    """Keeps a low card in place of one that it does not know, and throws the rest away."""

    def __init__(self, rules, limit=4):
        self.low = {rank for rank, points in rules.card_points.items() if points <= limit}

    def act(self, view):
        """`view` holds all that this seat knows. The answer must be one of its `legal_actions`."""
        unknown = [cell for cell, rank in enumerate(view.grids[view.seat]) if rank is None]
        if view.phase == "choose":
            wishes = [TAKE if view.discards and view.discards[-1] in self.low else DRAW]
        elif view.held in self.low:
            wishes = [REPLACE + cell for cell in unknown]
        else:
            wishes = [DISCARD]
        return next((wish for wish in wishes if wish in view.legal_actions), view.legal_actions[-1])


def make(rules, seed):
    """The factory. An agent that plays at random should draw from `seed`."""
    return KeepLowCards(rules)


if __name__ == "__main__":
    rules = golf_env.load_rules("nine-card")
    print(f"Margin over random: {golf_env.evaluate(make(rules, 0), 'random', rules, games=50).margin}")
