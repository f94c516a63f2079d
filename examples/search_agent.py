"""A search agent: it tries each move in imagined games, and lets `greedy` finish the hole in all of them.

From this folder: `golf eval search_agent:make --vs greedy --rules mini`. See docs/thinking-ahead.md.
"""

import numpy as np

import golf_env


class MonteCarlo:
    def __init__(self, seed, worlds=100):
        self.seed, self.worlds = seed, worlds

    def act_batch(self, positions):
        masks = positions.action_masks()
        which, actions = np.nonzero(masks)  # a pair for each legal move of each position
        # Repeats of a position get the same worlds, so its moves are compared on the same cards.
        batch = positions[which].imagine(self.worlds, self.seed, reward="margin")
        seats, margins = batch.players, np.zeros(len(batch))
        games, moves = batch.all_games, actions.repeat(self.worlds)
        while len(games):
            outcome = batch.advance(games, moves)
            margins[games] += outcome.rewards[np.arange(len(games)), seats[games]]
            games = games[~outcome.hole_ended]
            moves = batch.positions(games).greedy_actions()
        means = np.full(masks.shape, -np.inf)
        means[which, actions] = margins.reshape(-1, self.worlds).mean(axis=1)
        return means.argmax(axis=1)


def make(rules, seed):
    return MonteCarlo(seed)


if __name__ == "__main__":
    print(
        f"Margin over greedy: {golf_env.evaluate(MonteCarlo(0), 'greedy', 'mini', games=200, seed=0).margin}"
    )
