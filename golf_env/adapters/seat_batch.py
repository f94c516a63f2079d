"""One seat in each of many games: all that the vector environments do, in no library's terms."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from golf_env.adapters import common
from golf_env.adapters.lineup import Lineup
from golf_env.agents import AgentLike
from golf_env.arena import CALLER, Arena, Seating
from golf_env.arrays import Floats, Indices
from golf_env.batch import BatchEnv, Outcome, as_integers
from golf_env.errors import IllegalAction, InputError
from golf_env.game import Game, reward_index
from golf_env.games import DEFAULT_PRESET, RulesLike
from golf_env.games.base import DEFAULT_ENCODING
from golf_env.games.kernels import REWARDS
from golf_env.games.rng import next_seeds
from golf_env.settings import MAX_SEED, check_seed

Infos = dict[str, NDArray[Any]]  # the keys of `SingleSeatEnv`'s info, with a row for each game
Options = Mapping[str, Any] | None


class SeatStep(NamedTuple):
    observations: Floats  # where a game ended, of the next one
    rewards: Floats  # the learner's
    done: NDArray[np.bool_]
    infos: Infos
    final_observations: Floats  # a row for each game that ended
    final_infos: Infos  # likewise


class SeatBatch:
    """Many `SingleSeatEnv`s, with their arguments and `Arena`'s `shaping`. A game that ends starts anew."""

    def __init__(
        self,
        rules: RulesLike = DEFAULT_PRESET,
        num_games: int = 1,
        *,
        opponents: AgentLike = "greedy",
        seat: int | None = None,
        reward: str | None = None,
        shaping: float = 0.0,
        encoding: str = DEFAULT_ENCODING,
        on_illegal: str = "replace",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.rules = common.rules_for(SeatBatch, rules, options)
        self.batch = batch = BatchEnv(self.rules, num_games, reward=reward, encoding=encoding)
        self.reward = REWARDS[reward_index(batch.engine, reward)]
        self.on_illegal = common.check_on_illegal(on_illegal)
        self.render_mode = common.check_render_mode(render_mode)
        self.observation_space = common.observation_box(batch)
        self.action_space = gymnasium.spaces.Discrete(self.rules.num_actions)
        self.seating: Seating = Lineup(self.rules, opponents, seat)  # a new one needs a reset
        self.random = np.random.default_rng()
        self.hole_ended = np.zeros(len(batch), bool)  # in the last step
        self._arena = Arena(batch, shaping=shaping)
        self._owed = np.zeros(len(batch), np.float32)  # paid before the learner's first move
        self._scores = np.zeros((len(batch), self.rules.players), np.int32)  # of the last finished hole
        self._started = False

    @property
    def seats(self) -> Indices:
        """The learner's seat in each game."""
        return (self._arena.seating == CALLER).argmax(axis=1)

    def reset(
        self, seed: int | Sequence[int | None] | None = None, options: Options | list[Options] = None
    ) -> tuple[Floats, Infos]:
        """Start every game anew. One `seed` stands for `seed`, `seed + 1` and so on, as in both libraries."""
        batch, count = self.batch, len(self.batch)
        given = self._seeds_in(seed)
        following = next_seeds(batch.seeds).tolist()
        seeds = [following[game] if given[game] is None else given[game] for game in range(count)]
        decks = list(map(common.deck_in, options if isinstance(options, list) else [options] * count))
        if len(decks) != count:
            raise InputError(f"Expected one dict of options or a list of {count}, not {len(decks)}.")
        for deck in decks:
            if deck is not None:
                Game(self.rules, 0, deck=deck)  # a bad one is refused while the games in progress are whole
        self._started = False
        if (first := next((seed for seed in given if seed is not None), None)) is not None:
            self.random = np.random.default_rng(first)
            if isinstance(self.seating, Lineup):
                self.seating.reseed(self.random)
        self._arena.agents = self.seating.agents
        self._start(batch.all_games, np.array(seeds, np.uint64), decks)
        return self.observe()

    def step(self, actions: ArrayLike) -> SeatStep:
        """The learner's move in each game, and the replies. If an action raises, no game moves."""
        self._require_games("step")
        seats = self.seats
        actions, illegal = self._replace_illegal(actions)
        outcome = self._arena.move(actions)
        self._started = False  # and it stays so if an opponent raises
        self._collect(self._arena.reply(outcome))
        rewards, self._owed = self._owed, np.zeros_like(self._owed)
        self.hole_ended = outcome.hole_ended

        ended = np.flatnonzero(outcome.done)
        final = self._describe(ended, seats[ended], illegal[ended])
        if len(ended):
            self._start(ended)
        observations, infos = self.observe(illegal & ~outcome.done)
        return SeatStep(observations, rewards, outcome.done, infos, *final)

    def observe(self, illegal: NDArray[np.bool_] | None = None) -> tuple[Floats, Infos]:
        games = self.batch.all_games
        flags = np.zeros(len(games), bool) if illegal is None else illegal
        observations, infos = self._describe(games, self.seats, flags)
        self._masks, self._started = infos["action_mask"].astype(bool), True
        if self.render_mode == "human":
            self.render()
        return observations, infos

    def action_masks(self) -> NDArray[np.bool_]:
        self._require_games("action_masks")
        return self._masks.copy()

    def render(self, games: Sequence[int] | None = None) -> list[common.Frame]:
        self._require_games("render")
        batch, seats, frames = self.batch, self.seats, []
        for game in range(len(batch)) if games is None else games:
            seated = self._arena.seating[game]
            names = ["learner" if index == CALLER else self._arena.agents[index].name for index in seated]
            frames.append(common.render(batch.engine, batch.view(game, seats[game]), self.render_mode, names))
        return frames

    def state_dict(self) -> dict[str, Any]:
        """The games in progress and to come. What the opponents keep is not part of it."""
        return self._arena.state_dict() | {
            "owed": self._owed.copy(),
            "scores": self._scores.copy(),
            "random": self.random.bit_generator.state,
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._arena.agents = self.seating.agents
        self._arena.load_state_dict(state)
        self._owed[:], self._scores[:] = state["owed"], state["scores"]
        self.random.bit_generator.state = state["random"]
        self.observe()

    def _require_games(self, call: str) -> None:
        if not self._started:
            raise common.reset_needed(call)

    def _seeds_in(self, seed: Any) -> list[int | None]:
        count = len(self.batch)
        if seed is None:
            return [None] * count
        if not isinstance(seed, list | tuple) and np.ndim(seed) == 0:
            first = check_seed(seed)
            return [(first + game) & MAX_SEED for game in range(count)]
        if len(seed) != count:
            raise InputError(f"Expected one seed or a list of {count}, not {len(seed)}.")
        return [None if each is None else check_seed(each) for each in seed]

    def _start(self, games: Indices, seeds: ArrayLike | None = None, decks: Sequence[Any] = ()) -> None:
        """Deal and seat new games, and play each up to the learner's first move."""

        def deal(games: Indices, seeds: ArrayLike | None = None) -> None:
            self.batch.restart(games, seeds)
            if any(deck is not None for deck in decks):
                for game, seed in zip(games, self.batch.seeds[games], strict=True):
                    self.batch.states[game] = Game(self.rules, seed, deck=decks[game]).state

        deal(games, seeds)
        self._owed[games], self._scores[games] = 0, 0
        self._collect(self._arena.seat(games, self.seating, self.random, deal))

    def _collect(self, outcome: Outcome) -> None:
        self._owed += outcome.rewards[self._arena.seating == CALLER]
        self._scores[outcome.hole_ended] = outcome.scores[outcome.hole_ended]

    def _replace_illegal(self, actions: ArrayLike) -> tuple[Indices, NDArray[np.bool_]]:
        """What lies outside the action space is a bug in the caller, and is left for the batch to refuse."""
        wanted = as_integers(actions, len(self.batch), "action", IllegalAction)
        illegal = np.zeros(len(self.batch), bool)
        if self.on_illegal == "replace":
            in_space = (wanted >= 0) & (wanted < self.rules.num_actions)
            if in_space.all() and (illegal := ~self._masks[self.batch.all_games, wanted]).any():
                positions = self.batch.positions(np.flatnonzero(illegal))
                wanted[illegal] = positions.random_actions(int(self.random.integers(2**63)))
        return wanted, illegal

    def _describe(self, games: Indices, seats: Indices, illegal: NDArray[np.bool_]) -> tuple[Floats, Infos]:
        batch = self.batch
        observations, masks = batch.positions(games, seats).observe(batch.encoding)
        return observations, {
            "action_mask": masks,
            "illegal_action": illegal,
            "seat": seats,
            "hole": batch.field("hole")[games].astype(np.int64),
            "score": self._scores[games, seats].astype(np.int64),
            "total": batch.totals[games, seats].astype(np.int64),
        }
