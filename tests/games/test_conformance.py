"""What every game must do, whatever its rules. `tests/support/cases.py` lists the cases."""

import copy
import functools
import pickle
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pytest

import golf_env
from golf_env import Game
from tests.support.cases import CASES, Case

pytestmark = pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)

REWARDS = ("margin", "score", "win")


def positions(case: Case, seed: int) -> Iterator[tuple[Game, list[int]]]:
    """One random game: itself and the actions so far, before each move and at the end."""
    game, rng = Game(case.rules, seed=seed), random.Random(seed)
    actions: list[int] = []
    while not game.over:
        yield game, actions
        actions.append(rng.choice(game.legal_actions()))
        game.step(actions[-1])
    yield game, actions


@functools.cache
def by_phase(name: str) -> dict[str, list[tuple[Game, list[int]]]]:
    (case,) = (each for each in CASES if each.name == name)
    found: dict[str, list[tuple[Game, list[int]]]] = {}
    for seed in range(3):
        for game, actions in positions(case, seed):
            found.setdefault(case.phase(game.view(0)), []).append((game.copy(), list(actions)))
    assert set(found) == case.phases
    return found


def samples(case: Case, per_phase: int) -> list[tuple[Game, list[int]]]:
    """Some positions from every phase."""
    rng = random.Random(0)
    chosen = (rng.sample(found, min(per_phase, len(found))) for found in by_phase(case.name).values())
    return [(game.copy(), actions) for found in chosen for game, actions in found]


def seats_to_check(game: Game, case: Case) -> set[int]:
    players = case.rules.players
    return {game.player % players, (game.player + 1) % players, (game.player - 1) % players}


def plain(observation: dict[str, Any]) -> dict[str, Any]:
    return {name: (array.dtype, array.shape, array.tobytes()) for name, array in observation.items()}


def shown_to(seat: int, game: Game, case: Case) -> list[Any]:
    observations = [plain(game.observe(seat, encoding=encoding)) for encoding in case.encodings]
    return [game.view(seat), game.render(seat), observations]


def all_views(game: Game, case: Case) -> list[Any]:
    return [game.view(seat) for seat in range(case.rules.players)]


def future(game: Game, case: Case) -> list[Any]:
    """Play on with fixed random moves, and return everything that came to light."""
    rng = random.Random(0)
    seen = all_views(game, case)
    for _ in range(case.most_steps):
        if not game.over:
            game.step(rng.choice(game.legal_actions()))
            seen.append(game.view(0))
    return [seen, game.holes, game.shuffles]


def disguised_shuffles(case: Case, game: Game, actions: Sequence[int], seat: int) -> list[list[str]]:
    """The game's shuffles, with the cards that the seat does not know in another order."""
    rng = random.Random(len(actions))
    unknown = case.unknown_places(game.shuffles, actions, seat)
    shuffles = [list(cards) for cards in game.shuffles]
    for number, cards in enumerate(shuffles):
        places = [place for shuffle, place in unknown if shuffle == number]
        for place, card in zip(places, rng.sample([cards[p] for p in places], len(places)), strict=True):
            cards[place] = card
    return shuffles


def disguise(case: Case, game: Game, actions: Sequence[int], seat: int) -> Game:
    """A game that the seat cannot tell from this one, built without `resample`."""
    twin = Game(case.rules, seed=999, shuffles=disguised_shuffles(case, game, actions, seat))
    for action in actions:
        twin.step(action)
    return twin


def make_env(case: Case, **settings: Any) -> Any:
    return golf_env.env(case.preset, **case.options, **settings)


def random_actions(masks: np.ndarray, rng: random.Random) -> np.ndarray:
    return np.array([rng.choice(np.flatnonzero(mask).tolist()) for mask in masks])


# Hidden information


def test_unknown_cards_change_nothing_that_a_seat_is_shown(case: Case) -> None:
    changed = []
    for game, actions in samples(case, per_phase=8):
        for seat in seats_to_check(game, case):
            twin = disguise(case, game, actions, seat)
            assert shown_to(seat, twin, case) == shown_to(seat, game, case)
            changed.append(twin.shuffles != game.shuffles)
    assert np.mean(changed) > 0.5


def test_unknown_cards_change_nothing_in_the_aec_environment(case: Case) -> None:
    def shown(game: Game, actions: Sequence[int], seat: int, encoding: str) -> list[Any]:
        env = make_env(case, render_mode="ansi", render_seat=seat, encoding=encoding)
        env.reset(seed=0)
        env.unwrapped.game = game
        for action in actions:
            env.step(action)
        agent = f"player_{seat}"
        return [plain(env.observe(agent)), repr(env.infos[agent]), env.rewards[agent], env.render()]

    for number, (game, actions) in enumerate(samples(case, per_phase=2)):
        encoding = case.encodings[number % len(case.encodings)]
        for seat in seats_to_check(game, case):
            real, twin = (
                Game(case.rules, seed=seed, shuffles=shuffles, encoding=encoding)
                for seed, shuffles in enumerate(
                    [game.shuffles, disguised_shuffles(case, game, actions, seat)]
                )
            )
            assert shown(twin, actions, seat, encoding) == shown(real, actions, seat, encoding)


def test_resample_looks_the_same_to_its_seat(case: Case) -> None:
    for number, (game, _) in enumerate(samples(case, per_phase=8)):
        before = all_views(game, case)
        for seat in seats_to_check(game, case):
            assert shown_to(seat, game.resample(seat, number), case) == shown_to(seat, game, case)
        assert all_views(game, case) == before


def test_resample_depends_on_the_view_and_the_seed_alone(case: Case) -> None:
    for game, actions in samples(case, per_phase=2):
        for seat in seats_to_check(game, case):
            twin = disguise(case, game, actions, seat)
            assert future(twin.resample(seat, 5), case) == future(game.resample(seat, 5), case)


def test_resample_deals_the_rest_afresh(case: Case) -> None:
    game = Game(case.rules, seed=0)
    games = [game.resample(0, seed) for seed in range(4)] + [game]
    assert len({repr(future(each, case)[0]) for each in games}) == len(games)
    if len(game.holes) > 1:
        assert len({each.shuffles[-1] for each in games}) > 1


# One game behind three interfaces


def test_an_observation_is_made_from_the_view_alone(case: Case) -> None:
    for game, _ in samples(case, per_phase=15):
        for seat in range(case.rules.players):
            view = game.view(seat)
            assert plain(game.observe(seat)) == plain(game.observe(seat, encoding=case.encodings[0]))
            for encoding in case.encodings:
                observed = game.observe(seat, encoding=encoding)
                assert plain(golf_env.encode(view, case.rules, encoding=encoding)) == plain(observed)
                layout = game.engine.encoding(encoding).layout
                dtype = np.uint8 if encoding in ("raw", "raw-rules", "table", "history") else np.float32
                assert (observed["observation"].dtype, observed["action_mask"].dtype) == (dtype, np.int8)
                assert layout.one_hot(observed["observation"]).shape == (layout.width,)
                assert np.isfinite(observed["observation"]).all()
                assert tuple(np.flatnonzero(observed["action_mask"])) == view.legal_actions


def step_and_pay(case: Case, game: Game, action: int, reward: str) -> tuple[bool, list[float]]:
    """Whether the action ended a hole, and what the rules say that it pays each seat."""
    holes = len(game.holes)
    game.step(action)
    if len(game.holes) == holes:
        return False, [0] * case.rules.players
    return True, case.rewards(reward, game.holes, game.over)


@pytest.mark.parametrize("reward", REWARDS)
def test_the_aec_environment_follows_game(case: Case, reward: str) -> None:
    encoding = case.encodings[REWARDS.index(reward) % len(case.encodings)]
    env = make_env(case, reward=reward, encoding=encoding)
    agents = [f"player_{seat}" for seat in range(case.rules.players)]
    paid_off_turn = False
    for seed in range(3):
        env.reset(seed=seed)
        game, rng = Game(case.rules, seed=seed, encoding=encoding), random.Random(seed)
        owed = np.zeros(len(agents))
        for agent in env.agent_iter(case.most_steps + len(agents)):
            seat = agents.index(agent)
            observation, collected, terminated, truncated, _ = env.last()
            assert plain(observation) == plain(game.observe(seat))
            assert collected == pytest.approx(owed[seat], abs=1e-4)
            assert (terminated, truncated) == (game.over, False)
            owed[seat] = 0
            if game.over:
                env.step(None)
                continue
            assert seat == game.player
            assert observation["action_mask"].any()
            assert not env.observe(agents[seat - 1])["action_mask"].any()
            action = rng.choice(game.legal_actions())
            env.step(action)
            _, pay = step_and_pay(case, game, action, reward)
            assert [env.rewards[each] for each in agents] == pytest.approx(pay, abs=1e-4)
            owed += pay
            paid_off_turn |= pay[seat - 1] != 0
        assert not env.agents
        assert not owed.any()
    assert paid_off_turn == case.pays_off_turn(reward)


@pytest.mark.parametrize("reward", REWARDS)
def test_the_batch_follows_game(case: Case, reward: str) -> None:
    encoding = case.encodings[REWARDS.index(reward) % len(case.encodings)]
    seeds, rng = [11, 0, 2**31 + 5], random.Random(0)
    batch = golf_env.BatchEnv(case.rules, len(seeds), reward=reward, encoding=encoding)
    out = batch.reset(seeds=seeds)
    games = [Game(case.rules, seed=seed, encoding=encoding) for seed in seeds]
    finished = np.zeros(len(seeds), dtype=int)
    while finished.min() < 1 or finished.max() < 2:
        for i, game in enumerate(games):
            observed, seat = game.observe(game.player), rng.randrange(case.rules.players)
            assert out.player[i] == game.player
            assert np.array_equal(out.observation[i], observed["observation"])
            assert np.array_equal(out.action_mask[i], observed["action_mask"])
            assert out.action_mask[i].any()
            assert batch.view(i, seat) == game.view(seat)
        actions = random_actions(out.action_mask, rng)
        out = batch.step(actions)
        for i, game in enumerate(games):
            hole_ended, pay = step_and_pay(case, game, int(actions[i]), reward)
            assert out.rewards[i].tolist() == pytest.approx(pay, abs=1e-4)
            assert (out.hole_ended[i], out.done[i]) == (hole_ended, game.over)
            assert not hole_ended or out.scores[i].tolist() == list(game.holes[-1])
            if game.over:
                finished[i] += 1
                seeds.append(int(batch.seeds[i]))
                games[i] = Game(case.rules, seed=seeds[-1], encoding=encoding)
    assert len(set(seeds)) == len(seeds)


def test_batched_bots_equal_single_ones(case: Case) -> None:
    size, rng = 6, random.Random(0)
    batch = golf_env.BatchEnv(case.rules, size, seed=0)
    greedy, dice = (golf_env.load_agent(name, case.rules, seed=0) for name in ("greedy", "random"))
    out = batch.reset()
    for _ in range(100):
        views = [batch.view(i, int(out.player[i])) for i in range(size)]
        assert greedy.act_batch(batch.positions()).tolist() == [greedy.act(view) for view in views]
        for view, action in zip(views, dice.act_batch(batch.positions()), strict=True):
            assert action in view.legal_actions
            assert dice.act(view) in view.legal_actions
        out = batch.step(random_actions(out.action_mask, rng))


def test_the_random_bot_is_seeded_and_even(case: Case) -> None:
    game = Game(case.rules, seed=0)
    game.step(game.legal_actions()[0])
    view = game.view(game.player)
    draws = 100 * len(view.legal_actions)
    bots = [golf_env.load_agent("random", case.rules, seed=seed) for seed in (0, 0, 1)]
    first, again, other = ([bot.act(view) for _ in range(draws)] for bot in bots)
    assert first == again != other
    assert all(55 < Counter(first)[action] < 145 for action in view.legal_actions)


# Ending, copying and seeding


def test_stallers_reach_the_end(case: Case) -> None:
    game = Game(case.rules, seed=0)
    for _ in range(case.most_steps):
        if not game.over:
            game.step(case.stall(game.legal_actions()))
    assert game.over
    assert game.legal_actions() == []


@pytest.mark.parametrize(
    "clone",
    [Game.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))],
    ids=["copy", "deepcopy", "pickle"],
)
def test_a_clone_has_the_same_future_and_its_own_state(case: Case, clone: Callable[[Game], Game]) -> None:
    for game, _ in samples(case, per_phase=1):
        before = copy.deepcopy([all_views(game, case), game.holes, game.shuffles])
        expected = future(clone(game), case)
        assert [all_views(game, case), game.holes, game.shuffles] == before
        assert future(game, case) == expected


def test_a_batch_can_be_pickled_mid_turn(case: Case) -> None:
    batch, rng = golf_env.BatchEnv(case.rules, 4, seed=0), random.Random(0)
    out = batch.reset()
    for _ in range(7):
        out = batch.step(random_actions(out.action_mask, rng))
    clones = [pickle.loads(pickle.dumps(batch)), copy.deepcopy(batch)]
    for _ in range(150):
        actions = random_actions(out.action_mask, rng)
        out = batch.step(actions)
        for clone in clones:
            assert np.array_equal(clone.step(actions).observation, out.observation)


def test_deals_depend_on_the_seed_and_the_hole_alone(case: Case) -> None:
    def deals(seed: int, choose: Callable[[list[int]], int]) -> list[Any]:
        game = Game(case.rules, seed=seed)
        found = [game.shuffles[0]]
        while not game.over:
            game.step(choose(game.legal_actions()))
            if len(game.holes) == len(found) and not game.over:
                found.append(game.shuffles[-1])
        return found

    # Where play decides the number of holes, a shorter game has the first deals of a longer one.
    games = [deals(1, choose) for choose in (case.stall, min, random.Random(0).choice)]
    longest, other = max(games, key=len), deals(2, min)
    assert all(each == longest[: len(each)] for each in games)
    assert len(set(longest + other)) == len(longest) + len(other)


def test_shuffles_and_actions_replay_a_game(case: Case) -> None:
    *_, (game, _) = positions(case, seed=4)
    replay = Game(case.rules, shuffles=game.shuffles)
    for original, actions in positions(case, seed=4):
        if actions:
            replay.step(actions[-1])
        assert all_views(replay, case) == all_views(original, case)
    assert (replay.holes, replay.shuffles) == (game.holes, game.shuffles)
