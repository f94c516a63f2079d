"""The families of rules that a run deals. Each dwells on where the last did least well against `greedy`."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from golf_env import BatchEnv, Positions, Rules, load_rules
from golf_env.agents.base import GreedyAgent
from golf_env.arena import CALLER, Arena
from golf_env.games.encoding import MoveRows
from golf_env.games.golf.rules import GolfRules
from golf_env.games.mixed import MixedEngine
from golf_env.plumbing.arrays import Floats, Indices
from golf_env.plumbing.threads import in_chunks
from golf_training.algorithms.td.actor import CHUNK
from golf_training.algorithms.td.family import Family, draw_family
from golf_training.algorithms.td.network import Rate
from golf_training.algorithms.td.settings import TDSettings
from golf_training.experience.returns import of_seats

_LOOKS = {12: 1 / 4, 40: 1 / 3}  # holes for each set of rules, and the share that is then kept


class Curriculum:
    def __init__(self, settings: TDSettings, seed: int) -> None:
        self._settings, self._seed = settings, seed
        self._draw(0, [])

    def is_due(self, progress: float) -> bool:
        """Whether a run that has come so far should go on to another family."""
        return int(progress * self._settings.families) > self.number

    def go_on(self, rate: Rate, encoding: str, seed: int, threads: int) -> None:
        self._draw(self.number + 1, weakest(self.family, rate, encoding, seed, threads))

    def state_dict(self) -> dict[str, Any]:
        return {"number": self.number, "weak": json.dumps([rules.to_stored() for rules in self._weak])}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._draw(state["number"], [load_rules(options) for options in json.loads(state["weak"])])

    def _draw(self, number: int, weak: list[Any]) -> None:
        self.number, self._weak = number, weak
        self.family = draw_family(self._settings.family, self._seed, self._settings.hard, number, weak)


def gains_over_greedy(batch: BatchEnv, rate: Rate) -> Floats:
    """What the network adds to one seat's margin at a table of `greedy`. Each game is played out twice."""

    def scores(moves: MoveRows) -> Floats:
        return rate(moves.rows, moves.owners, moves.contexts)[:, 0].copy()

    def choose(positions: Positions) -> Indices:
        actions = np.empty(len(positions), np.int64)

        def work(part: slice) -> None:
            actions[part] = positions[part].scores_by_rows(batch.encoding, scores).argmax(axis=1)

        in_chunks(work, len(positions), CHUNK, batch.threads)
        return actions

    games, arena = batch.all_games, Arena(batch, [GreedyAgent(batch.rules)])
    seats = np.array([game % batch.rules_of(game).players for game in range(len(batch))])
    arena.seating[:] = 0
    without = arena.play_agents(games).rewards
    batch.restart(games, batch.seeds)
    arena.seating[games, seats] = CALLER
    outcome, playing = arena.play_agents(games), games
    gains: Floats = outcome.rewards - without
    while len(playing := playing[~outcome.done[playing]]):
        outcome = arena.play(playing, choose(batch.positions(playing)))
        gains += outcome.rewards
    return of_seats(gains, seats)


def weakest(family: Family, rate: Rate, encoding: str, seed: int, threads: int) -> list[GolfRules]:
    """Of its wild and weak rules, by the net share of the points that changed hands, if any did."""
    listed = dict.fromkeys([family.largest, *family.wild, *family.weak])
    largest, *kept = (replace(rules, holes=1) for rules in listed)
    for holes, share in _LOOKS.items():
        engine, games = MixedEngine([largest, *kept]), holes * (1 + len(kept))
        batch = BatchEnv(engine, games, seed + holes, reward="margin", encoding=encoding, threads=threads)
        gains = defaultdict[Rules, list[float]](list)
        for game, gain in enumerate(gains_over_greedy(batch, rate).tolist()):
            gains[batch.rules_of(game)].append(gain)
        lead = {it: sum(gains[it]) / np.abs(gains[it]).sum() for it in kept if any(gains[it])}
        kept = sorted(lead, key=lead.__getitem__)[: round(len(kept) * share)]
    return kept
