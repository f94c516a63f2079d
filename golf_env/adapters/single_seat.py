"""One seat against agents, as a Gymnasium environment: a `SeatBatch` of one game."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from golf_env.adapters import common
from golf_env.adapters.seat_batch import Observations, SeatBatch, infos_by_game
from golf_env.adapters.spec import PlainSpec
from golf_env.batch import Outcome
from golf_env.game import Game, as_action
from golf_env.games import DEFAULT_PRESET
from golf_env.games.mixed import MixedRules
from golf_env.plumbing.arrays import Flags, Indices
from golf_env.plumbing.settings import check_seed
from golf_env.positions import BatchEnv

Step = tuple[Observations, float, bool, bool, dict[str, Any]]


class _OneGame(BatchEnv):
    """A batch of one, played by a `Game`, which keeps the holes and the shuffles."""

    def _deal(self, rows: Indices, seeds: NDArray[np.uint64], decks: Sequence[Any]) -> None:
        rules, deck = self.engine.for_seed(seeds[0]).rules, decks[0] if decks else None
        self.take_up(Game(rules, int(seeds[0]), deck=deck, encoding=self.encoding))

    def take_up(self, game: Game) -> None:
        self.game, self.states[0, : len(game.state)] = game, game.state

    def blank_outcome(self) -> Outcome:
        """Rewards are as exact as the game's."""
        return Outcome(np.zeros((1, self.rules.players)), *super().blank_outcome()[1:])  # type: ignore[arg-type]

    def _advance(self, rows: Indices, actions: Indices) -> Outcome:
        if not len(rows):
            return super()._advance(rows, actions)
        game, outcome = self.game, self.blank_outcome()
        game.step(int(actions[0]))
        self.take_up(game)
        if game.hole_ended:
            outcome.rewards[0], outcome.scores[0] = game.rewards(self.reward), game.holes[-1]
            outcome.done[0], outcome.hole_ended[0] = game.over, True
        return outcome


class _OneSeat(SeatBatch):
    batch_kind = _OneGame
    batch: _OneGame

    def step_plainly(self, action: int) -> Step | None:
        """A legal step without arrays, which cost one game five times the work. None if more is involved."""
        batch, game, seat = self.batch, self.batch.game, int(self.seats[0])
        more = self._limit or self.shaping or self.render_mode == "human" or self.has_listeners()
        if more or not (0 <= action < self.rules.num_actions and self._masks[0, action]):
            return None
        if self.before_steps:
            self.before_steps(1)
        info: dict[str, Any] = {"played_action": action} if self.on_illegal == "replace" else {}
        reward, self._owed[0], self._seen = float(self._owed[0]), 0, False
        positions = batch.positions()
        while True:
            game.step(action)
            batch.take_up(game)
            if game.hole_ended:
                reward, self._scores[0] = reward + game.rewards(self.reward)[seat], game.holes[-1]
            if game.over or game.player == seat:
                break
            action = int(self.agents[self.seating[0, game.player]].act_batch(positions)[0])
        seen = game.observe(seat)
        self._masks[0], self._seen = seen["action_mask"], True
        info |= {"action_mask": seen["action_mask"], "illegal_action": False, "seat": seat}
        return seen["observation"], reward, game.over, False, info | common.standings(game)[seat]

    def step_fully(self, action: int) -> Step:
        if abs(action) > self.rules.num_actions:
            self.batch.game.step(action)  # it refuses in its own words what may not even fit in an array
        rewards, terminated, truncated = self.move(np.array([action]))
        observations, infos = self.observe()
        return observations[0], rewards.item(), terminated.item(), truncated.item(), infos_by_game(infos)[0]


class SingleSeatEnv(PlainSpec, gymnasium.Env[Observations, int | np.integer[Any]]):
    """An episode is a whole game, and a step runs from one of the learner's decisions to its next.

    `opponents` is anything that `load_agent` takes, or a list with one for each other seat, in seat order.
    Without a `seat`, the learner gets a random one in each game. An illegal action forfeits the game, unless
    `on_illegal` is "replace" or "raise". `reward`, `encoding` and `render_mode` are as in `TableEnv`,
    and other `options` change the rules.
    """

    games: _OneSeat
    metadata = {"render_modes": common.RENDER_MODES, "render_fps": common.RENDER_FPS}  # noqa: RUF012

    def __init__(self, rules: MixedRules = DEFAULT_PRESET, **options: Any) -> None:
        common.refuse_frameskip(options)
        self.games = games = _OneSeat(rules, 1, **options)
        self.rules, self.layout, self.reward = games.rules, games.batch.layout, games.reward
        self.on_illegal, self.render_mode = games.on_illegal, games.render_mode
        self.observation_space, self.action_space = games.observation_space, games.action_space
        self._ended = False

    @property
    def game(self) -> Game:
        """The game in progress, hidden cards included."""
        return self.games.batch.game

    @game.setter
    def game(self, game: Game) -> None:
        self.games.batch.take_up(game)

    @property
    def seat(self) -> int:
        """The learner's, in this game."""
        return int(self.games.seats[0])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Start `Game(rules, seed)`, or without a seed the next game. `options["deck"]` stacks the deal."""
        observations, infos = self.games.reset([seed], [options])
        if seed is not None:
            super().reset(seed=check_seed(seed))
        self._np_random, self._ended = self.games.random, False
        return observations[0], infos_by_game(infos)[0]

    def step(self, action: int | np.integer[Any]) -> Step:
        if self._ended:
            raise common.reset_needed("step")
        self.games.require_games("step")
        action = as_action(action)
        step = self.games.step_plainly(action) or self.games.step_fully(action)
        self._ended = step[2] or step[3]
        return step

    def action_masks(self) -> Flags:
        """The learner's legal actions, as MaskablePPO asks for them."""
        return self.games.action_masks()[0]

    def render(self) -> Any:
        return self.games.render()[0]
