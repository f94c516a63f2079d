"""Solve a small game with private cards by OpenSpiel's CFR+, and measure a trained agent against that.

Each player peeks at a single card, may change it twice, and may knock. It needs the `openspiel` and `train`
extras. See docs/openspiel.md.
"""

import argparse
import tempfile

import pyspiel
from open_spiel.python import policy
from open_spiel.python.algorithms import expected_game_score, exploitability

import golf_env

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--agent", help="measure this one, and train none")
parser.add_argument("--turns", type=int, default=2)
parser.add_argument("--iterations", type=int, default=100)
arguments = parser.parse_args()

rules = golf_env.load_rules(
    "four-card", holes=1, rows=1, columns=1, deck={"A": 2, "5": 2, "9": 2}, max_turns=arguments.turns
)
game = golf_env.openspiel_game(rules)


def solve():
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(arguments.iterations):
        solver.evaluate_and_update_policy()
    return policy.pyspiel_policy_to_python_policy(game, solver.tabular_average_policy())


def train():
    import golf_training

    with tempfile.TemporaryDirectory() as folder:
        run = golf_training.train(algo="td", rules=rules, steps=200_000, evaluations=0, seed=0, out=folder)
        return golf_env.load_agent(run, rules)


def leaders_margin(leader, follower):
    return expected_game_score.policy_value(game.new_initial_state(), [leader, follower])[0]


solution = solve()
print(f"The leader's value: {leaders_margin(solution, solution):+.4f}")
print(f"Exploitability of the solution: {exploitability.exploitability(game, solution):.4f}")

agent = arguments.agent or train()
theirs = golf_env.openspiel_policy(agent, game)
exact = (leaders_margin(theirs, solution) - leaders_margin(solution, theirs)) / 2
print(f"Exploitability of the agent: {exploitability.exploitability(game, theirs):.4f}")
print(f"Its exact margin against the solution: {exact:+.4f}")

played = golf_env.evaluate(agent, golf_env.openspiel_agent(solution, game), rules, games=1000, luck=False)
print(f"Its margin in {played.games:,} games of ours: {played.margin}")
