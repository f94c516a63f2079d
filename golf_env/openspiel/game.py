"""The game, its states and its observer, in OpenSpiel's terms. Importing this registers `python_golf`."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyspiel

from golf_env.game import reward_index
from golf_env.games import DEFAULT_PRESET, engine_for, load_rules, presets, rules_title
from golf_env.games.base import DEFAULT_ENCODING, Rules
from golf_env.games.golf.luck.moments import CHANCE, FINISHED, Moment, describe_step
from golf_env.games.golf.rules import GolfRules
from golf_env.games.kernels import MAX_PLAYERS, SCORE, WIN
from golf_env.openspiel.information import information_state, recollect
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.files import load_json, parse_table
from golf_env.plumbing.settings import check_whole
from golf_env.positions import Positions

_DEFAULTS: dict[str, Any] = {
    "rules": DEFAULT_PRESET,
    "players": 0,
    "reward": "margin",
    "encoding": DEFAULT_ENCODING,
}
_LONGEST = 2**30 - 1  # OpenSpiel adds two such lengths in 32 bits


def _game_type(zero_sum: bool = True, recalls: bool = False) -> Any:
    kind = pyspiel.GameType
    return kind(
        short_name="python_golf",
        long_name="Golf",
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kind.Information.IMPERFECT_INFORMATION,
        utility=kind.Utility.ZERO_SUM if zero_sum else kind.Utility.GENERAL_SUM,
        reward_model=kind.RewardModel.TERMINAL,
        max_num_players=MAX_PLAYERS,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=recalls,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_DEFAULTS,
    )


def _widest_margin(rules: GolfRules) -> float:
    """A loose bound, over the whole game."""
    per_pair = abs(rules.block_bonus) + abs(rules.block_penalty) * rules.players
    per_pair += max(map(abs, rules.set_bonus), default=0)
    grid = rules.cells * max(map(abs, rules.card_points.values())) + rules.columns // 2 * per_pair
    score = grid * (1 + rules.out_double) + abs(rules.out_penalty) * rules.players + abs(rules.out_bonus)
    return max(1.0, 2.0 * score * rules.holes)


def _as_parameters(rules: Rules) -> dict[str, Any]:
    """They never name a file, which may have changed by the time a saved game is loaded."""
    name = rules_title(rules)
    if name not in presets() or load_rules(name, players=rules.players) != rules:
        name = json.dumps(rules.to_stored(), separators=(";", ":"))
    return {"rules": name, "players": rules.players}


class GolfGame(pyspiel.Game):  # type: ignore[misc]
    """The parameter `rules` is a preset, a file, or JSON with semicolons, since a comma would end it.

    `players` changes their number of seats, unless it is 0.
    """

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        params = _DEFAULTS | dict(params or {})
        source: Any = params["rules"]
        if source.startswith("{"):
            source = parse_table(source.replace(";", ","), load_json, "These are not rules")
        rules = load_rules(source, players=params["players"]) if params["players"] else load_rules(source)
        if not isinstance(rules, GolfRules):
            raise InputError(f"Only Golf can be played in OpenSpiel, and these rules are for {rules.game}.")
        self.rules, self.engine, self.encoding = rules, engine_for(rules), params["encoding"]
        self.layout = self.engine.encoding(self.encoding).layout
        self.reward, self.start = reward_index(self.engine, params["reward"]), Moment.first(self.engine)
        bound = 1.0 if self.reward == WIN else _widest_margin(rules)
        moves = rules.holes * rules.players * (rules.opening_flips + 2 * rules.max_turns)
        info = pyspiel.GameInfo(
            num_distinct_actions=rules.num_actions,
            max_chance_outcomes=len(rules.ranks),
            num_players=rules.players,
            min_utility=-bound,
            max_utility=bound,
            utility_sum=None if self.reward == SCORE else 0.0,
            max_game_length=min(moves, _LONGEST),
        )
        self.recalls = rules.holes == 1 and "history" in self.engine.encodings  # it tells of one hole only
        super().__init__(_game_type(self.reward != SCORE, self.recalls), info, params | _as_parameters(rules))

    @classmethod
    def of(cls, rules: Rules, reward: str, encoding: str) -> "GolfGame":
        return cls(_as_parameters(rules) | {"reward": reward, "encoding": encoding})

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.get_parameters(),)

    def new_initial_state(self) -> "GolfState":
        return GolfState(self, self.start)

    def max_chance_nodes_in_history(self) -> int:
        rules = self.rules
        return min(rules.holes * (rules.players * (rules.cells + rules.max_turns) + 1), _LONGEST)

    def make_py_observer(
        self, kind: Any = None, params: Mapping[str, Any] | None = None
    ) -> "_Observer | None":
        """None for any kind but all that one seat knows."""
        if isinstance(kind, Mapping):  # without a kind, OpenSpiel sends the parameters first
            kind, params = None, kind
        if params:
            raise InputError("Golf's observer takes no parameters.")
        own = pyspiel.PrivateInfoType.SINGLE_PLAYER
        if kind is not None and not (kind.public_info and kind.private_info == own):
            return None
        return _Observer(self, kind is not None and kind.perfect_recall)


class GolfState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: GolfGame, moment: Moment) -> None:
        super().__init__(game)
        self.moment = moment

    @classmethod
    def at(cls, game: GolfGame, moment: Moment) -> "GolfState":
        """With the history that led to `moment`, which OpenSpiel learns only by seeing it played."""
        first, *later = moment.trail()
        state = cls(game, first)
        for each in later:
            state.apply_action(each.step)
        return state

    def __reduce__(self) -> tuple[Any, ...]:
        return self.at, (self.get_game(), self.moment)

    def __deepcopy__(self, memo: object) -> "GolfState":
        return self.clone()

    def __str__(self) -> str:
        return ", ".join([moment.words for moment in self.moment.trail()[1:]])

    def current_player(self) -> int:
        return self.moment.player

    def is_terminal(self) -> bool:
        return self.moment.player == FINISHED

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(self.moment.steps.items()) if self.moment.player == CHANCE else []

    def returns(self) -> list[float]:
        return self.moment.returns(self.get_game().reward)

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "GolfState":
        """A state that looks the same to `player`. Finished holes stay as they were."""
        seat = check_whole("player", player, 0, self.num_players() - 1)
        if self.is_terminal():
            return self.clone()
        trail = self.moment.trail()
        hole = trail[next(index for index in reversed(range(len(trail))) if trail[index].begins_hole) :]
        steps = []
        if not self.moment.dealing:
            steps = recollect(tuple(hole), seat).sample(np.random.default_rng(int(sampler() * 2**53)))
            steps += [moment.step for moment in hole[len(steps) + 1 :][:1]]  # a move that awaits its cards
        return self.at(self.get_game(), hole[0].after_all(steps))

    def _legal_actions(self, player: int) -> list[int]:
        return list(self.moment.steps)

    def _apply_action(self, action: int) -> None:
        self.moment = self.moment.after(action)

    def _action_to_string(self, player: int, action: int) -> str:
        return describe_step(self.moment.engine, player, action)


class _Observer:
    """Where chance is to move, an observation is that of the last decision. At first it is empty."""

    def __init__(self, game: GolfGame, perfect_recall: bool) -> None:
        self._perfect_recall = perfect_recall
        self.tensor, self.dict = None, {}
        if game.recalls or not perfect_recall:
            self._encoding = "history" if perfect_recall else game.encoding
            self._layout = game.engine.encoding(self._encoding).layout
            self.tensor = np.zeros(self._layout.width, np.float32)
            self.dict = {"info_state" if perfect_recall else "observation": self.tensor}

    def set_from(self, state: GolfState, player: int) -> None:
        if self.tensor is None:
            raise InputError(
                "An information state has a tensor only in a game of one hole that fits `history`."
            )
        seats = np.array([check_whole("player", player, 0, state.num_players() - 1)])
        self.tensor[:] = 0
        if moment := _last_settled(state.moment):
            position = Positions(moment.engine, moment.state[None], np.zeros(1, np.int64), seats)
            self.tensor[:] = self._layout.one_hot(position.observe(self._encoding)[0][0])

    def string_from(self, state: GolfState, player: int) -> str:
        if self._perfect_recall:
            return information_state(state.moment, player)
        moment = _last_settled(state.moment)
        return moment.engine.render(moment.view(player)) if moment else ""


def _last_settled(moment: Moment | None) -> Moment | None:
    while moment is not None and moment.player == CHANCE:
        moment = moment.previous
    return moment


pyspiel.register_game(_game_type(), GolfGame)
