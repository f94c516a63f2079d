"""Every seat in turn, as a PettingZoo AEC environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo.utils.env import AECEnv, AECIterable

from golf_env.adapters import common
from golf_env.game import Game, Observation, reward_index
from golf_env.games import DEFAULT_PRESET, RulesLike, rules_for
from golf_env.games.base import DEFAULT_ENCODING
from golf_env.games.kernels import REWARDS
from golf_env.games.rng import next_seeds
from golf_env.plumbing.arrays import Floats
from golf_env.plumbing.errors import IllegalAction, brief, unknown
from golf_env.plumbing.settings import check_whole


class TableEnv(AECEnv[str, Observation, int | None]):
    """One game, in which the caller plays `player_0`, `player_1` and so on.

    It checks the order of calls itself, since PettingZoo's wrappers cost several times a whole step.
    `render` shows what `render_seat` knows: by default, the seat to act. `options` change the rules.
    """

    metadata = {  # noqa: RUF012
        "name": f"golf_v{common.VERSION}",
        "render_modes": common.RENDER_MODES,
        "render_fps": common.RENDER_FPS,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        rules: RulesLike = DEFAULT_PRESET,
        *,
        reward: str | None = None,
        encoding: str = DEFAULT_ENCODING,
        render_mode: str | None = None,
        render_seat: int | None = None,
        **options: Any,
    ) -> None:
        self.rules = rules_for(TableEnv, rules, options)
        self.game = Game(self.rules, encoding=encoding)  # never played: its fresh seed leads to the first
        self.layout, actions = self.game.engine.encoding(encoding).layout, self.rules.num_actions
        self.reward = REWARDS[reward_index(self.game.engine, reward)]
        self.render_mode = common.check_render_mode(render_mode)
        if render_seat is not None:
            render_seat = check_whole("render_seat", render_seat, 0, self.rules.players - 1)
        self.render_seat = render_seat
        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.players)]
        self.observation_spaces: dict[str, Any] = {}
        self.action_spaces: dict[str, Any] = {}
        for agent in self.possible_agents:  # each has its own, to be seeded apart
            seen, mask = common.observation_space(self.game), spaces.Box(0, 1, (actions,), np.int8)
            self.observation_spaces[agent] = spaces.Dict({"observation": seen, "action_mask": mask})
            self.action_spaces[agent] = spaces.Discrete(actions)
        bound = self.game.engine.encoding(encoding).bound if self.layout.sizes is None else 1
        self.state_space = spaces.Box(-bound, bound, self._state().shape, np.float32)
        self.agents = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._unpaid = dict.fromkeys(self.possible_agents, 0.0)
        self._started = False

    def observation_space(self, agent: str) -> spaces.Space[Observation]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[int | None]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start `Game(rules, seed)`, or without a seed the next game. `options["deck"]` stacks the deal."""
        if seed is None:
            seed = int(next_seeds(np.array([self.game.seed], np.uint64))[0])
        self.game = Game(self.rules, seed, deck=common.deck_in(options), encoding=self.game.encoding)
        self._started = True
        self.agents = self.possible_agents.copy()
        self.rewards, self._cumulative_rewards = self._unpaid.copy(), self._unpaid.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._standings = common.standings(self.game)
        self._pass_turn()

    def step(self, action: int | None) -> None:
        """Make the selected agent's move. An illegal one raises `IllegalAction` and changes nothing."""
        if not self.agents:
            raise common.reset_needed("step")
        game, agent = self.game, self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            if action is not None:
                raise IllegalAction(f"The game is over, so {agent} must step with None, not {brief(action)}.")
            self._was_dead_step(None)
            return
        game.step(action)  # type: ignore[arg-type]  # it refuses None
        self._cumulative_rewards[agent] = 0.0
        if game.hole_ended:
            self.rewards = dict(zip(self.possible_agents, game.rewards(self.reward), strict=True))
            self._accumulate_rewards()
            self._standings = common.standings(game)
            if game.over:
                self.terminations = dict.fromkeys(self.agents, True)
        else:
            self.rewards = self._unpaid.copy()
        self._pass_turn()

    def _pass_turn(self) -> None:
        self.agent_selection = self.possible_agents[self.game.player]
        self.infos = {agent: self._standings[seat].copy() for agent, seat in self._seats.items()}
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Observation:
        if not self._started:
            raise common.reset_needed("observe")
        if agent not in self._seats:
            raise unknown("agent", agent, self._seats)
        return self.game.observe(self._seats[agent])

    def state(self) -> Floats:
        """For a central critic, and never for a policy: every seat's observation, and then hidden cards."""
        if not self._started:
            raise common.reset_needed("state")
        return self._state()

    def _state(self) -> Floats:
        game = self.game
        seen = self.layout.one_hot([game.observe(seat)["observation"] for seat in range(self.rules.players)])
        hidden = np.array(game.engine.hidden_cards(game.state))[:, None] == np.arange(len(self.rules.ranks))
        return np.concatenate([seen.ravel(), hidden.ravel()], dtype=np.float32)

    def __repr__(self) -> str:
        return f"<TableEnv of {self.rules.brief()}, encoding {self.game.encoding}>"

    def last(self, observe: bool = True) -> tuple[Observation | None, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise common.reset_needed("last")
        return super().last(observe)

    def agent_iter(self, max_iter: int = 2**63) -> AECIterable[str, Observation, int | None]:
        if not self._started:
            raise common.reset_needed("agent_iter")
        return super().agent_iter(max_iter)

    def render(self) -> common.Frame:
        if not self._started:
            raise common.reset_needed("render")
        seat = self._seats[self.agent_selection] if self.render_seat is None else self.render_seat
        return common.render(self.game.engine, self.game.view(seat), self.render_mode, self.possible_agents)

    def close(self) -> None:
        """There is nothing to release, but PettingZoo wants `close` wherever there is `render`."""


env = TableEnv  # PettingZoo's usual name for the way to make one
