"""House rules from a TOML file: read them, score a hand by them, and play them."""

from pathlib import Path

import gymnasium

import golf_env

path = Path(__file__).with_name("house_rules.toml")
rules = golf_env.load_rules(path)
print(*rules.explain(), sep="\n")

grids = [
    [["J", "Q", "5"], ["A", "3", "5"]],
    [["K", "7", "9"], ["K", "4", "6"]],
    [["8", "8", "J"], ["3", "8", "4"]],
]
print("Scores by the house rules:", golf_env.score(rules, grids))
print("Scores by the preset:", golf_env.score(golf_env.load_rules("six-card", players=3), grids))

# Every environment takes the file, and any option on top of it.
env = gymnasium.make("golf/six-card-v0", rules=path, holes=2, opponents="greedy")
env.action_space.seed(0)
observation, info = env.reset(seed=0)
over = False
while not over:
    observation, reward, over, _, info = env.step(env.action_space.sample(info["action_mask"]))
print(f"Random play took {info['total']} points in {info['hole']} holes.")
