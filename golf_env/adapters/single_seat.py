"""One seat against agents, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from golf_env.adapters import common
from golf_env.adapters.lineup import Lineup
from golf_env.agents import AgentLike
from golf_env.arena import MAX_DEALS, no_move
from golf_env.arrays import Floats
from golf_env.game import Game, as_action, reward_index
from golf_env.games import DEFAULT_PRESET, RulesLike
from golf_env.games.base import DEFAULT_ENCODING
from golf_env.games.kernels import REWARDS
from golf_env.positions import Positions


class SingleSeatEnv(gymnasium.Env[Floats, int | np.integer[Any]]):
    """An episode is a whole game, and a step runs from one of the learner's decisions to its next.

    `opponents` is anything that `load_agent` takes, or a list with one for each other seat, in seat order.
    Without a `seat`, the learner gets a random one in each game. An illegal action is replaced by a random
    legal one, unless `on_illegal` is "raise". `options` change the rules.
    """

    metadata = {"render_modes": common.RENDER_MODES, "render_fps": common.RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        rules: RulesLike = DEFAULT_PRESET,
        *,
        opponents: AgentLike = "greedy",
        seat: int | None = None,
        reward: str | None = None,
        encoding: str = DEFAULT_ENCODING,
        on_illegal: str = "replace",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        if "frameskip" in options:  # TorchRL's GymEnv always sends it, and drops it only on this very error
            raise TypeError("SingleSeatEnv got an unexpected keyword argument 'frameskip'")
        self.rules = common.rules_for(SingleSeatEnv, rules, options)
        self.game = Game(self.rules, encoding=encoding)  # never played: its fresh seed leads to the first
        self.layout = self.game.engine.encoding(encoding).layout
        self.reward = REWARDS[reward_index(self.game.engine, reward)]
        self.on_illegal = common.check_on_illegal(on_illegal)
        self.render_mode = common.check_render_mode(render_mode)
        self.observation_space = common.observation_box(self.game)
        self.action_space = gymnasium.spaces.Discrete(self.rules.num_actions)
        self.lineup = Lineup(self.rules, opponents, seat)
        self.seat = self.lineup.seat or 0  # the learner's, in this game
        self._owed = 0.0  # paid to the learner since its last step returned
        self._started = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Start `Game(rules, seed)`, or without a seed the next game. `options["deck"]` stacks the deal."""
        self.game, self._started = common.deal(self.game, seed, options), False
        if seed is not None:
            super().reset(seed=self.game.seed)
            self.lineup.reseed(self.np_random)
        for _ in range(MAX_DEALS):
            self.seat = self.lineup.draw_seat(self.np_random)
            self._owed = 0.0
            self._play_opponents()
            if not self.game.over:
                self._started = True
                return self._observe(illegal=False)
            # Gymnasium has no episode without a step, and this one holds nothing to learn.
            self.game = common.deal(self.game, None, options)
        raise no_move(self.seat)

    def step(self, action: int | np.integer[Any]) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        game = self.game
        # It is another seat's move only if an opponent raised.
        if not self._started or game.over or game.player != self.seat:
            raise common.reset_needed("step")
        action = as_action(action)
        # What lies outside the action space is a bug in the caller, so it always raises.
        illegal = 0 <= action < len(self._mask) and not self._mask[action]
        if illegal and self.on_illegal == "replace":
            legal = game.legal_actions()
            action = legal[self.np_random.integers(len(legal))]
        self._play(action)
        self._play_opponents()
        reward, self._owed = self._owed, 0.0
        observation, info = self._observe(illegal)
        return observation, reward, game.over, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The learner's legal actions, as MaskablePPO asks for them."""
        if not self._started:
            raise common.reset_needed("action_masks")
        return self._mask.copy()

    def render(self) -> Any:
        if not self._started:
            raise common.reset_needed("render")
        names = [opponent.name for opponent in self.lineup.agents]
        names.insert(self.seat, "learner")
        return common.render(self.game.engine, self.game.view(self.seat), self.render_mode, names)

    def _play(self, action: int) -> None:
        self.game.step(action)
        if self.game.hole_ended:
            self._owed += self.game.rewards(self.reward)[self.seat]

    def _play_opponents(self) -> None:
        game, row = self.game, np.zeros(1, np.int64)
        while not game.over and (player := game.player) != self.seat:
            # A batch of one spares making a view, which costs many times the move.
            position = Positions(game.engine, game.state[None], row, np.array([player], np.int64))
            self._play(int(self.lineup.agents[player - (player > self.seat)].act_batch(position)[0]))

    def _observe(self, illegal: bool) -> tuple[Floats, dict[str, Any]]:
        seen = self.game.observe(self.seat)
        self._mask = seen["action_mask"].astype(bool)
        info = {"action_mask": seen["action_mask"], "illegal_action": illegal, "seat": self.seat}
        if self.render_mode == "human":
            self.render()
        return seen["observation"], info | common.standings(self.game)[self.seat]
