"""Golf as OpenSpiel sees it."""

import copy
import pickle
from collections import Counter, defaultdict

import numpy as np
import pytest

import golf_env
from tests.openspiel.games import CROWDED, OPEN, wander
from tests.reference.golf_mixes import tiny_private_options
from tests.solver.test_solver import Quirky

pyspiel = pytest.importorskip("pyspiel")
exploitability = pytest.importorskip("open_spiel.python.algorithms.exploitability")

GOLF = [name for name in golf_env.presets() if golf_env.load_rules(name).game == "golf"]


@pytest.mark.parametrize("preset", GOLF)
def test_every_preset_passes_the_librarys_check(preset):
    game = golf_env.openspiel_game(preset, holes=2)
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)
    assert game.num_distinct_actions() == golf_env.load_rules(preset).num_actions


@pytest.mark.parametrize("reward", ["margin", "score", "win"])
def test_more_players_and_each_reward(reward):
    game = golf_env.openspiel_game(CROWDED, reward=reward, encoding="table")
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)
    *_, end = wander(game, 0)
    totals = np.array(end.moment.totals)
    expected = {"score": -totals, "margin": (totals.sum() - totals) / 2 - totals}
    assert end.returns() == pytest.approx(expected.get(reward, np.where(totals == totals.min(), 1, -0.5)))


@pytest.mark.parametrize("agent", ["greedy", "random"])
def test_exploitability_is_the_same_as_ours(agent):
    game = golf_env.openspiel_game(OPEN)
    theirs = exploitability.exploitability(game, golf_env.openspiel_policy(agent, game))
    assert theirs == pytest.approx(golf_env.exploit(agent, OPEN).exploitability, abs=1e-9)
    assert theirs > 0.5


@pytest.mark.parametrize("seed", range(6))
def test_exploitability_is_the_same_as_ours_with_private_cards(seed):
    rules = golf_env.load_rules(**tiny_private_options(seed))
    game, agent = (
        golf_env.openspiel_game(rules),
        Quirky(rules, ["history", "table", "features"][seed // 2 % 3]),
    )
    theirs = exploitability.exploitability(game, golf_env.openspiel_policy(agent, game))
    assert theirs == pytest.approx(golf_env.exploit(agent, rules, method="exact").exploitability, abs=1e-6)


def test_the_information_state_tensor_tells_apart_what_the_string_does():
    game, pairs = golf_env.openspiel_game("bluff"), set()
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)
    for seed in range(150):
        for state in wander(game, seed):
            if state.current_player() >= 0:
                pairs.add((state.information_state_string(), tuple(state.information_state_tensor())))
    strings, tensors = map(set, zip(*pairs, strict=True))
    assert len(pairs) == len(strings) == len(tensors) > 300
    for rules in (golf_env.load_rules("bluff", holes=2), golf_env.load_rules("six-card", holes=1)):
        assert not golf_env.openspiel_game(rules).get_type().provides_information_state_tensor


def test_a_card_is_dealt_only_when_somebody_sees_it():
    state = golf_env.openspiel_game("four-card").new_initial_state()
    assert state.chance_outcomes() == [(card, 4 / 52) for card in range(13)]
    for card in (0, 0, 0, 4, 12):  # two peeks each, and the discard
        state.apply_action(card)
    assert state.information_state_string(1) == "seat 1\ndealt ? ? A 5, discard K"
    state.apply_action(0)
    assert dict(state.chance_outcomes())[0] == 1 / 47
    state.apply_action(6)
    assert state.information_state_string(0).endswith("0: draw = 7")
    state.apply_action(4 + 2)  # a peeked card, so nothing is dealt
    assert state.information_state_string(1).endswith("0: draw = ?\n0: replace cell 2 = ?, discard A")
    assert state.observation_tensor(1) == pytest.approx(
        golf_env.encode(state.moment.view(1), "four-card")["observation"]
    )


def every_state(state, chance=1.0):
    yield state, chance
    steps = state.chance_outcomes() or [(action, 1.0) for action in state.legal_actions()]
    for step, share in steps:
        yield from every_state(state.child(step), chance * share)


def test_information_states_are_exactly_what_a_seat_was_shown():
    """And resampling draws among their histories by the odds of the cards, also after a reshuffle."""
    rules = golf_env.load_rules("four-card", holes=1, rows=1, columns=1, deck={"A": 2, "9": 3}, max_turns=2)
    pasts, pairs, odds, states = {}, set(), defaultdict(Counter), {}
    for state, chance in every_state(golf_env.openspiel_game(rules).new_initial_state()):
        history = tuple(state.history())
        past = pasts.get(history[:-1], ())
        if history and state.full_history()[-1].player >= 0:
            past += (history[-1],)
        if not state.is_chance_node():
            past += (state.moment.view(1),)
            pairs.add((past, name := state.information_state_string(1)))
            odds[name][history], states[name] = chance, state
        pasts[history] = past
    assert len(pairs) == len({past for past, _ in pairs}) == len(odds)

    late = [name for name, state in states.items() if state.moment.view(1).outlasted]
    unsure = sorted(odds, key=lambda name: -len(odds[name]))
    sampler = pyspiel.UniformProbabilitySampler(0, 0.0, 1.0)
    for name in [*unsure[:2], *[name for name in unsure if name in late][:2]]:
        drawn = Counter(tuple(states[name].resample_from_infostate(1, sampler).history()) for _ in range(400))
        assert len(odds[name]) > 1
        assert {history: count / 400 for history, count in drawn.items()} == pytest.approx(
            {history: chance / odds[name].total() for history, chance in odds[name].items()}, abs=0.09
        )


def test_a_resampled_state_looks_the_same_and_can_be_played():
    game, sampler = golf_env.openspiel_game(CROWDED), pyspiel.UniformProbabilitySampler(0, 0.0, 1.0)
    changed = reshuffled = 0
    for index, state in enumerate(each for seed in range(2) for each in wander(game, seed)):
        seat = index % 3
        other = state.resample_from_infostate(seat, sampler)
        assert other.information_state_string(seat) == state.information_state_string(seat)
        assert other.current_player() == state.current_player()
        if not state.is_chance_node():
            assert other.moment.view(seat) == state.moment.view(seat)
            assert game.engine.are_valid(other.moment.state[None])
            changed += other.history() != state.history()
            reshuffled += bool(state.moment.view(seat).outlasted)
    assert changed > 50
    assert reshuffled > 20


def test_games_and_states_survive_copying():
    game = golf_env.openspiel_game(CROWDED, reward="win")
    assert pyspiel.load_game(str(game)).rules == pickle.loads(pickle.dumps(game)).rules == CROWDED
    assert pyspiel.load_game("python_golf(rules=mini)").rules == golf_env.load_rules("mini")
    states = list(wander(game, 1))
    state, rest = states[-20], states[-1].history()[-19:]
    restored = pyspiel.deserialize_game_and_state(pyspiel.serialize_game_and_state(game, state))[1]
    for twin in (state.clone(), copy.deepcopy(state), pickle.loads(pickle.dumps(state)), restored):
        for step in rest:
            twin.apply_action(step)
        assert (twin.history(), twin.returns()) == (states[-1].history(), states[-1].returns())
    assert not state.is_terminal()


def test_load_game_takes_players():
    golf_env.openspiel_game()  # which registers it
    for players in (3, 4):
        game = pyspiel.load_game("python_golf", {"players": players})
        assert (game.num_players(), game.rules) == (players, golf_env.load_rules(players=players))
        assert pyspiel.load_game(str(game)).rules == game.rules
    with pytest.raises(golf_env.InputError, match="players"):
        pyspiel.load_game("python_golf(players=1)")


def test_a_saved_game_keeps_the_rules_that_its_file_had(tmp_path):
    golf_env.openspiel_game()
    (file := tmp_path / "ours.toml").write_text(
        'version = 2\npreset = "six-card"\nplayers = 3\npoints = {K = 5}'
    )
    rules, game = golf_env.load_rules(file), pyspiel.load_game("python_golf", {"rules": str(file)})
    file.write_text('preset = "mini"')
    assert pyspiel.load_game(str(game)).rules == pickle.loads(pickle.dumps(game)).rules == rules


def test_the_library_writes_a_playthrough():
    from open_spiel.python.algorithms.generate_playthrough import playthrough

    text = playthrough(str(golf_env.openspiel_game("mini")), None, seed=0)
    assert "IsTerminal() = True" in text
    assert "InformationStateString(1)" in text
    assert "PublicObservationString" not in text


def test_refusals():
    with pytest.raises(golf_env.InputError, match="skip-bo"):
        golf_env.openspiel_game("skip-bo")
    with pytest.raises(golf_env.InputError, match="margin"):
        golf_env.openspiel_game("mini", reward="margn")
    state = golf_env.openspiel_game("mini").new_initial_state()
    with pytest.raises(golf_env.IllegalAction, match=r"\[0, 1, 2\]"):
        state.apply_action(7)
    assert state.history() == []
