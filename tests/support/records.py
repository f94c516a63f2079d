"""Recorded games for tests."""

import golf_env
from golf_env import Record, Seat


def played(rules, agents="greedy", seed=0, moves=10**9):
    """A record of that many moves, or of a whole game, with one agent for all seats or one each."""
    agents = [agents] * rules.players if isinstance(agents, str) else agents
    record = Record(rules, [Seat(f"P{seat}", agent) for seat, agent in enumerate(agents)], seed)
    players, game = [golf_env.load_agent(agent, rules, seed) for agent in agents], record.game
    while not game.over and len(record.moves) < moves:
        record.play(players[game.player].act(game.view(game.player)))
    return record
