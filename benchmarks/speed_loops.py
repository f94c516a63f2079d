"""The loops that speed.py times: ours, which take rules, and those of their peers.

Every environment is seeded once, plays legal moves, restarts its finished games, and makes an observation
and a mask at each step. The moves are random, but a learner's seat takes its first, which costs little.
"""

import itertools
import random
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import pettingzoo

import golf_env
from golf_env import Rules

SEED, GAMES = 0, 1024

Run = Callable[[], int]  # makes some steps, and says how many


def game(rules: Rules) -> Run:
    seeds, choice = itertools.count(), random.Random(SEED).choice

    def run() -> int:
        game = golf_env.Game(rules, next(seeds))
        while not game.over:
            game.observe(game.player)
            game.step(choice(game.legal_actions()))
        return len(game.history)

    return run


def agent_in_game(rules: Rules, name: str) -> Run:
    agent, seeds = golf_env.load_agent(name, rules), itertools.count(1)
    game = golf_env.Game(rules, SEED)

    def run() -> int:
        nonlocal game
        game.step(agent.act(game.view(game.player)))
        game = golf_env.Game(rules, next(seeds)) if game.over else game
        return 1

    return run


def batch(rules: Rules, games: int = GAMES, **options: Any) -> Run:
    env, agent = golf_env.BatchEnv(rules, games, SEED, **options), golf_env.load_agent("random", rules, SEED)
    env.reset()

    def run() -> int:
        env.step(agent.act_batch(env.positions()))
        return games

    return run


def agent_in_batch(rules: Rules, name: str) -> Run:
    """It plays every seat. The engine's steps count as its time."""
    env, agent = golf_env.BatchEnv(rules, GAMES, SEED), golf_env.load_agent(name, rules)

    def run() -> int:
        env.restart(env.all_games[env.advance(env.all_games, agent.act_batch(env.positions())).done])
        return GAMES

    return run


def aec(rules: Rules | str) -> Run:
    """The closing `step(None)` of each seat counts, which favours a peer's short games."""
    env = pettingzoo.make("aec", rules) if isinstance(rules, str) else golf_env.env(rules)
    choice = random.Random(SEED).choice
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


def single_seat(rules: Rules | str) -> Run:
    env = gymnasium.make(rules) if isinstance(rules, str) else gymnasium.make("golf/mini-v0", rules=rules)
    info = env.reset(seed=SEED)[1]

    def run() -> int:
        nonlocal info
        _, _, terminated, _, info = env.step(info["action_mask"].argmax() if info else 1)
        info = env.reset()[1] if terminated else info
        return 1

    return run


def vector(rules: Rules | str, games: int = GAMES, **options: Any) -> Run:
    is_peer = isinstance(rules, str)
    env = gymnasium.make_vec(rules, games) if is_peer else golf_env.GolfVectorEnv(rules, games, **options)
    env.reset(seed=SEED)
    return _stepping(env, is_peer)


def sb3_vector(rules: Rules | str, games: int = GAMES) -> Run:
    from stable_baselines3.common.vec_env import DummyVecEnv

    from golf_training import GolfVecEnv

    is_peer = isinstance(rules, str)
    env = DummyVecEnv([lambda: gymnasium.make(rules)] * games) if is_peer else GolfVecEnv(rules, games)
    env.seed(SEED)
    env.reset()
    return _stepping(env, is_peer)


def _stepping(env: Any, is_peer: bool) -> Run:
    """In Blackjack, 1 asks for a card."""

    def run() -> int:
        env.step(np.ones(env.num_envs, int) if is_peer else env.action_masks().argmax(axis=1))
        return env.num_envs

    return run


def openspiel(rules: Rules | str) -> Run:
    """Chance's moves take time, but do not count."""
    import open_spiel.python.games  # noqa: F401 (registers them)
    import pyspiel

    game = pyspiel.load_game(rules) if isinstance(rules, str) else golf_env.openspiel_game(rules)
    chance = random.Random(SEED)

    def run() -> int:
        state, steps = game.new_initial_state(), 0
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(chance.choices(*zip(*state.chance_outcomes(), strict=True))[0])
            else:
                state.observation_tensor()
                state.apply_action(chance.choice(state.legal_actions()))
                steps += 1
        return steps

    return run


def pgx(name: str, games: int = GAMES, steps_per_call: int = 1) -> Run:
    from pgx_peer import pgx_loop

    return pgx_loop(name, games, SEED, steps_per_call)
