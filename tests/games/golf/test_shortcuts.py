"""The solver and luck correction against plain play, over random mixes of every option."""

import dataclasses
import typing

import numpy as np
import pytest

from golf_env import InputError, Positions, load_rules, solve
from golf_env.evaluation.luck_correction import LuckMeter
from golf_env.games import engine_for
from golf_env.games.golf.core.state import OWNER, UNKNOWN
from golf_env.games.golf.rules import GolfRules
from golf_env.games.golf.solving import shortcuts, tree
from golf_env.games.kernels import MARGIN
from golf_env.solver.walk import Walk
from tests.reference.golf_mixes import random_options, solvable_options

SEEDS = range(28)


def mixed(options):
    return load_rules(options | {"holes": 1})


def test_the_mixes_vary_every_option():
    mixes = [load_rules(random_options(seed)) for seed in SEEDS]
    given = {option for seed in SEEDS for option in random_options(seed)}
    for option, kind in typing.get_type_hints(GolfRules).items():
        if typing.get_origin(kind) is typing.ClassVar:
            continue
        values = {getattr(rules, option) for rules in mixes}
        assert option in given and len(values) > 1, f"Vary {option} in tests/reference/golf_mixes.py."
        if typing.get_origin(kind) is typing.Literal:
            assert values == set(typing.get_args(kind)), option


def step(engine, states, actions):
    """Play on in copies. Returns them, their rewards, and which are over."""
    count, after = len(states), states.copy()
    rewards, done = np.zeros((count, engine.rules.players), np.float32), np.zeros(count, bool)
    out = rewards, done, done.copy(), np.zeros(rewards.shape, np.int32)
    engine.kernels.advance_many(engine.packed, after, MARGIN, np.arange(count), actions, *out)
    return after, rewards, done


def random_play(rules, games):
    """The games still going, their moves, and what `step` gives for those."""
    engine, states = engine_for(rules), np.zeros((games, engine_for(rules).state_size), np.uint8)
    engine.kernels.start_many(engine.packed, states, np.arange(games), np.arange(games, dtype=np.uint64))
    while len(states):
        actions = Positions(engine, states, np.arange(len(states))).random_actions(1)
        after, rewards, done = step(engine, states, actions)
        yield states, actions, after, rewards, done
        states = after[~done]


def redealt(engine, state, count):
    """Copies of a game, with the cards that nobody has seen shuffled."""
    states, random = np.tile(state, (count, 1)), np.random.default_rng(0)
    games, game = engine.fields(states), engine.fields(state)
    hidden = (game["known"][:, OWNER] == UNKNOWN) & (game["grids"] != UNKNOWN)
    hidden[engine.rules.players :] = False
    stock = slice(int(game["stock"]) if game["shuffles"] == 1 else len(game["pile"]), None)
    cards = random.permuted(np.hstack([games["grids"][:, hidden], games["pile"][:, stock]]), axis=1)
    games["grids"][:, hidden], games["pile"][:, stock] = np.hsplit(cards, [hidden.sum()])
    games["seed"] = np.arange(count)
    return states


@pytest.mark.parametrize("seed", SEEDS)
def test_showdown_luck_is_what_the_hidden_cards_do_to_the_reward(seed):
    engine, count = engine_for(mixed(random_options(seed))), 400
    for states, actions, _, _, done in random_play(engine.rules, 2):
        for state, action in zip(states[done], actions[done], strict=True):
            deals, moves = redealt(engine, state, count), np.full(count, action)
            rewards = step(engine, deals, moves)[1]
            luck = engine.chance.of_moves(deals, np.arange(count), moves)[1]
            assert (rewards - luck).var(axis=0).sum() <= rewards.var(axis=0).sum() / 4 + 0.05
            assert (abs(luck.mean(axis=0)) <= 4.5 * luck.std(axis=0) / count**0.5 + 0.05).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_solved_move_is_worth_what_follows_it_less_its_luck(seed):
    rules = mixed(solvable_options(seed))
    solution, engine = solve(rules), engine_for(rules)
    for states, actions, after, rewards, done in random_play(rules, 200):
        rows = np.arange(len(states))
        before = Positions(engine, states, rows)
        worth = solution.scores(before)[rows, actions]
        luck = LuckMeter(rules, solution).of_moves(states, rows, actions)[rows, before.seats]
        later = solution.values(Positions(engine, after, rows, before.seats))
        np.testing.assert_allclose(later[done], rewards[rows, before.seats][done])
        np.testing.assert_allclose(worth + luck, later, atol=1e-4)


@pytest.mark.parametrize("sum_over", ["GRIDS", "WHOLE_TABLE"])
def test_the_slower_ways_to_average_agree_with_the_quickest(sum_over):
    rules = load_rules("mini", max_turns=1, block_bonus=-9)
    quick, slow = (tree.GolfTree(rules, engine_for(rules)) for _ in range(2))
    assert quick._sum_over == shortcuts.COLUMNS
    slow._sum_over = getattr(shortcuts, sum_over)
    assert Walk(slow).finish() == pytest.approx(Walk(quick).finish(), abs=1e-9)


def test_the_solver_refuses_an_option_that_it_does_not_know():
    new = dataclasses.make_dataclass("New", [("mulligan", bool, False)], bases=(GolfRules,), frozen=True)
    rules = load_rules("mini", max_turns=1)
    options = {field.name: getattr(rules, field.name) for field in dataclasses.fields(rules)}
    tree.GolfTree(new(**options), engine_for(rules))
    with pytest.raises(InputError, match="does not know mulligan"):
        tree.GolfTree(new(**options, mulligan=True), engine_for(rules))
