"""Small games, and ways through them."""

import numpy as np

import golf_env

OPEN = golf_env.load_rules("mini", columns=1, deck={"K": 4, "9": 4}, max_turns=1)
# Private cards, a stock that is reshuffled several times in a hole, and every kind of turn.
CROWDED = golf_env.load_rules(
    "four-card",
    players=3,
    holes=2,
    deck={"A": 4, "4": 4, "9": 4, "K": 4},
    opening_flips=1,
    flip_after_discard="optional",
    flip_turn=True,
    lead="loser",
    max_turns=6,
)
KNOCK = 3


def wander(game, seed):
    """Each state of a random game, in which knocks are rare so that holes last."""
    random, state = np.random.default_rng(seed), game.new_initial_state()
    while not state.is_terminal():
        yield state
        if state.is_chance_node():
            steps, chances = zip(*state.chance_outcomes(), strict=True)
        else:
            steps = state.legal_actions()
            chances = np.array([{0: 6, KNOCK: 0.1}.get(step, 1) for step in steps])
        state = state.child(random.choice(steps, p=chances / np.sum(chances)))
    yield state
