"""The loops that speed.py times. They run in a process of their own, which is asked for each by name.

Every environment is seeded once, plays random legal moves, restarts its finished games, and makes an
observation and a mask at each step.
"""

import json
import random
import sys
import time
from collections.abc import Callable
from typing import Any

import golf_env

RULES, SEED, GAMES = "nine-card", 0, 1024

Run = Callable[[], int]  # makes some steps, and says how many


def batch(games: int = GAMES, rules: str = RULES, **options: Any) -> Run:
    env, agent = golf_env.BatchEnv(rules, games, SEED, **options), golf_env.load_agent("random", rules, SEED)
    env.reset()

    def run() -> int:
        env.step(agent.act_batch(env.positions()))
        return games

    return run


def vector(games: int, **options: Any) -> Run:
    """The learner's seat takes its first legal move, so that choosing costs little."""
    env = golf_env.GolfVectorEnv(RULES, games, **options)
    masks = env.reset(seed=SEED)[1]["action_mask"]

    def run() -> int:
        nonlocal masks
        masks = env.step(masks.view(bool).argmax(axis=1))[4]["action_mask"]
        return games

    return run


def decisions(name: str) -> Run:
    """An agent plays every seat of games that have drifted apart. The engine's steps count as its time."""
    env, agent = golf_env.BatchEnv(RULES, GAMES, SEED), golf_env.load_agent(name, RULES)

    def run() -> int:
        env.restart(env.all_games[env.advance(env.all_games, agent.act_batch(env.positions())).done])
        return GAMES

    for _ in range(60):
        run()
    return run


def one_game(name: str) -> Run:
    agent, seeds = golf_env.load_agent(name, RULES), iter(range(sys.maxsize))

    def run() -> int:
        game, steps = golf_env.Game(RULES, next(seeds)), 0
        while not game.over:
            game.step(agent.act(game.view(game.player)))
            steps += 1
        return steps

    return run


def aec(peer: str | None = None) -> Run:
    """One game. The closing `step(None)` of each seat counts, which favours Leduc's short games."""
    import pettingzoo

    env, choice = pettingzoo.make("aec", peer) if peer else golf_env.env(RULES), random.Random(SEED).choice
    env.reset(seed=SEED)

    def run() -> int:
        steps = 0
        for _ in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            env.step(None if terminated or truncated else choice(seen["action_mask"].nonzero()[0].tolist()))
            steps += 1
        env.reset()
        return steps

    return run


def pgx(steps_per_call: int) -> Run:
    from pgx_peer import pgx_leduc

    return pgx_leduc(GAMES, SEED, steps_per_call)


def serve() -> None:
    """For each line that names a loop, its arguments and some seconds, print its steps a second."""
    runs: dict[str, Run] = {}
    for line in sys.stdin:
        loop, arguments, seconds = json.loads(line)
        if line not in runs:
            runs[line] = globals()[loop](**arguments)
        runs[line]()  # compiles, or refills the caches
        steps, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds:
            steps += runs[line]()
        print(steps / elapsed, flush=True)


if __name__ == "__main__":
    serve()
