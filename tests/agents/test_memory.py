"""An agent with memory plays everywhere just as it does alone, one game at a time."""

import copy
import threading

import numpy as np
import pytest

import golf_env
from golf_env import AgentError, BatchEnv, Game, InputError, Record, Seat
from golf_env.evaluation.best_response import NotExact, best_response
from golf_env.play.coach import Coach
from golf_env.play.history import History
from golf_env.play.review import review
from golf_env.play.session import Session
from tests.agents.remembering import BatchedCounter, Counter, Listener, replay_alone
from tests.support import FIXTURES

RULES = golf_env.load_rules("mini", holes=2)
FILE = str(FIXTURES / "agent-v2.onnx")  # a small GRU with a value, for mini, which samples its moves
HERE = "tests.agents.remembering"
KINDS = {"listener": Listener, "counter": Counter, "batched_counter": Counter}  # and what plays the same


def test_slots_stay_and_fresh_marks_each_seats_first_decision():
    rules = golf_env.load_rules("four-card", players=3, holes=2)
    batch, other = BatchEnv(rules, 5, seed=0), BatchEnv(rules, 5, seed=0)
    decided, slots, finished = np.zeros((5, 3), bool), {}, 0
    for step in range(150):
        positions, places = batch.positions(), (batch.all_games, batch.players)
        assert (positions.fresh == ~decided[places]).all()
        assert (positions[::-1].fresh == ~decided[places][::-1]).all()
        for place, slot in zip(zip(*places, strict=True), positions.slots, strict=True):
            assert slots.setdefault(place, slot) == slot
        decided[places] = True
        done = batch.step(positions.random_actions(step)).done
        decided[done], finished = False, finished + done.sum()
    assert finished > 5 and len(set(slots.values())) == 15
    for elsewhere in (other, copy.deepcopy(batch)):
        assert set(elsewhere.positions().slots).isdisjoint(slots.values())
    saved = batch.get_state()
    assert not batch.positions().fresh.all()
    batch.set_state(saved)
    assert batch.positions().fresh.all()


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_an_evaluation_plays_each_seat_as_an_instance_of_its_own(kind, named):
    made = {"listener": Listener, "counter": Counter, "batched_counter": BatchedCounter}[kind]
    agent, games = f"{HERE}:{kind}" if named else made(), []
    rules = golf_env.load_rules(RULES, players=3, decks=2)
    golf_env.evaluate(agent, [agent, "random"], rules, games=9, luck=False, on_game=games.append)
    assert len(games) == 9
    for game in games:
        alone = {seat: KINDS[kind]() for seat, which in enumerate(game.agents) if which < 2}
        assert replay_alone(rules, game.seed, game.actions, alone).over


@pytest.mark.parametrize("kind", KINDS)
def test_opponents_remember_in_environments_through_many_games(kind):
    env = golf_env.SingleSeatEnv(RULES, opponents=f"{HERE}:{kind}", seat=1)
    envs = golf_env.GolfVectorEnv(RULES, 3, opponents=f"{HERE}:{kind}", seat=1)
    for seed in (0, 0, None):
        env.reset(seed=seed)
        game, alone, done = Game(RULES, env.game.seed), KINDS[kind](), False
        alone.reset()

        def play(action, game=game, alone=alone):
            mover = game.player
            game.step(action)
            getattr(alone, "inform", lambda *_: None)(game.view(0), mover, action)

        while not done:
            while game.player == 0:
                play(alone.act(game.view(0)))
            assert game.view(1) == env.game.view(1)
            play(action := game.legal_actions()[-1])
            done = env.step(action)[2]
    envs.reset(seed=0)
    assert sum(envs.step(envs.action_masks().argmax(axis=1))[2].sum() for _ in range(40)) > 3


@pytest.mark.parametrize("tell", [False, True])
@pytest.mark.parametrize("kind", ["counter", "batched_counter"])
def test_one_game_at_a_time_starts_afresh_even_without_reset(kind, tell):
    agent = golf_env.load_agent(f"{HERE}:{kind}", RULES)
    for seed in (0, 0, 1):
        game, moves = Game(RULES, seed), []
        if tell:
            agent.reset()
        while not game.over:
            moves.append(agent.act(game.view(game.player)))
            game.step(moves[-1])
        replay_alone(RULES, seed, moves, {0: Counter(), 1: Counter()})


@pytest.mark.parametrize("kind", KINDS)
def test_a_resumed_game_rebuilds_the_memory(kind, tmp_path):
    name = f"{HERE}:{kind}"
    session = Session.start(RULES, [Seat("Ann"), Seat("Bot", name)], 3, tmp_path / "game.json")
    while not session.game.over:
        session.play_agent() if session.agent_to_act else session.play(session.game.legal_actions()[0])
        if len(session.record.moves) % 3 == 0:
            session = Session.resume(session.path, [name])
    replay_alone(RULES, 3, session.record.moves, {1: KINDS[kind]()})


@pytest.mark.parametrize("kind", KINDS)
def test_a_coach_with_memory_agrees_with_its_own_play(kind):
    games = []
    golf_env.evaluate(f"{HERE}:{kind}", f"{HERE}:{kind}", RULES, games=2, luck=False, on_game=games.append)
    coach, history = (
        Coach(RULES, f"{HERE}:{kind}"),
        History(Record(RULES, [Seat("A"), Seat("B")], games[0].seed)),
    )
    for action in games[0].actions:
        view = history.view(history.players[-1])
        assert coach.rank(view, history)[0].action == action
        history.play(action)
    decisions = review(history.record, coach).decisions
    assert decisions and not any(decision.mistake for decision in decisions)
    with pytest.raises(InputError, match="needs the history"):
        coach.rank(view)


@pytest.mark.parametrize("agent", [*(f"{HERE}:{kind}" for kind in KINDS), FILE])
def test_there_is_no_exact_best_response(agent):
    rules = golf_env.load_rules("mini")
    with pytest.raises(NotExact, match="remembers earlier moves"):
        best_response(golf_env.load_agent(agent, rules), rules)


def test_what_would_scramble_a_memory_is_refused():
    batch, agent = BatchEnv(RULES, 2, seed=0), golf_env.load_agent(Listener(), RULES)
    with pytest.raises(AgentError, match="must hear of every move"):
        for _ in range(3):
            batch.step(agent.act_batch(batch.positions()))
    locked = Counter()
    locked.lock = threading.Lock()
    with pytest.raises(AgentError, match="deepcopy failed"):
        golf_env.evaluate(locked, "random", RULES, games=2, luck=False)
    with pytest.raises(InputError, match="has a memory"):
        golf_env.evaluate("greedy", "random", RULES, games=2, luck=FILE)


def test_the_second_format_remembers_and_samples_from_the_seed():
    agent = golf_env.load_agent(FILE)
    assert agent.remembers and agent.info.sampled and agent.has_value

    def moves(seed):
        batch, player = BatchEnv(RULES, 50, seed=0), golf_env.load_agent(agent, RULES, seed)
        return [batch.step(player.act_batch(batch.positions())).observation.tolist() for _ in range(10)]

    assert moves(1) == moves(1) != moves(2)
    first, second = (golf_env.evaluate(each, "random", RULES, games=20, luck=False) for each in (agent, FILE))
    assert first.margin == second.margin

    batch = BatchEnv(RULES, 3000)
    batch.reset(seeds=[7] * 3000)
    batch.step(np.zeros(3000, np.int64))
    chances = agent.probabilities(batch.positions())[0]
    shares = np.bincount(agent.act_batch(batch.positions()), minlength=len(chances)) / 3000
    assert chances.max() < 0.9
    np.testing.assert_allclose(shares, chances, atol=0.03)
