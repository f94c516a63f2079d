"""An algorithm of your own for `golf bench`: REINFORCE on a linear policy, in NumPy alone.

Run this file, or name `own_algorithm:train` in a config file beside it.
"""

import numpy as np

import golf_env


class LinearAgent(golf_env.Agent):
    def __init__(self, rules, weights):
        super().__init__("linear", rules)
        self.weights = weights

    def act_batch(self, positions):
        observations, masks = positions.observe()
        return np.where(masks, observations @ self.weights, -np.inf).argmax(axis=1)


def train(rules, seed, budget, games=128, learning_rate=1.0):
    """Yields the decisions made so far and the current agent, until the benchmark stops asking."""
    random = np.random.default_rng(seed)
    batch = golf_env.BatchEnv(rules, games, seed=seed, reward="margin")
    out, steps = batch.reset(), 0
    weights = np.zeros((out.observation.shape[1], rules.num_actions))
    yield steps, LinearAgent(rules, weights)  # the clock starts here

    while True:
        moves = []
        for _ in range(32):
            observations, seats = out.observation.copy(), out.player.copy()
            scores = np.where(out.action_mask, observations @ weights, -np.inf)
            chances = np.exp(scores - scores.max(axis=1, keepdims=True))
            chances /= chances.sum(axis=1, keepdims=True)
            actions = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
            out = batch.step(actions)
            slopes = np.eye(rules.num_actions)[actions] - chances
            moves.append((observations, seats, slopes, out.rewards.copy(), out.done.copy()))
            steps += games

        returns, gradient = np.zeros((games, rules.players)), np.zeros_like(weights)
        for observations, seats, slopes, rewards, done in reversed(moves):
            returns = rewards + returns * ~done[:, None]
            gradient += observations.T @ (slopes * returns[np.arange(games), seats, None])
        weights = weights + learning_rate * (1 - budget.progress) * gradient / (games * len(moves))
        yield steps, LinearAgent(rules, weights)


if __name__ == "__main__":  # workers import this file too
    from golf_training import bench

    algorithms = [{"algo": train, "name": "reinforce", "sweep": {"learning_rate": [0.1, 1]}}]
    config = {"algorithms": algorithms, "rules": "mini", "seeds": 3, "steps": 400_000, "exploit_points": 0}
    result = bench(config | {"points": 4, "luck": False}, "runs/own-algorithm")
    print(result)
    print(f"Wrote {result.report}")
